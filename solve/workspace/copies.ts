// Gives a new worktree copies of what git does not hold: packages, settings and virtual environments.
// Nothing in it may lead back to the person's files, or a writer could change them, and the checks would test them.
import {
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { delimiter, dirname, join, relative, resolve, sep } from 'node:path';
import type { Env } from '../../base/home.ts';
import { literally } from '../../base/patterns.ts';
import type { Context } from '../../ledger/context.ts';
import { gitAt, indexOf, othersOf } from '../change/git.ts';

/** The files in which installers write absolute paths. */
const HOLDS_PATHS = /[\\/](\.?bin[\\/][^\\/]+|\.env[^\\/]*|__editable__[^\\/]*\.py|[^\\/]*\.(pth|egg-link))$/;
const SCRIPT_BYTES = 1 << 20;

const isWithin = (path: string, folder: string) => path === folder || path.startsWith(folder + sep);
const isVirtual = (folder: string) => existsSync(join(folder, 'pyvenv.cfg'));

/** Returns the environment, with its paths moved to the copies. */
export function furnish({ place, env, table }: Context, top: string, removeOnKill: (path: string) => void): Env {
  const checkout = place.worktree;
  const outside = join(dirname(top), '.outside');
  const mirrorOf = (path: string) => join(outside, path.replace(':', ''));
  const moves = new Map([[checkout, top]]);
  const active = env.VIRTUAL_ENV && isVirtual(env.VIRTUAL_ENV) ? resolve(env.VIRTUAL_ENV) : undefined;
  if (active && !isWithin(active, checkout)) moves.set(active, mirrorOf(active));
  const roots = new RegExp(`(?<![\\w.-])(${[...moves.keys()].map(literally).join('|')})(?![\\w.-])`, 'g');
  const moved = (text: string) => text.replace(roots, (root) => moves.get(root) ?? root);
  /** Each copy, by the real path of its original. */
  const originals = new Map<string, string>();
  const links: [from: string, to: string][] = [];

  function copy(from: string, to: string): void {
    const stats = statSync(from, { throwIfNoEntry: false });
    if (!stats || lstatSync(to, { throwIfNoEntry: false })) return;
    mkdirSync(dirname(to), { recursive: true });
    if (stats.isFile()) {
      copyFileSync(from, to, constants.COPYFILE_FICLONE);
      const text = HOLDS_PATHS.test(to) && stats.size < SCRIPT_BYTES ? readFileSync(to, 'utf8') : '';
      if (!text.includes('\0') && moved(text) !== text) writeFileSync(to, moved(text));
      else utimesSync(to, stats.atime, stats.mtime);
    } else if (stats.isDirectory()) {
      mkdirSync(to);
      for (const entry of readdirSync(from, { withFileTypes: true })) {
        if (entry.isSymbolicLink()) links.push([join(from, entry.name), join(to, entry.name)]);
        else copy(join(from, entry.name), join(to, entry.name));
      }
    }
  }

  /** Where a link that pointed at `target` must point now. */
  function retarget(target: string): string {
    const [real, copied] = [...originals].find(([real]) => isWithin(target, real)) ?? [];
    if (real && copied) return join(copied, relative(real, target));
    if (isWithin(target, checkout)) return moved(target);
    return mirrored(target);
  }

  /** What lies outside the checkout is copied too, if it is the person's own and no program. */
  function mirrored(target: string): string {
    if (!existsSync(target)) return target;
    const real = realpathSync(target);
    const stats = statSync(real);
    if (isWithin(real, checkout)) return moved(real);
    const isProgram = !stats.isDirectory() && (!stats.isFile() || stats.mode & 0o100);
    const isOthers = stats.uid !== (process.getuid?.() ?? stats.uid);
    if (isProgram || isOthers || [checkout, top].some((it) => isWithin(it, real)) || real === sep) return target;
    // A package finds what it depends on beside itself.
    const whole = /^.*[\\/]node_modules(?=[\\/])/.exec(real)?.[0] ?? real;
    originals.set(whole, mirrorOf(whole));
    copy(whole, mirrorOf(whole));
    return mirrorOf(real);
  }

  const wanted = new RegExp(table.solve.copy, 's');
  const names = othersOf(gitAt(checkout, env)).map(({ name }) => {
    const parts = name.replace(/\/$/, '').split('/');
    return parts
      .map((_, at) => parts.slice(0, at + 1).join('/'))
      .find((it) => wanted.test(it) || isVirtual(join(checkout, it)));
  });
  const copies = [...new Set(names)].flatMap((name) =>
    name ? [{ from: join(checkout, name), to: join(top, name) }] : [],
  );
  if (active) copies.push({ from: active, to: moved(active) });
  removeOnKill(outside);
  for (const { from, to } of copies.filter(({ to }) => !existsSync(to))) {
    removeOnKill(to);
    if (existsSync(from)) originals.set(realpathSync(from), to);
    copy(from, to);
  }

  for (const { name } of indexOf(gitAt(top, env)).filter(({ mode }) => mode === '120000')) {
    const path = join(top, name);
    const text = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : '.';
    if (isWithin(resolve(dirname(path), text), top)) continue;
    rmSync(path);
    symlinkSync(retarget(resolve(checkout, dirname(name), text)), path);
  }
  for (const [from, to] of links) {
    const target = retarget(resolve(realpathSync(dirname(from)), readlinkSync(from)));
    symlinkSync(isWithin(target, dirname(top)) ? relative(dirname(to), target) || '.' : target, to);
  }

  const movedList = (value = '') =>
    value
      .split(delimiter)
      .map((path) => (existsSync(moved(path)) ? moved(path) : path))
      .join(delimiter);
  // Rungs' own table and home stay the person's.
  const entries = Object.entries(env).map(([name, value]) => [
    name,
    name.startsWith('RUNGS_') ? value : value && movedList(value),
  ]);
  return Object.fromEntries(entries);
}
