import fs, { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { lock } from '../../ledger/lines.ts';
import { AT, check, claim, idsIn, lines, seeded, seen } from '../support/drafts.ts';
import { isPrivate, linesOf, project, replace, stopTheClock } from '../support/folders.ts';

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
