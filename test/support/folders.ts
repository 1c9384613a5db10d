// A ledger on throwaway folders, opened in the test's own process.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { onTestFinished, vi } from 'vitest';
import { openLedger } from '../../ledger/ledger.ts';
import { shippedTable } from './table.ts';
import { makeWorld } from './world.ts';

export function project(table = shippedTable(), files = {}) {
  const world = makeWorld({ git: false, files });
  const { cwd, env, rungsHome: home } = world;
  const place = { repo: 'project-1', worktree: cwd, branch: 'main', cwd };
  const ledger = openLedger({ home, env, place, table });
  const add = (...drafts) => ledger.update((change) => drafts.map(change.add));
  return { world, env, home, place, table, ledger, add, rungs: 'rungs', errors: [] };
}

export const failure = (code) => Object.assign(new Error(code), { code });

/** Until the test ends, or the function that this returns is called. Named imports of a built-in see it too. */
export function replace(object, name, replacement) {
  const spy = vi.spyOn(object, name).mockImplementation(replacement);
  syncBuiltinESMExports();
  const restore = () => {
    spy.mockRestore();
    syncBuiltinESMExports();
  };
  onTestFinished(restore);
  return restore;
}

/** Root can write anywhere, so a folder's mode would not do. */
export const sandbox = (code = 'EROFS') =>
  replace(fs, 'accessSync', () => {
    throw failure(code);
  });

export function stopTheClock() {
  vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] });
  vi.setSystemTime(Date.UTC(2027, 0, 1));
  onTestFinished(() => void vi.useRealTimers());
}

export const linesOf = (file) =>
  fs
    .readFileSync(file, 'utf8')
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

export const isPrivate = (path) => (fs.statSync(path).mode & 0o077) === 0;
