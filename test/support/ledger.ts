import { placeOf } from '../../base/repository.ts';
import { ANY_TEST } from '../../ladder/mentions.ts';
import { ledgerFile } from '../../ledger/ledger.ts';
import { story } from './story.ts';

export const asLines = (receipts) => receipts.map((receipt) => `${JSON.stringify(receipt)}\n`).join('');

/** Writes the ledger of a world's project, and returns its path. */
export function seed(world, receipts) {
  const file = ledgerFile(world.rungsHome, placeOf(world.cwd).repo);
  world.write({ [file]: asLines(receipts) });
  return file;
}

/** A story on a named task whose tests someone is at work on. It happens now, so that a command finds its job open. */
export function today() {
  const s = story('', { named: true, mentions: [ANY_TEST] });
  s.wait((Date.now() - s.step().now) / 3_600_000);
  return s;
}
