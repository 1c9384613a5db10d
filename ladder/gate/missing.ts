// Where a spawn runs when its rung's model cannot be had.
import { type Choice, choiceOn, locate, modelName, rungName, showChoice } from '../../table/models.ts';
import { outagesOf } from '../outages.ts';
import type { Outage, Step } from '../state.ts';
import type { Placement } from './decision.ts';
import type { Spawn } from './spawn.ts';

type Wanted = Pick<Spawn, 'client' | 'role' | 'implied' | 'lacks'>;

export const CAUSES: Record<Outage['cause'], string> = {
  quota: 'it is over a quota or rate limit',
  overload: 'it is overloaded',
  unknown: 'the client or its provider does not offer it',
  silent: 'it did not answer',
};

/** Undefined if nothing speaks against the model. */
export function whyMissing(
  { table, state, now }: Pick<Step, 'table' | 'state' | 'now'>,
  { client, lacks }: Pick<Spawn, 'client' | 'lacks'>,
  model = '',
): string | undefined {
  const name = modelName(table, client, model);
  const outage = outagesOf(state.repo, client, now).find((it) => it.model === name);
  return lacks?.(name) ?? (outage && CAUSES[outage.cause]);
}

/** The placement as it is, unless it leads to a model that cannot be had. */
export function aroundMissing(step: Step, spawn: Spawn, placed: Placement): Placement {
  const { table } = step;
  const { client, role, door, asked, implied } = spawn;
  const model = placed.runs?.model;
  // What Rungs launches has no model of its own, and a call that names this one would fail without Rungs too.
  if (!model || door === 'launch') return placed;
  if (asked.model && modelName(table, client, asked.model) === modelName(table, client, model)) return placed;
  const cause = whyMissing(step, spawn, model);
  if (!cause) return placed;

  const missing = `${model} is not available: ${cause}.`;
  const lacking = spawn.lacks?.(model);
  const own = locate(table, client, role, implied, placed.rung)?.rung;
  const grant = own !== undefined && table.rungs[own]?.needs_grant ? rungName(table, own) : undefined;
  const refused = placed.rule === 'not-known' || placed.rule === 'review-only';
  const other = grant || refused ? nearestFree(step, spawn, placed.rung, own) : undefined;
  if (other) {
    const why = `${missing} ${rungName(table, other.rung)} is the nearest rung that needs no grant.`;
    return placed.denied
      ? { ...placed, ...other, grant: undefined, lacking, why: `${placed.why} ${why}` }
      : { rule: 'unavailable', why, lacking, ...other };
  }
  if (placed.rule === 'not-known') return placed;
  const why = `${missing} The spawn stays on ${showChoice(implied)}.`;
  return { rule: 'unavailable', why, lacking, rung: own ?? placed.rung, grant };
}

/** What a running agent can go on with, now that `failed` has not answered it. Nobody can be asked for a grant. */
export function standIn(step: Step, wanted: Wanted, failed: Choice): Choice | undefined {
  const { table } = step;
  const { client, role, implied } = wanted;
  const name = modelName(table, client, failed.model ?? '');
  const spawn = { ...wanted, lacks: (model: string) => (model === name ? CAUSES.silent : wanted.lacks?.(model)) };
  const own = locate(table, client, role, implied, 0)?.rung;
  if (own !== undefined && table.rungs[own]?.needs_grant)
    return nearestFree(step, spawn, locate(table, client, role, failed, 0)?.rung ?? 0, own)?.runs;
  return implied.model && modelName(table, client, implied.model) !== name ? implied : undefined;
}

/** The first from `near` upwards, or else downwards. It is below the spawn's `own` rung, and so never dearer. */
function nearestFree(step: Step, spawn: Wanted, near: number, own = Infinity) {
  const { table } = step;
  const { client, role } = spawn;
  const free = table.rungs.flatMap(({ needs_grant, review_only }, rung) => {
    const runs = choiceOn(table, client, role, rung);
    const barred = rung >= own || needs_grant || (review_only && role !== 'review');
    return barred || !runs.model || whyMissing(step, spawn, runs.model) ? [] : { rung, runs };
  });
  return free.find(({ rung }) => rung >= near) ?? free.at(-1);
}
