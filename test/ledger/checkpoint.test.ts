import fs, { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openLedger } from '../../ledger/ledger.ts';
import { check, claim, lines, PATIENT, seeded, seen } from '../support/drafts.ts';
import { failure, project, replace, stopTheClock } from '../support/folders.ts';

describe('the checkpoint', () => {
  /** Swaps text in the ledger, and gives the file this time. */
  function edit({ world, ledger }, from, to, time = 1000) {
    world.write({ [ledger.file]: readFileSync(ledger.file, 'utf8').replace(from, to) });
    utimesSync(ledger.file, time, time);
  }
  async function cached() {
    const it = seeded(lines(...[...'abcdefgh'].map((id) => claim(id))));
    utimesSync(it.ledger.file, 1000, 1000);
    await it.ledger.read();
    return it;
  }
  const all = async (ledger) => (await seen(ledger)).join('');

  test('spares reading old receipts again, even when new ones follow', async () => {
    const it = await cached();
    edit(it, '"id":"a"', '"id":"A"');
    expect(await all(it.ledger)).toBe('abcdefgh');
    appendFileSync(it.ledger.file, lines(claim('i')));
    expect(await all(it.ledger)).toBe('abcdefghi');
  });

  test.each([
    ['is edited in place', (it) => edit(it, '"id":"a"', '"id":"A"', 2000), 'Abcdefgh'],
    [
      'is edited near its end and grows',
      (it) => edit(it, /"id":"g"(.*)$/s, `"id":"G"$1${lines(claim('i'))}`),
      'abcdefGhi',
    ],
    ['is cut', (it) => edit(it, /\n.*/s, '\n'), 'a'],
    ['is deleted', (it) => rmSync(it.ledger.file), ''],
  ])('is dropped when the ledger %s', async (_, change, expected) => {
    const it = await cached();
    change(it);
    expect(await all(it.ledger)).toBe(expected);
  });

  test.each(['', '{"progress":', '{}'])('is rebuilt when it holds %j', async (text) => {
    const { world, home, ledger } = await cached();
    const [name] = readdirSync(join(home, 'cache'));
    world.write({ [join(home, 'cache', name)]: text });
    expect(await all(ledger)).toBe('abcdefgh');
  });

  test('does not hide a line that another wrote during a change', async () => {
    const { ledger } = await cached();
    await ledger.update((change) => {
      appendFileSync(ledger.file, lines(claim('i')));
      change.add(claim('j', { log: 'a longer line' }));
    });
    expect(await all(ledger)).toBe('abcdefghij');
    expect((await ledger.read()).damaged).toEqual([]);
  });

  test('fails nothing when it cannot be written', async () => {
    const { add, ledger } = project();
    replace(fs, 'renameSync', () => {
      throw failure('ENOSPC');
    });
    await add(claim('a'));
    expect(await all(ledger)).toBe('a');
  });

  test('is not shared between tables whose rules differ', async () => {
    stopTheClock();
    const { add, ledger, home, place } = project();
    await add(check('a'), check('b'));
    const rungIn = async (it) => (await it.read()).state.repo.jobs[0].position.rung;
    expect([await rungIn(ledger), await rungIn(openLedger({ home, env: {}, place, table: PATIENT }))]).toEqual([1, 0]);
  });
});

describe('with many tasks', () => {
  const keys = (prefix, count) => Array.from({ length: count }, (_, at) => `${prefix}${at}`);
  const claims = (tasks) => tasks.map((task) => claim(undefined, { task, named: true }));
  const archives = (home) => readdirSync(join(home, 'cache')).filter((name) => name.includes('.tasks-'));
  const counts = async (ledger) =>
    [...(await ledger.read()).state.tasks.values()].map(({ key, job }) => `${key}: ${job?.rounds.length}`).sort();

  test('each is found by its own key and listed once, however long ago it was used', async () => {
    const { add, ledger } = project();
    const odd = ['é "quoted"\n', 'a,"named":', 't'];
    await add(...claims([...odd, ...keys('t', 40)]));
    await add(...claims(odd));
    const expected = [...odd.map((key) => `${key}: 2`), ...keys('t', 40).map((key) => `${key}: 1`)];
    expect(await counts(ledger)).toEqual(expected.toSorted());
    await add(...claims(keys('u', 40)));
    expect(await counts(ledger)).toEqual([...expected, ...keys('u', 40).map((key) => `${key}: 1`)].sort());
    const { tasks } = (await ledger.read()).state;
    expect([...odd, 't1', 'u'].map((key) => tasks.get(key)?.job.rounds.length)).toEqual([2, 2, 2, 1, undefined]);
  });

  test('the 33rd starts an archive, which the eight last used do not need', async () => {
    const { home, ledger, add } = seeded(
      lines(...keys('t', 32).map((task, at) => claim(task, { task, at: new Date(1e12 - at * 1000).toISOString() }))),
    );
    expect(await counts(ledger)).toHaveLength(32);
    expect(await counts(ledger)).toHaveLength(32);
    expect(archives(home)).toEqual([]);
    await add(...claims(['é']));
    const { tasks } = (await ledger.read()).state;
    const archive = join(home, 'cache', archives(home)[0]);
    rmSync(archive);
    expect(['é', ...keys('t', 7)].map((key) => tasks.get(key).key)).toHaveLength(8);
    expect(() => tasks.get('t7')).toThrow(archive);
  });

  test('a reader keeps its archive through one rewrite, and older ones are removed', async () => {
    const { add, ledger, home, world } = project();
    const others = [join(home, 'cache', 'other'), join(home, 'cache', 'other.tasks-1')];
    world.write(Object.fromEntries(others.map((path) => [path, ''])));
    await add(...claims(keys('a', 40)));
    await add(...claims(keys('b', 40)));
    const before = await ledger.read();
    await add(...claims(keys('c', 40)));
    expect(before.state.tasks.get('a0').job.rounds.length).toBe(1);
    expect(others.filter(existsSync)).toEqual(others);
    expect(archives(home)).toHaveLength(3);
  });

  test.each([
    ['deleted', (path) => rmSync(path)],
    ['cut short', (path) => fs.truncateSync(path, 100)],
  ])('nothing is lost when the archive is %s', async (_, damage) => {
    const { add, ledger, home } = project();
    await add(...claims(keys('t', 40)));
    damage(join(home, 'cache', archives(home)[0]));
    expect(await counts(ledger)).toHaveLength(40);
  });
});
