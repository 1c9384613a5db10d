// A ledger written by a released version must open, whole, in every later one. Never regenerate the fixture.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { receiptSchema } from '../../ladder/receipt.ts';
import { seed } from '../support/ledger.ts';
import { makeWorld, ROOT } from '../support/world.ts';

const fixture = (name) => readFileSync(join(ROOT, 'test/fixtures/ledger-v1', name), 'utf8');

const receipts = fixture('ledger.jsonl')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

/** The status of every task just after the last of some receipts. */
async function opened(some) {
  const clock = `Date.now = () => ${Date.parse(some.at(-1).at)};`;
  const world = makeWorld({ files: { '~/.rungs/tiers.yaml': fixture('tiers.yaml'), '~/clock.cjs': clock } });
  seed(world, some);
  const { stdout, stderr } = await world.rungs(['status', '--all', '--json'], {
    env: { NODE_OPTIONS: `--require ${join(world.home, 'clock.cjs')}` },
  });
  expect(stderr).toBe('');
  return { world, tasks: JSON.parse(stdout) };
}

/** Later rules may give old receipts another rung: a guessed class raises nothing, and an author on R1 was stuck. */
const RUNGS_NOW = { login: 'R0', totals: 'R2' };

test('a ledger of format 1 opens whole, with the spend and the findings that it always had', async () => {
  const { world, tasks } = await opened(receipts);
  const then = JSON.parse(fixture('status.json'));
  expect(tasks).toMatchObject(then.map((it) => ({ ...it, rung: RUNGS_NOW[it.task] ?? it.rung })));
  expect(await world.receipts()).toMatchObject(receipts);
  expect(new Set(receipts.map(({ kind }) => kind)).size).toBeGreaterThanOrEqual(14);
  expect(receipts.map((receipt) => receiptSchema.parse(receipt))).toEqual(receipts);
});

test('a grant in a ledger of format 1 holds until it is revoked', async () => {
  const at = receipts.findIndex(({ kind }) => kind === 'grant');
  const { task, rung, limits, at: given } = receipts[at];
  const { tasks } = await opened(receipts.slice(0, at + 1));
  const until = new Date(Date.parse(given) + 12 * 3_600_000).toISOString();
  expect(tasks.find((it) => it.task === task)).toMatchObject({
    grants: [{ rung, limits, until }],
    needs_approval: false,
  });
});
