import { placeOf } from '../../base/repository.ts';
import { ledgerFile } from '../../ledger/ledger.ts';

export const asLines = (receipts) => receipts.map((receipt) => `${JSON.stringify(receipt)}\n`).join('');

/** Writes the ledger of a world's project, and returns its path. */
export function seed(world, receipts) {
  const file = ledgerFile(world.rungsHome, placeOf(world.cwd).repo);
  world.write({ [file]: asLines(receipts) });
  return file;
}
