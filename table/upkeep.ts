import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../base/files.ts';
import { discard } from '../base/sealed.ts';
import { HOUR } from '../base/time.ts';
import { FILTER_NAMES, refreshFilter, refreshLearned, refreshSigns } from './filter.ts';
import { familyOf, modelOn } from './models.ts';
import { CLIENTS, ROLES } from './names.ts';
import type { Table } from './schema.ts';

const MAX_AGE = 30 * 24 * HOUR;

function spelledOut(pattern: string): string[] {
  const [choices] = /\S+\|\S+/.exec(pattern) ?? [];
  return choices ? choices.split('|').flatMap((word) => spelledOut(pattern.replace(choices, () => word))) : [pattern];
}

/** The shell commands that concern Rungs, besides its own. */
export const watchedCommands = (table: Table): string[] => [
  ...Object.values(table.checks).flatMap(({ commands }) => commands.flatMap(spelledOut)),
  ...table.guard.require,
  ...Object.values(table.models).flatMap(({ programs }) => programs),
];

/** Brings what the hook script reads up to date with a table, and drops what old builds and worktrees left in the cache. */
export function keepUp(home: string, table: Table): void {
  keepFilter(home, table);
  ifWritable(() => {
    const [file, words] = [join(home, 'needs-grant'), `${grantOnly(table).join('|')}\n`];
    if (readText(file) !== words) writeFileSync(file, words, { mode: 0o600 });
    for (const name of readdirSync(join(home, 'cache')).filter((name) => !FILTER_NAMES.includes(name))) {
      const path = join(home, 'cache', name);
      if (Date.now() - statSync(path).mtimeMs > MAX_AGE) discard(path);
    }
  });
}

export const keepFilter = (home: string, table: Table): void =>
  ifWritable(() => {
    refreshFilter(home, watchedCommands(table));
    refreshSigns(home, table);
    refreshLearned(home, []);
  });

/** From now on these commands reach Rungs whatever they print. */
export const watch = (home: string, commands: string[]): void => ifWritable(() => refreshLearned(home, commands));

/**
 * A limit can stop an agent only at a call that reaches Rungs, so with one, every shell command in this client's process
 * does. The file's time lets the script see that a table has changed since.
 */
export const markLimited = (home: string, pid: number, isLimited: boolean): void =>
  ifWritable(() => writeFileSync(join(home, 'cache', `limited-${pid}`), isLimited ? 'yes' : '', { mode: 0o600 }));

function ifWritable(write: () => void): void {
  try {
    write();
  } catch {
    // In a sandbox the home folder is read-only, and then the next hook comes this way too.
  }
}

/** The words that name a model which runs only with a grant. The script looks for them when Rungs itself cannot run. */
function grantOnly(table: Table): string[] {
  return CLIENTS.flatMap((client) => {
    const modelsOn = (at: number) => ROLES.flatMap((role) => modelOn(table, client, role, at).model ?? []);
    const familyIn = (model: string) => familyOf(table, client, model);
    const free = table.rungs.flatMap(({ needs_grant }, at) => (needs_grant ? [] : modelsOn(at).map(familyIn)));
    const others = table.rungs.flatMap((_, at) => modelsOn(at)).filter((model) => !free.includes(familyIn(model)));
    return [...new Set(others.flatMap((model) => [model, familyIn(model)]))];
  }).map((word) => word.replace(/[^\w-]/g, '.'));
}
