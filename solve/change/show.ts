// A change as a reviewer is shown it: every file's name, then as much of each as fits, source before generated files.
import type { Table } from '../../table/schema.ts';
import { type Change, patchOf } from './change.ts';
import type { Difference } from './store.ts';

export interface Shown {
  /** A line for each file. */
  names: string[];
  /** Empty outside git. */
  diff: string;
}

export const verbOf = ({ before, after }: Difference): string => (before ? (after ? 'changed' : 'removed') : 'added');

export function show({ solve }: Table, change: Change): Shown {
  const [generated, unshown] = [new RegExp(solve.generated, 's'), new RegExp(solve.unshown, 's')];
  const sections = patchOf(change, '-M')
    .toString()
    .split(/^(?=diff --git )/m)
    .filter(Boolean)
    .map((text) => ({ text, name: /^diff --git .* "?b\/(.*?)"?$/m.exec(text)?.[1] ?? '' }))
    .filter(({ name }) => !unshown.test(name));
  const source = fitted(
    sections.filter(({ name }) => !generated.test(name)),
    solve.diff_chars,
  );
  const rest = fitted(
    sections.filter(({ name }) => generated.test(name)),
    Math.min(solve.diff_chars - source.length, solve.diff_chars / 10),
  );
  return {
    names: [
      ...change.files.map((file) => `${verbOf(file)}${unshown.test(file.name) ? ', and withheld' : ''}: ${file.name}`),
      ...change.edited.map((name) => `edited, but not tracked and so not shown: ${name}`),
      ...change.leftOut.map((name) => `written, but ignored and so no part of the change: ${name}`),
    ],
    diff: source + rest,
  };
}

/** The shortest files are shown whole, and the longest share what is left, so that none crowds another out. */
function fitted(sections: { name: string; text: string }[], room: number): string {
  let share = Infinity;
  const lengths = sections.map(({ text }) => text.length).sort((a, b) => a - b);
  for (let length = lengths[0]; length !== undefined && share === Infinity; length = lengths[0]) {
    if (length * lengths.length > room) share = Math.max(0, room / lengths.length);
    room -= lengths.shift() ?? 0;
  }
  return sections
    .map(({ name, text }) =>
      text.length <= share
        ? text
        : `${text.slice(0, text.lastIndexOf('\n', share) + 1)}[The rest of ${name} was cut. Read the file itself.]\n`,
    )
    .join('');
}
