import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { HOUR } from '../base/time.ts';
import { FILTER_NAME, refreshFilter } from './filter.ts';
import type { Table } from './schema.ts';

const MAX_AGE = 30 * 24 * HOUR;

/** The shell commands that concern Rungs, besides its own. */
export const watchedCommands = (table: Table): string[] => [
  ...Object.values(table.checks).flatMap(({ commands }) => commands),
  ...table.guard.require,
  ...Object.values(table.models).flatMap(({ programs }) => programs),
];

/** Brings the hook script's filter up to date with a table, and drops what old builds and worktrees left in the cache. */
export function keepUp(home: string, table: Table): void {
  try {
    refreshFilter(home, watchedCommands(table));
    for (const name of readdirSync(join(home, 'cache')).filter((name) => name !== FILTER_NAME)) {
      const path = join(home, 'cache', name);
      if (Date.now() - statSync(path).mtimeMs > MAX_AGE) rmSync(path);
    }
  } catch {
    // In a sandbox the home folder is read-only, and then the next hook comes this way too.
  }
}
