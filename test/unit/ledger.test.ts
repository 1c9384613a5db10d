import fs, { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { inboxFile } from '../../ledger/inbox.ts';
import { openLedger } from '../../ledger/ledger.ts';
import { lock } from '../../ledger/lines.ts';
import { asLines } from '../support/ledger.ts';
import { shippedTable } from '../support/table.ts';
import { failure, isPrivate, linesOf, project, replace, sandbox, stopTheClock } from './folders.ts';

const AT = '2027-01-01T00:00:00.000Z';
const claim = (id, more) => ({ id, kind: 'claim', task: 'main', worktree: '/w', branch: 'main', ...more });
const check = (id, more) => ({
  ...{ id, kind: 'check', task: 'main', worktree: '/w', source: 'guard', tree: id },
  ...{ execution: 'COMPLETED', reason: 'NONE', result: 'BLOCK', findings: [{ id: 'leak', summary: 'A leak' }] },
  ...more,
});
const lines = (...drafts) => asLines(drafts.map((draft) => ({ v: 1, at: AT, ...draft })));
const idsIn = (file) => linesOf(file).map(({ id }) => id);
const seen = async (ledger) => (await ledger.read()).state.repo.seen;
const PATIENT = shippedTable('failures_per_rung: 3');

function seeded(text) {
  const it = project();
  it.world.write({ [it.ledger.file]: text });
  return it;
}

describe('the ledger', () => {
  test('is private JSON Lines in the home folder, each line with a version, an id and a time', async () => {
    stopTheClock();
    const { ledger, home, add } = project();
    await add(claim(undefined), claim(undefined));
    expect(ledger.file).toBe(join(home, 'ledger', 'project-1.jsonl'));
    const stamped = { ...claim(expect.any(String)), v: 1, at: AT };
    expect(linesOf(ledger.file)).toEqual([stamped, stamped]);
    expect(readdirSync(home, { recursive: true }).filter((name) => !isPrivate(join(home, name)))).toEqual([]);
    expect(ledger.logFolder()).toBe(join(home, 'logs'));
  });

  test('with nothing to record, is empty and makes no file', async () => {
    stopTheClock();
    const { ledger, add, world } = project();
    expect(await ledger.read()).toMatchObject({ now: Date.parse(AT), damaged: [], checked: 0 });
    await add();
    expect(readdirSync(dirname(ledger.file))).toEqual([]);
    expect(readdirSync(world.cwd)).toEqual([]);
  });

  test('counts an event that is delivered twice once', async () => {
    const { ledger, add } = project();
    expect(await add(check('a'), check('a'))).toMatchObject([{ class: 'FAIL' }, {}]);
    expect(await add(check('a'))).toEqual([{}]);
    expect(idsIn(ledger.file)).toEqual(['a']);
  });

  test('writes none of a change that fails, and lets the next one in', async () => {
    const { ledger, add } = project();
    const failing = ledger.update((change) => {
      change.add(claim('a'));
      throw new Error('halfway');
    });
    await expect(failing).rejects.toThrow('halfway');
    expect(readdirSync(dirname(ledger.file))).toEqual([]);
    await add(claim('b'));
    expect(await seen(ledger)).toEqual(['b']);
  });

  test('reports damaged lines by number, counts all others, and takes a blank line for nothing', async () => {
    const { ledger, add } = seeded(`${lines(claim('a'))}{"v":\n \r\n${lines(claim('new', { v: 2 }), claim('b'))}`);
    expect((await ledger.read()).damaged).toEqual([2, 4]);
    await add(claim('c'), claim('d'));
    appendFileSync(ledger.file, 'noise\n');
    expect(await seen(ledger)).toEqual(['a', 'b', 'c', 'd']);
    expect(await ledger.read()).toMatchObject({ damaged: [2, 4, 8], checked: readFileSync(ledger.file).length });
  });

  test('does not let a torn last line swallow the next', async () => {
    const { ledger, add } = seeded(`${lines(claim('a'))}{"v":1,"id":"to`);
    await add(claim('b'));
    expect(readFileSync(ledger.file, 'utf8').split('\n')[2]).toContain('"id":"b"');
    appendFileSync(ledger.file, 'noise\n');
    expect((await ledger.read()).damaged).toEqual([2, 4]);
  });

  test('lists a thousand damaged lines at most', async () => {
    const { ledger } = seeded(`${'1\n'.repeat(1002)}${lines(claim('a'))}`);
    const { damaged, state } = await ledger.read();
    expect([damaged.length, damaged.at(-1), state.repo.seen]).toEqual([1000, 1000, ['a']]);
  });

  test.each([
    ['a short replay holds the lock throughout', 1 << 20, false],
    ['a long replay lets go of the lock', (1 << 20) + 1, true],
  ])('%s', async (_, size, letsGo) => {
    const start = lines(claim('a'));
    const { ledger, add } = seeded(`${start.padEnd(size - 5)}\ntorn`);
    const [{ readSync }, locked] = [fs, []];
    replace(fs, 'readSync', (...args) => {
      locked.push(existsSync(`${ledger.file}.lock`));
      return readSync(...args);
    });
    await add(claim('b'));
    expect([locked.includes(false), locked.at(-1)]).toEqual([letsGo, true]);
    expect(await ledger.read()).toMatchObject({ damaged: [3], state: { repo: { seen: ['a', 'b'] } } });
  });
});

describe('the lock', () => {
  test('makes a writer wait for the one before, but not a reader', async () => {
    stopTheClock();
    const { ledger, add } = project();
    await add(claim('a'));
    const release = await lock(ledger.file);
    const done = vi.fn();
    add(claim('b')).then(done);
    ledger.read().then(({ state }) => done(state.repo.seen));
    await vi.advanceTimersByTimeAsync(50);
    expect(done.mock.calls).toEqual([[['a']]]);
    release();
    await vi.advanceTimersByTimeAsync(25);
    expect(idsIn(ledger.file)).toEqual(['a', 'b']);
  });

  test('of a killed process is taken over within seconds', async () => {
    stopTheClock();
    const { ledger, add } = seeded('');
    mkdirSync(`${ledger.file}.lock`);
    utimesSync(`${ledger.file}.lock`, new Date(), new Date(Date.now() - 3000));
    add(claim('a'));
    await vi.advanceTimersByTimeAsync(0);
    expect(idsIn(ledger.file)).toEqual(['a']);
  });

  test('of a killed process is taken over once it has stood still, even after the clock went back', async () => {
    stopTheClock();
    const { ledger } = seeded('');
    mkdirSync(`${ledger.file}.lock`);
    utimesSync(`${ledger.file}.lock`, new Date(), new Date(Date.now() + 3_600_000));
    let seconds = 100;
    replace(process, 'uptime', () => seconds);
    const taken = vi.fn((release) => release());
    lock(ledger.file).then(taken);
    seconds += 2.5;
    await vi.advanceTimersByTimeAsync(50);
    expect(taken).not.toHaveBeenCalled();
    seconds += 0.1;
    await vi.advanceTimersByTimeAsync(50);
    expect(taken).toHaveBeenCalled();
  });

  test('that is never released is given up after 20 seconds, naming what to remove', async () => {
    stopTheClock();
    const { ledger } = seeded('');
    const release = await lock(ledger.file);
    let seconds = 100;
    replace(process, 'uptime', () => seconds);
    // A live holder keeps touching its lock.
    const { statSync } = fs;
    replace(fs, 'statSync', (path) => Object.assign(statSync(path), { ctimeMs: seconds }));
    const refused = vi.fn();
    lock(ledger.file).catch(refused);
    seconds += 19;
    await vi.advanceTimersByTimeAsync(25);
    expect(refused).not.toHaveBeenCalled();
    seconds += 1;
    await vi.advanceTimersByTimeAsync(25);
    expect(refused.mock.lastCall[0]).toMatchObject({
      name: 'Refusal',
      message: `${ledger.file} has been locked for 20 seconds. If no Rungs process is running, remove ${ledger.file}.lock.`,
    });
    release();
  });

  test('is tried again while its folder is missing, but not after any other error', async () => {
    const { world } = project(undefined, { file: '' });
    await expect(lock(join(world.cwd, 'file', 'ledger'))).rejects.toMatchObject({ code: 'ENOTDIR' });
    const waiting = lock(join(world.cwd, 'later', 'ledger'));
    mkdirSync(join(world.cwd, 'later'));
    const release = await waiting;
    expect(readdirSync(join(world.cwd, 'later'))).toEqual(['ledger.lock']);
    release();
  });
});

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
    const rungIn = async (it) => (await it.read()).state.tasks.get('main').ladder.rung;
    expect([await rungIn(ledger), await rungIn(openLedger(home, place, PATIENT))]).toEqual([1, 0]);
  });
});

