import { existsSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openLog, readLog, saveLog } from '../../ledger/logs.ts';
import { makeWorld } from '../support/world.ts';

const table = { logs: { max_mb: 0.01, max_total_mb: 1, max_days: 14 } };
const newFolder = () => join(makeWorld({ git: false }).home, 'logs');
const age = (path: string, days: number) => utimesSync(path, 0, Date.now() / 1000 - days * 86_400);

test('a log is private, and on disk before it is closed', () => {
  const folder = newFolder();
  const log = openLog(folder, 'run', table);
  for (const byte of Buffer.from('né')) log.write(Buffer.of(byte));
  expect(readFileSync(log.path, 'utf8')).toBe('né');
  expect([folder, log.path].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  expect(log.close()).toBe('né');
});

test.each([100, 7777, 1e6])(
  'written %i bytes at a time, a long log keeps its start and end, and counts the rest',
  (step) => {
    const whole = Buffer.from(Array.from({ length: 20_000 }, (_, at) => `línea ${at}\n`).join(''));
    const log = openLog(newFolder(), 'run', table);
    for (let at = 0; at < whole.length; at += step) {
      log.write(whole.subarray(at, at + step));
      expect(statSync(log.path).size).toBeLessThanOrEqual(0.01 * 2 ** 20);
    }
    const [head = '', cut, tail = '', ...more] = log.close().split(/\n\[rungs: (\d+) bytes cut\]\n/);
    expect(more).toEqual([]);
    expect(head).toMatch(/^línea 0\n.*\n$/s);
    expect(tail).toMatch(/^línea .*19999\n$/s);
    expect(whole.subarray(Buffer.byteLength(head) + Number(cut)).toString()).toBe(tail);
  },
);

test('reads the end of a log in whole characters', () => {
  const folder = newFolder();
  const path = saveLog(folder, 'said', 'start 😀日本', table);
  expect([0, 3, 4, 99].map((most) => readLog(path, most))).toEqual(['', '日本', '😀日本', 'start 😀日本']);
  expect(readLog(saveLog(folder, 'said', '', table), 9)).toBe('');
  expect(readLog(join(folder, 'gone.log'), 9)).toBeUndefined();
});

test('old logs go, though not on every opening', () => {
  const folder = newFolder();
  const [old, recent] = [15, 13].map((days) => {
    const path = saveLog(folder, `${days}`, 'text', table);
    age(path, days);
    return path;
  }) as [string, string];
  expect(existsSync(old)).toBe(true);
  age(join(folder, '.pruned'), 1);
  saveLog(folder, 'new', '', table);
  expect([old, recent].map(existsSync)).toEqual([false, true]);
});

test('past the total size the oldest go', () => {
  const folder = newFolder();
  const paths = [4, 3, 2, 1].map((days) => {
    const path = saveLog(folder, `${days}`, 'x'.repeat(400_000), { logs: { ...table.logs, max_mb: 1 } });
    age(path, days);
    return path;
  });
  saveLog(folder, 'new', '', table);
  expect(paths.map(existsSync)).toEqual([false, false, true, true]);
});
