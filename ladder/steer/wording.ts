// What the person is told of the model that is really running.
import { dollars } from '../../base/money.ts';
import { type Choice, differs, familyOf, locate, rungName, showChoice } from '../../table/models.ts';
import type { ClientName } from '../../table/names.ts';
import type { Table } from '../../table/schema.ts';
import { unapproved } from '../limits.ts';
import { isClimb } from '../position.ts';
import type { ReceiptOf } from '../receipt.ts';
import type { Step } from '../state.ts';
import type { Cause, Course, Upcoming } from './course.ts';

const REASONS: Record<Exclude<Cause, 'climb' | 'start' | 'unavailable' | 'held'>, string> = {
  own: 'your own model stays until the job climbs',
  chosen: 'you chose it for this session',
  skill: 'your skill names it',
  plan: 'plan mode runs on your own model',
  'plan-later': 'plan mode began in mid-turn, and takes your own model at your next prompt',
  open: 'it stays up while a finding is open',
  cache: 'it comes down after a pause or a compaction, when no cache is lost',
};

export function reasonFor({ task, job }: Step, { cause, missing = '' }: Course): string {
  const { reason } = job.position;
  if (cause === 'unavailable') return missing;
  if (cause === 'held') return `you hold task ${task.key} there`;
  if (cause === 'start') return reason && !isClimb(reason.rule) ? reason.why : 'work starts on the lowest rung';
  if (cause !== 'climb') return REASONS[cause];
  return reason && (job.position.liftedAt > 0 || reason.scarce) ? reason.why : `task ${task.key} starts there`;
}

/** By the name that the table has for it, with its rung. */
export function showOnRung(table: Table, client: ClientName, choice: Choice): string {
  const { model = '' } = choice;
  const { aliases_only, families, cheaper } = table.models[client];
  const family = familyOf(table, client, model);
  const spot = cheaper.includes(family) ? undefined : locate(table, client, 'write', choice, 0);
  const rung = spot && `${spot.offset < 0 ? 'under ' : ''}${rungName(table, spot.rung)}`;
  return (
    showChoice({ ...choice, model: aliases_only && family in families ? family : model }) + (rung ? ` (${rung})` : '')
  );
}

/** The line under the prompt. */
export function runningLine(step: Step, { client, own }: Upcoming, course: Course): string {
  const { table } = step;
  const show = (choice: Choice) => showOnRung(table, client, choice);
  const why = reasonFor(step, course);
  if (table.mode === 'warn')
    return `Running ${show(own)}${differs(table, client, own, course.runs) ? `. Enforce would run ${show(course.runs)}` : ''}: ${why}.`;
  // A narrow terminal cuts the line, so the reason comes last.
  const later = course.laterEffort ? `, and ${course.laterEffort} from your next prompt` : '';
  const offered = unapproved(step)?.rung;
  const offer =
    offered && !/^(chosen|skill|held|plan)$/.test(course.cause) ? ` (/rungs approve goes up to ${offered})` : '';
  return `Running ${show(course.runs)}${later}${offer}: ${why}.`;
}

type Move = Pick<ReceiptOf<'move'>, 'client' | 'mode' | 'agent' | 'runs' | 'why' | 'cache'>;

export function moveNotice(table: Table, move: Move): string {
  const { client, mode, agent, runs, why } = move;
  const [who, to] = [agent ? 'stuck sub-agent' : 'main agent', showOnRung(table, client, runs)];
  return mode === 'warn'
    ? `Rungs (warn mode): enforce would run the ${who} on ${to}: ${why}.`
    : `Rungs: The ${who} goes on with ${to}: ${why}.${lostCache(move) ? ` That loses ${lostCache(move)}.` : ''}`;
}

export const lostCache = ({ cache: { tokens, usd } }: Pick<Move, 'cache'>): string | undefined =>
  tokens > 0
    ? `a cache of ${tokens.toLocaleString('en')} tokens${usd === undefined ? '' : `, about ${dollars(usd)}`}`
    : undefined;
