// A ledger written by a released version must open, whole, in every later one. Never regenerate the fixture.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { receiptSchema } from '../../ladder/receipt.ts';
import { seed } from '../support/ledger.ts';
import { makeWorld, ROOT } from '../support/world.ts';

const fixture = (name) => readFileSync(join(ROOT, 'test/fixtures/ledger-v1', name), 'utf8');

test('a ledger of format 1 gives the status that it always has', async () => {
  const receipts = fixture('ledger.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const clock = `Date.now = () => ${Date.parse(receipts.at(-1).at)};`;
  const world = makeWorld({ files: { '~/.rungs/tiers.yaml': fixture('tiers.yaml'), '~/clock.cjs': clock } });
  seed(world, receipts);
  const { stdout, stderr } = await world.rungs(['status', '--all', '--json'], {
    env: { NODE_OPTIONS: `--require ${join(world.home, 'clock.cjs')}` },
  });

  expect([JSON.parse(stdout), stderr]).toMatchObject([JSON.parse(fixture('status.json')), '']);
  expect(await world.receipts()).toMatchObject(receipts);
  expect(new Set(receipts.map(({ kind }) => kind)).size).toBeGreaterThanOrEqual(14);
  expect(receipts.map((receipt) => receiptSchema.parse(receipt))).toEqual(receipts);
});
