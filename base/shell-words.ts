/** One word of a POSIX shell line. */
export const quote = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

/** Stands for what an expansion will put there. It survives a second parse, as in `sh -c "run '$X'"`. */
export const HOLE = '\uFFFC';

/** The name of a program or package, which `$HOME/bin/claude` has although its path is unknown. */
export function programOf(path: string): string | undefined {
  const name = /^@[^/]+\/[^/]+$/.test(path) ? path : (path.split(/[/\\]/).at(-1) ?? '');
  const bare = name.replace(/(?<=.)@.*/s, '').replace(/\.(exe|cmd|bat)$/i, '');
  return bare === '' || bare.includes(HOLE) ? undefined : bare;
}
