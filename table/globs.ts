// Globs become the source of one regular expression, so that no hook loads a glob library.
import picomatch from 'picomatch/posix';
import * as z from 'zod/mini';
import { list, text } from './lenient.ts';

const sourceOf = (all: string[]) => all.map((glob) => picomatch.makeRe(glob, { dot: true }).source).join('|') || '(?!)';

export const globs = () =>
  z.pipe(
    list(text()),
    z.transform((all) => sourceOf(all.map(widen))),
  );

/** Git-ignored folders can be huge, so `folders` matches only those that a glob names: `.env*` names none. */
export const inputGlobs = () =>
  z.pipe(
    list(text()),
    z.transform((all) => ({ files: sourceOf(all.map(widen)), folders: sourceOf(all.flatMap(foldersOf)) })),
  );

function foldersOf(glob: string): string[] {
  if (glob.includes('*') && !glob.includes('/')) return [];
  const { parts = [] } = picomatch.scan(glob.replace(/^\.?\//, ''), { parts: true });
  const above = parts.slice(1).map((_, at) => parts.slice(0, at + 1).join('/'));
  return [widen(glob), ...above.filter((folder) => folder && folder !== '**')];
}

/** As in .gitignore: a bare name matches at any depth, and a folder matches what is in it. */
function widen(glob: string): string {
  const path = glob.replace(/\/$/, '');
  const anchored = path.includes('/') ? path.replace(/^\.?\//, '') : `**/${path}`;
  return anchored.endsWith('**') ? anchored : `${anchored}{,/**}`;
}
