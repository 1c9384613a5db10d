import { type Choice, highestFreeRung, locate, lowestRung, rungName } from '../../table/models.ts';
import type { ClientName } from '../../table/names.ts';
import type { Table } from '../../table/schema.ts';
import { isGranted, rungFor, usedOf } from '../limits.ts';
import type { Step } from '../state.ts';

/** For comparing two choices. Undefined for a model in none of the table's families. */
export function heightOf(table: Table, client: ClientName, choice: Choice): number | undefined {
  const spot = locate(table, client, 'write', choice, 0);
  const family = locate(table, client, 'write', { model: choice.model }, 0);
  return spot && family && spot.rung + spot.offset / 4 + family.offset / 4;
}

/** The job's rung, as far as a running agent may follow it. Nobody can be asked between two requests. */
export function earnedRung(step: Step): number {
  const { table } = step;
  const unapproved = usedOf(step, 'max_rung_climbs') - (table.limits.max_rung_climbs ?? Infinity);
  const writing = table.rungs.flatMap(({ review_only }, at) => (review_only || at > rungFor(step, 'write') ? [] : at));
  const rung = writing.at(-1 - Math.max(0, unapproved)) ?? lowestRung(table);
  return isGranted(step, rungName(table, rung)) ? rung : highestFreeRung(table, rung, true);
}
