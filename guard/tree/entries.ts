// A list of files is one string, in the form that `git ls-files -z --stage -v` prints: "H MODE HASH 0\tNAME\0" for each.
// Most of it goes from git to the hash untouched: splitting 20,000 entries costs more than listing them.

export const entryFor = (name: string, mode: string, hash: string): string => `H ${mode} ${hash} 0\t${name}\0`;

export const split = (records: string): string[] => records.split('\0').slice(0, -1);

export const nameOf = (entry: string): string => entry.slice(entry.indexOf('\t') + 1);

export const without = (entries: string, isDropped: (name: string) => boolean): string =>
  entries.replace(/[^\t]*\t([^\0]*)\0/g, (entry, name) => (isDropped(name) ? '' : entry));

export const under = (folder: string, entries: string): string =>
  entries.replace(/\t([^\0]*)/g, (_, name) => `\t${folder}/${name}`);

/** Git does not look at assume-unchanged or skip-worktree files, and has no one hash for a conflict or a submodule. */
export const flaggedIn = (entries: string): string[] =>
  (`\0${entries}`.match(/\0(?!H 1[02])[^\0]+/g) ?? []).map(nameOf);

/** Puts what `read` returns in place of the entries for each name, if any. `entries` is sorted, and so is the result. */
export function rewrite(
  entries: string,
  names: Iterable<string>,
  read: (name: string, hash?: string) => string,
): string {
  const endOf = (start: number) => entries.indexOf('\0', start) + 1;
  const nameAt = (start: number) => entries.slice(entries.indexOf('\t', start) + 1, endOf(start) - 1);
  let result = '';
  let from = 0;
  for (const name of [...new Set(names)].sort()) {
    let low = from;
    for (let high = entries.length; low < high; ) {
      const middle = entries.lastIndexOf('\0', ((low + high) >>> 1) - 1) + 1;
      if (nameAt(middle) < name) low = endOf(middle);
      else high = middle;
    }
    result += entries.slice(from, low);
    for (from = low; from < entries.length && nameAt(from) === name; ) from = endOf(from);
    result += read(name, entries.slice(low, from).split(' ')[2]);
  }
  return result + entries.slice(from);
}

/** The folders above a name, outermost first, each with its closing slash. */
export const foldersOf = (name: string): string[] =>
  [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index + 1));
