// What a run may load that is in no tree: ignored build output, a virtual environment, and files outside the worktree.
// No file is read. It makes a run new, and does nothing else.
import { existsSync, readdirSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'pathe';
import { hash } from '../base/hash.ts';
import type { Result } from '../ladder/state.ts';
import type { Context } from '../ledger/context.ts';
import { findProgram } from './process/run.ts';
import type { Tree } from './tree/fingerprint.ts';
import { readable } from './tree/git.ts';
import { stampOf } from './tree/hash.ts';

/** So many files, nearest the top first, are noted after every run. The rest are looked at only to spare a run. */
const NOTED_FILES = 500;
/** If looking takes longer than this, the command runs. */
const MAX_LOOK_MS = 3000;

export function builtFiles(context: Context, argv: string[], tree: Tree) {
  const roots = rootsOf(context, argv, tree);
  const { guard } = context.table;
  const litter = new RegExp(`${guard.litter}|${guard.ignore}`, 's');
  const inside = `${resolve(context.place.worktree)}/`;
  const isLeftOut = (path: string) =>
    path === resolve(context.home) || litter.test(path.startsWith(inside) ? path.slice(inside.length) : basename(path));

  function look(earlier?: Pick<Result, 'at'>): string | undefined {
    const [since, deadline] = [Date.parse(earlier?.at ?? ''), performance.now() + MAX_LOOK_MS];
    const kept = roots.filter((root) => !isLeftOut(root));
    const noted: string[] = [];
    for (const [path, stats] of walk(kept, isLeftOut)) {
      if (noted.length < NOTED_FILES) noted.push(`${path} ${stampOf(stats)}`);
      else if (!earlier) break;
      // Adding or removing a file gives its folder a new change time.
      else if (stats.ctimeMs >= since || performance.now() > deadline) return undefined;
    }
    return hash(kept, noted);
  }
  return {
    id: () => look(),
    areAsAfter: (earlier: Result) => earlier.built !== undefined && look(earlier) === earlier.built,
  };
}

function rootsOf({ table, place, env }: Context, argv: string[], tree: Tree): string[] {
  const scratch = new RegExp(table.guard.scratch, 's');
  const ignored = tree.listing.ignored
    .map(readable)
    .filter((name) => !scratch.test(name) || argv.some((word) => word.includes(basename(name))))
    .map((name) => join(place.worktree, name));
  const outside = argv
    .slice(1)
    .map((word) => resolve(place.cwd, word.replace(/^-[^=]*=/, '')))
    .filter((path) => relative(place.worktree, path).startsWith('../') && attempt(() => statSync(path).isFile()));
  const own = dirname(dirname(findProgram(argv[0] ?? '', place.cwd, env) ?? '/'));
  const environments = [env.VIRTUAL_ENV, env.CONDA_PREFIX, existsSync(join(own, 'pyvenv.cfg')) ? own : undefined];
  const installed = environments.flatMap((prefix) => (prefix ? packagesIn(resolve(place.cwd, prefix)) : []));
  return [...new Set([...ignored, ...outside, ...installed])].sort();
}

/** Not the whole folder: conda's first environment holds all the others, and its downloads. */
const packagesIn = (prefix: string): string[] =>
  [
    'conda-meta',
    'Lib/site-packages',
    ...namesIn(join(prefix, 'lib')).flatMap((name) => (/^(python|pypy)/.test(name) ? `lib/${name}/site-packages` : [])),
  ].map((folder) => join(prefix, folder));

/** Links are followed, since build tools and worktrees often link to output that lies elsewhere. */
function* walk(roots: string[], isLeftOut: (path: string) => boolean): Generator<[string, Stats]> {
  const seen = new Set<string>();
  const queue = [{ folder: '', names: () => roots }];
  for (const { folder, names } of queue) {
    for (const name of names()) {
      const path = folder + name;
      const stats = isLeftOut(path) ? undefined : attempt(() => statSync(path));
      if (!stats) continue;
      yield [path, stats];
      const id = `${stats.dev}:${stats.ino}`;
      if (!stats.isDirectory() || seen.has(id)) continue;
      seen.add(id);
      queue.push({ folder: `${path}/`, names: () => namesIn(path) });
    }
  }
}

const namesIn = (folder: string): string[] => attempt(() => readdirSync(folder).sort()) ?? [];

/** What cannot be reached from here cannot be reached by the command either. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