describe('with many tasks', () => {
  const keys = (prefix, count) => Array.from({ length: count }, (_, at) => `${prefix}${at}`);
  const claims = (tasks) => tasks.map((task) => claim(undefined, { task, named: true }));
  const archives = (home) => readdirSync(join(home, 'cache')).filter((name) => name.includes('.tasks-'));
  const counts = async (ledger) =>
    [...(await ledger.read()).state.tasks.values()].map(({ key, claimCount }) => `${key}: ${claimCount}`).sort();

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
    expect([...odd, 't1', 'u'].map((key) => tasks.get(key)?.claimCount)).toEqual([2, 2, 2, 1, undefined]);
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
    expect(before.state.tasks.get('a0').claimCount).toBe(1);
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

describe('in a sandbox', () => {
  test.each(['EROFS', 'ENOENT'])('(%s) receipts count at once, and wait in a self-ignoring inbox', async (code) => {
    const { ledger, add, world } = seeded(lines(claim('a')));
    const folder = join(world.cwd, '.rungs', 'inbox');
    const leave = sandbox(code);
    await add(claim('b'));
    await add(claim('c'), claim('b'));
    expect(await seen(ledger)).toEqual(['a', 'b', 'c']);
    expect([idsIn(ledger.file), idsIn(join(folder, 'project-1.jsonl'))]).toEqual([['a'], ['b', 'c']]);
    expect(readFileSync(join(folder, '.gitignore'), 'utf8')).toBe('*\n');

    leave();
    expect(await seen(ledger)).toEqual(['a', 'b', 'c']);
    expect([idsIn(ledger.file), readdirSync(folder)]).toEqual([['a', 'b', 'c'], ['.gitignore']]);
  });

  test('a change locks the inbox, and nothing in the home folder', async () => {
    const { ledger, place } = project();
    sandbox();
    const locks = await ledger.update(() => [inboxFile(place), ledger.file].map((it) => existsSync(`${it}.lock`)));
    expect(locks).toEqual([true, false]);
  });

  test('reading writes nothing, and reports damage', async () => {
    const { ledger, world } = seeded(`${lines(claim('a'))}torn`);
    sandbox();
    expect(await ledger.read()).toMatchObject({ damaged: [2], checked: lines(claim('a')).length });
    expect(readdirSync(world.cwd)).toEqual([]);
  });

  test('logs go to the inbox, whose .gitignore is mended if need be and otherwise left alone', () => {
    const { ledger, world } = project(undefined, { '.rungs/inbox/.gitignore': 'logs\n' });
    const ignore = join(world.cwd, '.rungs/inbox/.gitignore');
    sandbox();
    expect(ledger.logFolder()).toBe(join(world.cwd, '.rungs/inbox/logs'));
    expect(readFileSync(ignore, 'utf8')).toBe('*\n');
    utimesSync(ignore, 1, 1);
    ledger.logFolder();
    expect(fs.statSync(ignore).mtimeMs).toBe(1000);
  });

  test('what takes a person is refused', async () => {
    const { add, home } = project();
    sandbox();
    await expect(add({ kind: 'reset', task: 'main' })).rejects.toMatchObject({
      name: 'Refusal',
      message: `${home} is read-only here. Run this in a terminal of your own.`,
    });
  });

  test('with no room for an inbox, the refusal names both places', async () => {
    const { add, home, world } = project(undefined, { '.rungs': 'a file' });
    sandbox();
    await expect(add(claim('a'))).rejects.toMatchObject({
      name: 'Refusal',
      message: expect.stringContaining(`Neither ${home} nor ${world.cwd}/.rungs/inbox can be written`),
      cause: { code: 'ENOTDIR' },
    });
  });

  test('a failing disk is not mistaken for one', async () => {
    const { add } = project();
    sandbox('EIO');
    await expect(add(claim('a'))).rejects.toThrow('EIO');
  });
});

describe('an inbox', () => {
  test('is collected once, and never yields a grant or a reset', async () => {
    const { ledger, add, world, place } = project();
    await add(claim('a'));
    const grant = { id: 'grant', kind: 'grant', task: 'main', limits: [], via: 'terminal' };
    const reset = { id: 'reset', kind: 'reset', task: 'main' };
    world.write({ [inboxFile(place)]: `${lines(claim('a'), grant, reset)}noise\n\n${lines(claim('b'), claim('b'))}` });
    await ledger.read();
    expect(idsIn(ledger.file)).toEqual(['a', 'b']);
    await add(reset);
    expect(idsIn(ledger.file)).toEqual(['a', 'b', 'reset']);
  });

  test('can point only at its own logs', async () => {
    const { ledger, world, place } = project();
    world.write({ [inboxFile(place)]: lines(check('a', { log: '/elsewhere/notes.txt' }), check('b', { log: '' })) });
    await ledger.read();
    expect(linesOf(ledger.file).map(({ log }) => log)).toEqual([join(world.cwd, '.rungs/inbox/logs/notes.txt'), '']);
  });

  test('that is begun during a change is kept for the next', async () => {
    const { ledger, world, place } = project();
    await ledger.update(() => world.write({ [inboxFile(place)]: lines(claim('a')) }));
    expect(await seen(ledger)).toEqual(['a']);
  });

  test('that is removed while it is collected fails nothing', async () => {
    const { ledger, world, place } = project();
    world.write({ [inboxFile(place)]: lines(claim('a')) });
    await ledger.update(() => rmSync(inboxFile(place)));
    expect(idsIn(ledger.file)).toEqual(['a']);
  });
});
