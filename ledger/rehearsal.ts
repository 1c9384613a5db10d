// A ledger that writes nothing, for running the real handlers on what has not happened here and now.
import type { Receipt } from '../ladder/receipt.ts';
import { apply, hasSeen } from '../ladder/replay.ts';
import type { Effect, State } from '../ladder/state.ts';
import type { Table } from '../table/schema.ts';
import type { Change, Ledger } from './ledger.ts';
import { stamped } from './lines.ts';

/** `heard` gets each receipt with what it counted for. */
export function rehearsal(
  real: Ledger,
  table: Table,
  state: State,
  clock: () => number,
  heard: (entry: Receipt & Effect) => void,
): Ledger {
  const add: Change['add'] = (draft) => {
    const receipt = stamped(draft, clock());
    if (hasSeen(state, receipt.id)) return {};
    const effect = apply(state, table, receipt);
    heard({ ...receipt, ...effect });
    return effect;
  };
  const view = () => ({ state, now: clock(), damaged: [], checked: 0 });
  return { ...real, read: async () => view(), update: async (change) => change({ ...view(), add }) };
}
