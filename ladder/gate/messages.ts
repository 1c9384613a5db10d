// What agents and people are told. A denial gives the rule, the evidence and the next step.

import { dollars } from '../../base/money.ts';
import { quote } from '../../base/shell-words.ts';
import { plural } from '../../base/text.ts';
import { type Choice, differs, lowestRung, modelOn, rungIndex, rungName, showChoice } from '../../table/models.ts';
import type { ClientName, Role } from '../../table/names.ts';
import type { Table } from '../../table/schema.ts';
import { showClass } from '../classify.ts';
import { showFindings } from '../findings.ts';
import { failuresAtRung, reserved, rungFor, usage } from '../limits.ts';
import type { Needs, ReceiptOf } from '../receipt.ts';
import type { Move, Step } from '../state.ts';
import type { Decision } from './decision.ts';
import type { Spawn } from './spawn.ts';

/** How to say things so that this client's agent can act on them. */
export interface Voice {
  /** The command that runs Rungs. */
  rungs: string;
  choice(choice: Choice): string;
  tag(name: 'above' | 'below'): string;
  /** What to do instead, where that is not simply to spawn again. */
  retry?(choice: Choice): string;
}

export function standingLine({ table, task }: Step): string {
  const { rung, climbs } = task.ladder;
  const why = task.class && task.start > lowestRung(table) ? ` Its class is ${showClass(task.class)}.` : '';
  return `Task ${task.key} is on ${rungName(table, rung)} after ${plural(climbs, 'climb')}, with ${plural(failuresAtRung(task), 'failure')} there.${why}`;
}

function evidence(step: Step): string {
  const { open, stall } = step.task.ladder;
  const findings = open.flatMap((it) => it.findings);
  const still = [findings.length > 0 && showFindings(findings), stall?.gap].filter(Boolean).join('; ');
  return standingLine(step) + (still && ` Still open: ${still}.`);
}

