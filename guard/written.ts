// Which files a run may write without having changed its own input: its reports, and new snapshots.
import { relative, resolve } from 'pathe';
import { scripts } from '../checks/scripts.ts';
import { commandOf, commandsIn } from '../checks/shell/commands.ts';
import type { Context } from '../ledger/context.ts';
import { nameOf, split } from './tree/entries.ts';
import type { Tree } from './tree/fingerprint.ts';
import { readable } from './tree/git.ts';

interface Run {
  argv: string[];
  output: string;
  before: Tree;
  after: Tree;
}

/** A flag that takes no value may stand before the very file that runs. */
const SOURCE = /\.([cm]?[jt]sx?|py|rb|go|rs|php|java|kt|exs?|lua|pl|sh|bats)$/;
/** Other flags name folders of source, as `--cov=src` does. */
const OUTPUT_FLAG = /out|report|result|artifact/i;
const SNAPSHOT_ADDED = /snapshots?\b.{0,40}\b(written|generated)/i;
const SNAPSHOT_REPLACED = /snapshots?\b.{0,40}\b(updated|removed|deleted)/i;

export function writtenBy(context: Context, { argv, output, before, after }: Run): (name: string) => boolean {
  const untracked = new Set([...before.listing.untracked, ...after.listing.untracked].map(readable));
  const existed = new Set(split(before.listing.files).map((entry) => readable(nameOf(entry))));
  const snapshots = new RegExp(context.table.guard.snapshots, 's');
  const onlyAdded = SNAPSHOT_ADDED.test(output) && !SNAPSHOT_REPLACED.test(output);
  const values = flagValues(context, argv);
  const holdsNoSource = (folder: string) =>
    [...existed].every((name) => untracked.has(name) || !name.startsWith(`${folder}/`));
  const folders = values.filter(({ flag, path }) => OUTPUT_FLAG.test(flag) && holdsNoSource(path));

  return (name) => {
    if (snapshots.test(name) && (!existed.has(name) || onlyAdded)) return true;
    if (!untracked.has(name)) return false;
    return (
      values.some(({ path, joined }) => path === name && (joined || !SOURCE.test(name))) ||
      folders.some(({ path }) => name.startsWith(`${path}/`))
    );
  };
}

/** Each value as a path from the worktree's top. `xml:out.xml` and `output=out.xml` also stand for `out.xml`. */
function flagValues(context: Context, argv: string[]) {
  return linesOf(context, argv).flatMap(({ folder, words }) =>
    words.flatMap((word, at) => {
      const [, flag, own] = /^(-[^=]+)(?:=(.*))?$/s.exec(word) ?? [];
      const value = own ?? words[at + 1];
      if (!flag || !value) return [];
      return [value, ...value.split(/[:=,;]/)].map((part) => ({
        flag,
        joined: own !== undefined,
        path: relative(context.place.worktree, resolve(folder, part)),
      }));
    }),
  );
}

/** The command, what it wraps, and the package scripts that it names. */
function linesOf({ table, place }: Context, argv: string[]) {
  const lines = [{ folder: place.cwd, words: argv }];
  const add = (from: string, commands: ReturnType<typeof commandOf>) =>
    lines.push(
      ...commands.map((it) => ({ folder: resolve(from, it.folder ?? '.'), words: it.words.map(({ text }) => text) })),
    );
  add(place.cwd, commandOf(argv, table));
  const opened = new Set<string>();
  for (const { folder, words } of lines) {
    const nearest = scripts(folder);
    for (const [name, line] of Object.entries(nearest?.scripts ?? {})) {
      if (!nearest || !words.includes(name) || opened.has(line)) continue;
      opened.add(line);
      add(nearest.folder, commandsIn(line, table));
    }
  }
  return lines;
}
