// A ledger that writes nothing, for running the real handlers on what has not happened here and now.
import type { Receipt } from '../ladder/receipt.ts';
import { apply, hasSeen } from '../ladder/replay.ts';
import type { Effect, State, Step } from '../ladder/state.ts';
import type { Table } from '../table/schema.ts';
import type { Change, Ledger } from './ledger.ts';
import { stamped } from './lines.ts';

/** `made` gets each receipt with what it counted for, and whatever a `watcher` of the replay adds. */
export function rehearsal(
  { ledger, table }: { ledger: Ledger; table: Table },
  { state, now }: { state: State; now: number },
  made: (Receipt & Effect)[],
  watcher?: { before(step: Step): void; after(receipt: Receipt): object },
): Ledger {
  const add: Change['add'] = (draft) => {
    const receipt = stamped(draft, now);
    if (hasSeen(state, receipt.id)) return {};
    const effect = apply(state, table, receipt, watcher?.before);
    made.push({ ...receipt, ...effect, ...watcher?.after(receipt) });
    return effect;
  };
  const view = () => ({ state, now, damaged: [], checked: 0 });
  return { ...ledger, read: async () => view(), update: async (change) => change({ ...view(), add }) };
}
