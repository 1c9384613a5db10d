// Looks through one program whose job is to run another.

import { HOLE } from '../../base/shell-words.ts';
import type { ShellTable, Wrapper } from '../../table/shell-schema.ts';
import { type Arguments, argumentsOf, entriesFor } from './arguments.ts';
import { filterOf } from './selection.ts';
import { assigned, both, cleared, type Env, FULL, isAssignment, moved, NONE, type Trust, ZERO_ONLY } from './state.ts';
import type { Workspace } from './walk.ts';
import { literal, type Word } from './words.ts';

/** The conditions under which something runs. */
export interface Setting {
  /** What the line assigns for it: undefined for an unknown value, '' for a variable that the line unsets. */
  env: Env;
  /** Absolute, or relative to where the line starts. Undefined if unknown. */
  folder: string | undefined;
  /** The wrappers passed through, outermost first: `timeout`, `npx`, `rungs guard`. */
  wrappers: string[];
  trust: Trust;
  workspace?: Workspace;
}

export type Wrapped = Setting & ({ kind: 'command'; words: Word[] } | { kind: 'line'; line: string });

const EXITS = { same: FULL, zero: ZERO_ONLY, other: NONE };

/** What the words run in turn. Empty if they are no wrapper, or one with nothing to run. */
export function unwrap(words: Word[], setting: Setting, stdin: string | undefined, table: ShellTable): Wrapped[] {
  // `yarn test` is a check, not yarn running a program called `test`.
  if (entriesFor(words, table.checks).some(([, runner]) => argumentsOf(words, runner))) return [];
  for (const [, wrapper] of entriesFor(words, table.wrappers)) {
    const read = argumentsOf(words, wrapper);
    if (!read) continue;
    if (read.inert) return [];
    const inner = within(setting, read, wrapper);
    const dashes = wrapper.runs === 'dashes' ? words.findIndex(({ text }) => text === '--') : -1;
    if (dashes >= 0) read.operands = words.slice(dashes + 1);
    return wrapper.runs === 'find' ? execsOf(words, inner) : wrapped(read, wrapper, inner, stdin);
  }
  return [];
}

function within(outer: Setting, { matched, flags }: Arguments, wrapper: Wrapper): Setting {
  let { folder, env } = outer;
  for (const { role, value } of flags) {
    if (role === 'folder') folder = moved(folder, value);
    if (role === 'unset' && value) env = { ...env, ...cleared([value]) };
  }
  const selectors = flags.filter(({ role }) => role === 'workspaces').map(filterOf);
  return {
    folder: selectors.length > 0 ? undefined : folder,
    workspace: selectors.length > 0 ? { from: folder, selectors } : outer.workspace,
    env,
    wrappers: [...outer.wrappers, matched.join(' ')],
    trust: both(outer.trust, EXITS[wrapper.exit]),
  };
}

function wrapped({ flags, operands }: Arguments, wrapper: Wrapper, setting: Setting, stdin?: string): Wrapped[] {
  const rest = operands.slice(wrapper.skip);
  const has = (name: string) => flags.some((flag) => flag.name === name);
  const asLine = (line?: string, trust = setting.trust): Wrapped[] =>
    line ? [{ ...setting, kind: 'line', line, trust }] : [];

  const given = flags.find(({ role }) => role === 'line')?.value;
  if (given) return asLine([given.text, ...rest.map(({ source }) => source)].join(' '));
  if (wrapper.runs === 'line') return asLine(rest.map(({ text }) => text).join(' '));
  if (wrapper.runs === 'shell') {
    const trust = both(setting.trust, has('-e') || has('-u') || has('-o') ? ZERO_ONLY : FULL);
    if (has('-c')) return asLine(rest[0]?.text, trust);
    if (has('-s') || (rest[0]?.text ?? '-') === '-') return asLine(stdin, trust);
  }

  const start = rest.findIndex((word) => !isAssignment(word));
  if (start < 0) return [];
  const env = { ...setting.env, ...assigned(rest.slice(0, start)) };
  let words = rest.slice(start);
  if (wrapper.runs === 'xargs') {
    const mark = has('-i') ? '{}' : flags.find(({ name }) => name === '-I')?.value?.text;
    words = mark ? filled(words, mark) : [...words, literal(HOLE)];
  }
  return [{ ...setting, kind: 'command', words, env }];
}

function execsOf(words: Word[], setting: Setting): Wrapped[] {
  const execs: Wrapped[] = [];
  for (let at = 0; at < words.length; at++) {
    const action = words[at]?.text ?? '';
    if (!/^-(exec|ok)(dir)?$/.test(action)) continue;
    const start = at + 1;
    while (at < words.length && !/^[;+]$/.test(words[at]?.text ?? '')) at++;
    const folder = action.endsWith('dir') ? undefined : setting.folder;
    execs.push({ ...setting, kind: 'command', words: filled(words.slice(start, at), '{}'), folder });
  }
  return execs;
}

const filled = (words: Word[], mark: string): Word[] =>
  words.map((word) =>
    word.text.includes(mark) ? { ...word, text: word.text.replaceAll(mark, HOLE), known: false } : word,
  );
