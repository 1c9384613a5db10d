// The spawn gate: one decision for every way of starting a model.

import { differs, knowsProvider, rungName, showChoice } from '../../table/models.ts';
import { needsOf, rungFor } from '../limits.ts';
import type { Step } from '../state.ts';
import type { Decision } from './decision.ts';
import { standingLine } from './messages.ts';
import { place } from './placement.ts';
import type { Spawn } from './spawn.ts';

export function decide(step: Step, spawn: Spawn): Decision {
  const { table, task } = step;
  const { client, role, asked, implied, parentModel } = spawn;
  if (parentModel && !knowsProvider(table, client, parentModel)) {
    const trace = [
      `The parent runs on ${parentModel}, from a provider that the table does not know, so it is left alone.`,
    ];
    return { action: 'pass', rule: 'foreign-provider', trace };
  }

  const target = rungFor(table, task, role);
  const { rule, why, denied, rung, runs, grant } = place(table, spawn, target);
  const trace = [standingLine(step), `The spawn's role is ${role}, whose rung is ${rungName(table, target)}.`, why];
  const decision = { rule, rung: rungName(table, rung), runs, trace };
  const end = (action: Decision['action'], last: string, more?: Partial<Decision>): Decision => ({
    ...decision,
    action,
    trace: [...trace, last],
    ...more,
  });
  if (denied) return { ...decision, action: 'deny' };

  const { max_depth = Infinity, max_live_agents = Infinity } = table.limits;
  const live = step.state.repo.slots.length;
  if (spawn.depth > max_depth)
    return end('deny', `It would be ${spawn.depth} levels deep, and max_depth is ${max_depth}.`, { rule: 'depth-cap' });
  if (live >= max_live_agents)
    return end('deny', `${live} agents are live, and max_live_agents is ${max_live_agents}.`, { rule: 'live-cap' });

  const reserve_usd = role === 'review' ? (spawn.budget ?? table.rungs[rung]?.review_usd) : undefined;
  const needs = needsOf(step, role, grant, reserve_usd);
  const wanted = needs && `It needs a grant for ${[needs.rung, ...needs.limits].filter(Boolean).join(' and ')}`;
  if (needs && !spawn.canAsk)
    return end('deny', `${wanted}, and nobody can be asked here.`, { rule: 'needs-grant', needs });

  const fits = !runs || (Boolean(implied.model && implied.effort) && !differs(table, client, implied, runs));
  const pinned = runs && spawn.pinned && differs(table, client, spawn.pinned, runs);
  if (pinned || (!fits && !spawn.canRewrite)) {
    const last = `It would run on ${showChoice(implied)}, and cannot be rewritten here.`;
    return end('deny', last, { rule: pinned ? 'pinned-model' : 'retry-on-rung' });
  }
  if (needs) return end('ask', `${wanted}, so the person is asked.`, { rule: 'needs-grant', needs, reserve_usd });

  const untouched = !runs || !spawn.canRewrite || (asked.model === runs.model && asked.effort === runs.effort);
  return untouched
    ? end('pass', 'It goes ahead unchanged.', { reserve_usd })
    : end('rewrite', `It is set to ${showChoice(runs)}.`, { reserve_usd });
}
