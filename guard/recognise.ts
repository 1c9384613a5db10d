// Finds the test runs among commands, with the project's package scripts read from disk.
import { dirname, join, normalize } from 'pathe';
import { masked } from '../ladder/findings.ts';
import { isMap, parseJson } from '../ladder/text.ts';
import type { Context } from '../ledger/context.ts';
import { readText } from '../ledger/files.ts';
import { type CheckContext, checksIn, type FoundCheck } from '../shell/checks.ts';
import type { Command } from '../shell/commands.ts';

export const recognise = ({ table, place }: Context, commands: Command[]): FoundCheck[] =>
  checksIn(commands, { table, cwd: normalize(place.cwd), top: normalize(place.worktree), scripts }).map((found) => ({
    ...found,
    check: masked(found.check),
  }));

const scripts: CheckContext['scripts'] = (folder) => {
  const text = readText(join(folder, 'package.json'));
  if (text === undefined) return folder === dirname(folder) ? undefined : scripts(dirname(folder));
  const manifest = parseJson(text.trim());
  const all = Object.entries(isMap(manifest) && isMap(manifest.scripts) ? manifest.scripts : {});
  return {
    folder,
    scripts: Object.fromEntries(all.flatMap(([name, line]) => (typeof line === 'string' ? [[name, line]] : []))),
  };
};
