// Checks that load a package's build output test old code, unless it is built again.
import { existsSync } from 'node:fs';
import { join, relative } from 'pathe';
import { readText } from '../../base/files.ts';
import { fields, parseJson } from '../../base/json.ts';
import { quote } from '../../base/shell-words.ts';
import { scripts } from '../../checks/scripts.ts';
import type { Context } from '../../ledger/context.ts';
import type { Change } from '../change/change.ts';
import type { Git } from '../change/git.ts';

/** The shell line that runs a package's `build` script, if it has one. `folder` is from the worktree's top. */
export function buildIn({ place: { worktree }, table }: Context, folder: string): string[] {
  const command = Object.entries(table.solve.builds).find(([file]) =>
    [folder, '.'].some((it) => existsSync(join(worktree, it, file))),
  )?.[1];
  if (!command || !scripts(join(worktree, folder))?.scripts.build) return [];
  return [folder === '.' ? command : `cd ${quote(folder)} && ${command}`];
}

/** The builds of the changed packages of a monorepo, where their siblings load them through ignored output. */
export function staleBuilds(context: Context, git: Git, { files }: Change): string[] {
  const { worktree } = context.place;
  const folders = files.map(({ name }) => relative(worktree, scripts(join(worktree, name))?.folder ?? worktree));
  return [...new Set(folders)].flatMap((folder) => {
    if (!folder || folder.startsWith('..')) return [];
    const { main, module, exports } = fields(parseJson(readText(join(worktree, folder, 'package.json'))?.trim() ?? ''));
    const entries = (JSON.stringify([main, module, exports]).match(/[\w./-]+\.[cm]?js\b/g) ?? [])
      .map((entry) => join(folder, entry))
      .filter((entry) => existsSync(join(worktree, entry)));
    return entries.length > 0 && git.ask('check-ignore', '--no-index', '--', ...entries)
      ? buildIn(context, folder)
      : [];
  });
}
