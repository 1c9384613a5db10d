// What agents and people are told. A denial gives the rule, the evidence and the next step.

import { dollars } from '../../base/money.ts';
import { quote } from '../../base/shell-words.ts';
import { plural } from '../../base/text.ts';
import { type Choice, differs, lowestRung, rungIndex, rungName, showChoice } from '../../table/models.ts';
import type { Table } from '../../table/schema.ts';
import { saidOnce } from '../agents.ts';
import { figuresOf } from '../bill.ts';
import { showClass } from '../classify.ts';
import { showFindings } from '../findings.ts';
import { reserved, usage } from '../limits.ts';
import { failuresAtRung, openFindings } from '../position.ts';
import type { Needs, ReceiptOf } from '../receipt.ts';
import type { Step } from '../state.ts';
import type { Decided } from './decision.ts';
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

export function standingLine({ table, task, job }: Step): string {
  const { rung, climbs } = job.position;
  const why = task.class && task.start > lowestRung(table) ? ` Its class is ${showClass(task.class)}.` : '';
  return `Task ${task.key} is on ${rungName(table, rung)} after ${plural(climbs, 'climb')}, with ${plural(failuresAtRung(job.position), 'failure')} there.${why}`;
}

export function evidence(step: Step): string {
  const { position } = step.job;
  const findings = openFindings(position);
  const still = [findings.length > 0 && showFindings(findings), ...(position.stall?.gaps ?? [])]
    .filter(Boolean)
    .join('; ');
  return standingLine(step) + (still && ` Still open: ${still}.`);
}

export function spendLine({ state, task }: Step): string {
  const { total_usd, session_usd, estimated_usd, unknown_costs: unknown } = figuresOf(task.spend);
  const held = reserved(state.repo, task);
  return [
    `${dollars(total_usd)} spent${session_usd > 0 ? ` (${dollars(session_usd)} by the main agent)` : ''}`,
    held > 0 && `${dollars(held)} reserved`,
    unknown > 0 &&
      `${plural(unknown, 'run')} of unknown cost${estimated_usd > 0 ? ` (an estimated ${dollars(estimated_usd)})` : ''}`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** What a person is shown before a grant, in the dialog and in the terminal alike. */
export function grantFacts(step: Step, needs: Needs, model?: Choice): string {
  const { table, task } = step;
  const index = rungIndex(table, needs.rung);
  const { name: _, review_usd, review_only, needs_grant, effort, ...models } = table.rungs[index] ?? {};
  const shown = model
    ? showChoice(model)
    : index >= 0 && showChoice({ model: Object.values(models).join(' or '), effort });
  const wants = [
    needs.rung && (shown && shown !== needs.rung ? `${needs.rung} (${shown})` : needs.rung),
    ...needs.limits.map((limit) => {
      const show = limit.endsWith('usd') ? dollars : String;
      return `a fresh allowance of ${limit} (${show(table.limits[limit] ?? 0)} more, after ${show(usage(step, limit))})`;
    }),
  ].filter(Boolean);
  const on = model && !needs.rung ? ` to run ${showChoice(model)}` : '';
  return `Task ${task.key} needs approval for ${wants.join(' and ')}${on}. ${evidence(step)} So far: ${spendLine(step)}.`;
}

export const approveCommand = (rungs: string, task: string): string =>
  `${rungs} approve-top ${task.startsWith('-') ? '-- ' : ''}${quote(task)}`;

export const askThePerson = (rungs: string, task: string): string =>
  `Stop and ask the person to run \`${approveCommand(rungs, task)}\` in their own terminal, then try again.`;

/** The reason given with a denial or a question, or what the agent should know about a spawn that goes ahead. */
export function toAgent(step: Step, decision: Decided, voice: Voice): string | undefined {
  const { rule, runs = {}, needs, why, lowered, action } = decision;
  const { key } = step.task;
  const again = voice.retry?.(runs) ?? `Spawn again with ${voice.choice(runs)}`;
  const above = `If the person asked for that model, add ${voice.tag('above')}, which needs their approval.`;
  const say = (...parts: (string | false | undefined)[]) => [`Rungs [${rule}]:`, ...parts].filter(Boolean).join(' ');

  if (needs && action === 'ask') {
    const hours = plural(step.table.grant_hours, 'hour');
    // A person reads this in the dialog. Where there is none, the agent does.
    return `Rungs: ${grantFacts(step, needs, decision.runs)} A yes grants that for ${hours}. With no dialog, the person can run \`${approveCommand(voice.rungs, key)}\` in their own terminal.`;
  }
  if (needs) return say(grantFacts(step, needs, decision.runs), askThePerson(voice.rungs, key));
  if (action !== 'deny') return rule === 'above-rung' ? say(why, `It runs on ${showChoice(runs)}.`, above) : undefined;

  const next: Partial<Record<Decided['rule'], string>> = {
    'below-rung': `${again}. If a cheaper model is right for this piece, add ${voice.tag('below')}.`,
    'retry-on-rung': `${again}${voice.retry ? '' : ' and every other field unchanged'}. ${lowered ? above : ''}`.trim(),
    'pinned-model': `Its definition pins that model. ${again} and an agent type that pins none.`,
    'live-cap': 'Wait for one of them to end, or do this piece yourself.',
    'depth-cap': 'Do this piece yourself, or hand it back to your parent.',
    fork: `${again}, as an ordinary agent rather than a fork.`,
    resume: `Spawn a fresh agent with ${voice.choice(runs)}; it will be briefed on the failures.`,
  };
  if (rule === 'live-cap' || rule === 'depth-cap') return say(why, next[rule]);
  return say(why, evidence(step), next[rule] ?? `${again}.`);
}

/** Denials reach the person through the client. In warn mode, they hear only of what enforce would have changed. */
export function toPerson({ table, state }: Step, spawn: Spawn, decision: Decided, voice: Voice): string | undefined {
  const { why, rule, runs = {} } = decision;
  const { type, implied } = spawn;
  const once = saidOnce({ ...spawn, ...decision, mode: table.mode });
  if (once && state.repo.said.includes(once)) return undefined;
  if (rule === 'foreign-provider') return `Rungs: ${why}`;
  if (once)
    return `Rungs runs your ${type} agent on ${showChoice(runs)}, not on ${showChoice(implied)} as its definition has it, until tests or reviews show that the work needs more. To leave it alone, set \`keep: [${[...table.keep, type].join(', ')}]\` in your tiers.yaml (in ~/.rungs by default).`;
  const would = table.mode === 'warn' && wouldChange(table, spawn, decision);
  return would
    ? `Rungs (warn mode): enforce would have ${would}. ${why} To switch: ${voice.rungs} mode enforce`
    : undefined;
}

/** What enforce would have done to a spawn that warn let go, if anything. */
export function wouldChange(
  table: Table,
  { client, door, implied = {} }: Pick<ReceiptOf<'spawn'>, 'client' | 'door' | 'implied'>,
  { action, rule, runs, rung, needs }: Pick<ReceiptOf<'spawn'>, 'action' | 'rule' | 'runs' | 'rung' | 'needs'>,
): string | undefined {
  if (needs) return 'stopped this spawn for your approval';
  if (action === 'deny' && (rule !== 'retry-on-rung' || door !== 'agent')) return 'denied this spawn';
  const changes = runs && (!implied.model || differs(table, client, implied, runs));
  return changes ? `run this spawn on ${rung} (${showChoice(runs)}), not ${showChoice(implied)}` : undefined;
}
