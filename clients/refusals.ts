// Spawns that the client did not start. No hook hears of a no in its dialog: only the transcript shows it.
import { hash } from '../base/hash.ts';
import type { Draft } from '../ladder/receipt.ts';
import type { Repo, Slot } from '../ladder/state.ts';
import { clients } from './index.ts';

export const refusalOf = ({ agent, transcript, client, call }: Slot): boolean | 'declined' =>
  !agent && transcript !== undefined && clients[client].transcripts.refused(transcript, call);

export const neverStarted = ({ id, task }: Slot, refusal?: ReturnType<typeof refusalOf>): Draft<'stop'> => ({
  ...{ id: hash('free', id), kind: 'stop', task, spawn: id, outcome: 'lost' },
  declined: refusal === 'declined' || undefined,
});

/** What the next hook will record, for a view that should not wait for it. */
export const declinedSpawns = ({ slots }: Repo): Draft<'stop'>[] =>
  slots.flatMap((slot) => (slot.asks && refusalOf(slot) === 'declined' ? neverStarted(slot, 'declined') : []));
