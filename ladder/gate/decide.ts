// The spawn gate: one decision for every way of starting a model.

import {
  compare,
  differs,
  knowsProvider,
  locate,
  lowestRung,
  rungName,
  rungWith,
  showChoice,
} from '../../table/models.ts';
import { needsOf } from '../limits.ts';
import type { Step } from '../state.ts';
import { aimOf } from './aim.ts';
import type { Decided } from './decision.ts';
import { standingLine } from './messages.ts';
import { aroundMissing } from './missing.ts';
import { place } from './placement.ts';
import type { Spawn } from './spawn.ts';

export function decide(step: Step, spawn: Spawn): Decided {
  const { table } = step;
  const { client, role, implied, parentModel } = spawn;
  if (parentModel && !knowsProvider(table, client, parentModel)) {
    const why = `The parent runs on ${parentModel}, from a provider that the table does not know, so it is left alone.`;
    return { action: 'pass', rule: 'foreign-provider', why, trace: [why] };
  }

  const aimed = aimOf(step, spawn);
  const aim = { ...aimed, rung: rungWith(table, client, role, aimed.rung) };
  const placed = aroundMissing(step, spawn, place(step, spawn, aim));
  const { rule, why, denied, rung, grant, lacking } = placed;
  const runs = placed.runs && spawn.effortless ? { model: placed.runs.model } : placed.runs;
  const held = `The spawn's role is ${role}, whose rung is ${aim.exact ? '' : 'at most '}${rungName(table, aim.rung)}.`;
  const trace = [standingLine(step), held, why];
  const lowered = rule === 'above-rung' || rule === 'reader-cap' || (rule === 'no-model' && !aim.exact);
  const decision = { rule, rung: rungName(table, rung), runs, why, lowered, lacking, trace };
  const end = (action: Decided['action'], last: string, more?: Partial<Decided>): Decided => ({
    ...decision,
    action,
    trace: [...trace, last],
    ...more,
  });
  const capped = (rule: Decided['rule'], why: string) => end('deny', why, { rule, why });
  if (denied) return { ...decision, action: 'deny' };

  const spot = locate(table, client, role, runs ?? implied, rung);
  const light = (spot && compare(spot, lowestRung(table)) < 0) || undefined;
  const { max_depth = Infinity, max_live_agents = Infinity } = table.limits;
  const live = step.state.repo.slots.filter((slot) => !slot.light).length;
  if (spawn.depth > max_depth)
    return capped('depth-cap', `It would be ${spawn.depth} levels deep, and max_depth is ${max_depth}.`);
  if (live >= max_live_agents && !light)
    return capped('live-cap', `${live} agents are live, and max_live_agents is ${max_live_agents}.`);

  const reserve_usd = role === 'review' && !light ? (spawn.budget ?? table.rungs[rung]?.review_usd) : undefined;
  const needs = needsOf(step, light && role === 'review' ? 'read' : role, grant, reserve_usd);
  const wanted = needs && `It needs a grant for ${[needs.rung, ...needs.limits].filter(Boolean).join(' and ')}`;
  if (needs && !spawn.canAsk)
    return end('deny', `${wanted}, and nobody can be asked here.`, { rule: 'needs-grant', needs });

  const fits =
    !runs || (Boolean(implied.model && (implied.effort || spawn.effortless)) && !differs(table, client, implied, runs));
  const pinned = runs && spawn.pinned && differs(table, client, spawn.pinned, runs);
  if (pinned || (!fits && !spawn.canRewrite)) {
    const last = `It would run on ${showChoice(implied)}, and cannot be rewritten here.`;
    const unpinned = (!pinned && lowered && spawn.defined) || undefined;
    return end('deny', last, { rule: pinned ? 'pinned-model' : 'retry-on-rung', unpinned });
  }
  const terms = { reserve_usd, light };
  if (needs) return end('ask', `${wanted}, so the person is asked.`, { rule: 'needs-grant', needs, ...terms });
  return fits
    ? end('pass', 'It goes ahead unchanged.', terms)
    : end('rewrite', `It is set to ${showChoice(runs ?? {})}.`, {
        ...terms,
        unpinned: (lowered && spawn.defined) || undefined,
      });
}