export function spendLine({ state, task }: Step): string {
  const { usd, unknown } = task.spend;
  const held = reserved(state.repo, task);
  return [
    `${dollars(usd)} spent`,
    held > 0 && `${dollars(held)} reserved`,
    unknown > 0 && `${plural(unknown, 'run')} of unknown cost`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** What a person is shown before a grant, in the dialog and in the terminal alike. */
export function grantFacts(step: Step, needs: Needs, model?: Choice): string {
  const { state, table, task } = step;
  const used = usage(state.repo, task);
  const index = rungIndex(table, needs.rung);
  const { name: _, review_usd, review_only, needs_grant, effort, ...models } = table.rungs[index] ?? {};
  const shown = model
    ? showChoice(model)
    : index >= 0 && showChoice({ model: Object.values(models).join(' or '), effort });
  const wants = [
    needs.rung && (shown && shown !== needs.rung ? `${needs.rung} (${shown})` : needs.rung),
    ...needs.limits.map(
      (limit) => `a fresh allowance of ${limit} (${Number(used[limit].toFixed(2))} used, limit ${table.limits[limit]})`,
    ),
  ].filter(Boolean);
  const on = model && !needs.rung ? ` to run ${showChoice(model)}` : '';
  return `Task ${task.key} needs a person's approval for ${wants.join(' and ')}${on}. ${evidence(step)} So far: ${spendLine(step)}.`;
}

export const approveCommand = (rungs: string, task: string): string =>
  `${rungs} approve-top ${task.startsWith('-') ? '-- ' : ''}${quote(task)}`;

export const askThePerson = (rungs: string, task: string): string =>
  `Stop and ask the person to run \`${approveCommand(rungs, task)}\` in their own terminal, then try again.`;

/** The reason given with a denial or a question, or what the agent should know about a spawn that goes ahead. */
export function toAgent(step: Step, decision: Decision, voice: Voice): string | undefined {
  const { rule, runs = {}, needs, trace, action } = decision;
  const { key } = step.task;
  const why = trace[2];
  const again = voice.retry?.(runs) ?? `Spawn again with ${voice.choice(runs)}`;
  const above = `If the person asked for that model, add ${voice.tag('above')}, which needs their approval.`;
  const say = (...parts: (string | false | undefined)[]) => [`Rungs [${rule}]:`, ...parts].filter(Boolean).join(' ');

  if (needs && action === 'ask') {
    const hours = plural(step.table.grant_hours, 'hour');
    return say(
      grantFacts(step, needs, decision.runs),
      `A yes grants that for ${hours}. With no dialog, the person can run \`${approveCommand(voice.rungs, key)}\` in their own terminal.`,
    );
  }
  if (needs) return say(grantFacts(step, needs, decision.runs), askThePerson(voice.rungs, key));
  if (action !== 'deny')
    return rule === 'above-rung' || rule === 'reader-cap'
      ? say(why, `It runs on ${showChoice(runs)}.`, above)
      : undefined;

  const next: Partial<Record<Decision['rule'], string>> = {
    'below-rung': `${again}. If a cheaper model is right for this piece, add ${voice.tag('below')}.`,
    'retry-on-rung':
      `${again}${voice.retry ? '' : ' and every other field unchanged'}. ${why?.includes('above') ? above : ''}`.trim(),
    'pinned-model': `Its definition pins that model. ${again} and an agent type that pins none.`,
    'live-cap': 'Wait for one of them to end, or do this piece yourself.',
    'depth-cap': 'Do this piece yourself, or hand it back to your parent.',
    fork: `${again}, as an ordinary agent rather than a fork.`,
    resume: `Spawn a fresh agent with ${voice.choice(runs)}; it will be briefed on the failures.`,
  };
  if (rule.endsWith('-cap')) return say(trace.at(-1), next[rule]);
  return say(why, evidence(step), next[rule] ?? `${again}.`);
}

/** Denials reach the person through the client. In warn mode, they hear only of what enforce would have changed. */
export function toPerson(step: Step, spawn: Spawn, decision: Decision, voice: Voice): string | undefined {
  const { table, state } = step;
  const { action, rule, trace } = decision;
  if (rule === 'foreign-provider') return state.repo.foreign.includes(spawn.client) ? undefined : `Rungs: ${trace[0]}`;
  if (table.mode === 'enforce') return action === 'rewrite' ? toAgent(step, decision, voice) : undefined;

  const would = wouldChange(table, spawn, decision);
  return would
    ? `Rungs (warn mode): enforce would have ${would}. ${rule.endsWith('-cap') && action === 'deny' ? trace.at(-1) : trace[2]} To switch: ${voice.rungs} mode enforce`
    : undefined;
}

/** What enforce would have done to a spawn that warn let go, if anything. */
export function wouldChange(
  table: Table,
  { client, door, implied = {} }: Pick<ReceiptOf<'spawn'>, 'client' | 'door' | 'implied'>,
  { action, rule, runs, rung, needs }: Pick<ReceiptOf<'spawn'>, 'action' | 'rule' | 'runs' | 'rung' | 'needs'>,
): string | undefined {
  if (needs) return 'stopped this spawn for your approval';
  if (action === 'deny' && (rule !== 'retry-on-rung' || door !== 'agent')) return `denied this spawn [${rule}]`;
  const changes = runs && (!implied.model || differs(table, client, implied, runs));
  return changes ? `run this spawn on ${rung} (${showChoice(runs)}), not ${showChoice(implied)}` : undefined;
}

export const moveLine = (task: string, { from, to, rule, why }: Move): string =>
  `Task ${task} ${isClimb(rule) ? 'climbed' : 'came down'} from ${from} to ${to}: ${why}.`;

export const isClimb = (rule: Move['rule']): boolean => rule === 'repeat' || rule === 'rounds' || rule === 'stall';

/** The word to the parent. */
export function moveNews(step: Step, move: Move, client: ClientName, voice: Voice): string {
  const hint = isClimb(move.rule) ? ' The fault may also lie in how the work was split or described.' : '';
  return `Rungs: ${moveLine(step.task.key, move)}${hint} ${rungsLine(step, client, voice)}`;
}

/** Said once, up front, so that retries are rare. */
export const introduction = (step: Step, client: ClientName, voice: Voice): string =>
  [
    `Rungs chooses the model of each sub-agent from test results and reviews. ${standingLine(step)}`,
    rungsLine(step, client, voice),
    'Run the tests after a writer ends. Repeated failures raise the rung, a pass lowers it, and you will be told.',
  ].join('\n');

function rungsLine({ table, task }: Step, client: ClientName, voice: Voice): string {
  const on = (role: Role) => voice.choice(modelOn(table, client, role, rungFor(table, task, role)));
  return `Spawn writers with ${on('write')}; reviewers with ${on('review')}; readers with ${on('read')} or cheaper.`;
}
