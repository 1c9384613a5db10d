import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { placeOf } from '../../base/repository.ts';
import { inboxFile } from '../../ledger/inbox.ts';
import { asLines, seed, today } from '../support/ledger.ts';
import { times } from '../support/story.ts';
import { makeWorld } from '../support/world.ts';

const sixFailures = () => today().fails(times(6)).receipts;

test('a damaged, torn or newer line is skipped and reported, and every other line counts', async () => {
  const world = makeWorld();
  const receipts = sixFailures();
  const newer = { ...receipts[0], v: 2, id: 'new', kind: 'reset' };
  const file = seed(world, receipts.slice(0, 9));
  appendFileSync(
    file,
    `\0\0garbage\n${asLines([newer, { v: 1, kind: 'reset' }, ...receipts.slice(9)])}{"v":1,"id":"torn`,
  );

  expect((await world.rungs(['status'])).stderr).toMatch(/4 lines skipped.*line 10, 11, 12, 22/);
  await world.rungs(['claim-fix']);
  expect(await world.status()).toMatchObject({ rung: 'R3', damaged_lines: 4 });
  expect(await world.receipts()).toHaveLength(19);
});

test('a checkpoint gives what a whole replay gives, and follows the table and the ledger', async () => {
  const world = makeWorld();
  const s = today().fails(times(5));
  for (let n = 0; n < 60; n++) s.claim({ task: `other "${n}"` });
  const file = seed(world, s.receipts);
  const replayed = await world.status();
  expect(replayed).toMatchObject({ rung: 'R2', failures_at_rung: 1 });
  expect(await world.status()).toEqual(replayed);

  const before = s.receipts.length;
  s.fails(['A']);
  for (let n = 0; n < 60; n++) s.claim({ task: `other "${n}"` });
  appendFileSync(file, asLines(s.receipts.slice(before)));
  for (const _ of ['saving', 'saved']) expect((await world.status()).rung).toBe('R3');

  world.write({ '~/.rungs/tiers.yaml': 'failures_per_rung: 3' });
  expect((await world.status()).rung).toBe('R2');
  writeFileSync(file, asLines(s.receipts.slice(0, 6)));
  const cut = { rung: 'R0', failures_at_rung: 2 };
  expect(await world.status()).toMatchObject(cut);
  rmSync(join(world.rungsHome, 'cache'), { recursive: true });
  expect(await world.status()).toMatchObject(cut);
});

test('an inbox is collected once, and never yields a grant or a reset', async () => {
  const world = makeWorld();
  const s = today();
  for (const _ of times(2)) {
    s.claim();
    s.red('A', { log: '/etc/passwd' });
  }
  s.add({ kind: 'grant', rung: 'R5', limits: [], via: 'terminal' });
  s.add({ kind: 'reset' });
  const inbox = inboxFile(placeOf(world.cwd));
  const file = seed(world, []);
  for (const _ of times(2)) {
    world.write({ [inbox]: asLines(s.receipts) });
    expect(await world.status()).toMatchObject({ rung: 'R1', grants: [] });
  }
  expect(existsSync(inbox)).toBe(false);
  expect(readFileSync(file, 'utf8').trim().split('\n')).toHaveLength(4);
  expect(readFileSync(file, 'utf8')).not.toContain('/etc/');
});
