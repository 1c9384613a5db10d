// Receipts for the ledger's tests.

import { linesOf, project } from './folders.ts';
import { asLines } from './ledger.ts';
import { shippedTable } from './table.ts';

export const AT = '2027-01-01T00:00:00.000Z';
export const claim = (id, more) => ({ id, kind: 'claim', task: 'main', worktree: '/w', branch: 'main', ...more });
export const check = (id, more) => ({
  ...{ id, kind: 'check', task: 'main', worktree: '/w', source: 'guard', tree: id },
  ...{ execution: 'COMPLETED', reason: 'NONE', result: 'BLOCK', findings: [{ id: 'leak', summary: 'A leak' }] },
  ...more,
});
export const lines = (...drafts) => asLines(drafts.map((draft) => ({ v: 1, at: AT, ...draft })));
export const idsIn = (file) => linesOf(file).map(({ id }) => id);
export const seen = async (ledger) => (await ledger.read()).state.repo.seen;
export const PATIENT = shippedTable('failures_per_rung: 3');

export function seeded(text) {
  const it = project();
  it.world.write({ [it.ledger.file]: text });
  return it;
}
