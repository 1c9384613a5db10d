// The rung that a spawn is held to, before anything is known of its model.
import { highestFreeRung, lowestRung, rungIndex } from '../../table/models.ts';
import { isChosen, profileOf } from '../classify.ts';
import { holdOf } from '../hold.ts';
import { rungFor } from '../limits.ts';
import type { Step } from '../state.ts';
import type { Spawn } from './spawn.ts';

export interface Aim {
  rung: number;
  /** There is evidence for the rung, or someone has asked for it. Otherwise it is a ceiling, which raises nothing. */
  exact: boolean;
}

export function aimOf(step: Step, { role, door, type = '', defined, class: found }: Spawn): Aim {
  const { table, job } = step;
  const { liftedAt, failedTypes } = job.position;
  const earned = rungFor(step, role);
  // What a person has named may be cheaper than its rung.
  const hold = role === 'write' && holdOf(step);
  if (hold) return { rung: earned, exact: !hold.model };
  const bought = found && role === 'write' ? rungIndex(table, profileOf(table, found).start) : -1;
  const rung = Math.max(earned, bought);
  // A client that Rungs launches would not have run without it.
  if (door === 'launch') return { rung, exact: true };

  const chosen = found !== undefined && isChosen(found) && bought >= earned;
  const lifted = earned > lowestRung(table) && (!defined || failedTypes.includes(type));
  const exact = role === 'write' ? chosen || lifted : role === 'review' && liftedAt > 0;
  if (lifted && !chosen && role === 'write') return { rung: earned, exact };
  // A writer that is left on its cheaper model may still be on any rung up to the job's.
  return { rung: exact || role === 'write' ? rung : highestFreeRung(table, rung, false), exact };
}
