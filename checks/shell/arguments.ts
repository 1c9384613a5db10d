// Reads a command's words by the table's description of its program.

import { matchesWildcard as fits } from '../../base/patterns.ts';
import { programOf } from '../../base/shell-words.ts';
import type { Runner, Wrapper } from '../../table/shell-schema.ts';
import { tailOf, type Word } from './words.ts';

type Syntax = Runner | Wrapper;

/** The list in the table that names a flag. */
const ROLES = ['inert', 'folder', 'workspaces', 'filters', 'line', 'unset', 'values'] as const;
type Role = (typeof ROLES)[number];

export interface Flag {
  /** The first of its spellings. */
  name: string;
  role?: Role;
  value?: Word;
}

export interface Arguments {
  /** The words of the pattern that matched, as the line has them. */
  matched: string[];
  flags: Flag[];
  operands: Word[];
  /** Help, a listing, watch mode: nothing runs to an end. */
  inert: boolean;
}

/** Reads the words by the first of `syntax.commands` that they match. Flags may stand between a pattern's words. */
export function argumentsOf(words: Word[], syntax: Syntax): Arguments | undefined {
  const program = programOf(words[0]?.text ?? '');
  if (program === undefined) return undefined;
  for (const pending of patternsFor(program, syntax)) {
    const read = readArguments(words.slice(1), syntax, pending);
    if (read) return { ...read, matched: [program, ...read.matched] };
  }
  return undefined;
}

/** What must follow the program, for each pattern that begins with it. */
const patternsFor = (program: string, { commands }: Syntax): string[][] =>
  commands.flatMap((pattern) => {
    if (!pattern.includes(program) && !pattern.includes('*')) return [];
    const [first = '', ...pending] = pattern.split(/\s+/);
    return fits(programOf(first) ?? '', program) ? [pending] : [];
  });

const MAX_PROGRAMS = 2000;
const byProgram = new WeakMap<object, Map<string, [string, Syntax][]>>();

/** The table's entries that could match the words. Asking all of them about every command is most of a line's cost. */
export function entriesFor<S extends Syntax>(words: Word[], all: Record<string, S>): [string, S][] {
  const text = words[0]?.text ?? '';
  const known = byProgram.get(all) ?? new Map<string, [string, Syntax][]>();
  byProgram.set(all, known);
  if (known.has(text)) return known.get(text) as [string, S][];
  const program = programOf(text);
  const found = Object.entries(all).filter(([, it]) => program !== undefined && patternsFor(program, it).length > 0);
  if (known.size < MAX_PROGRAMS) known.set(text, found);
  return found;
}

/** Undefined unless the `pending` words come first among the operands. */
export function readArguments(words: Word[], syntax: Syntax, pending: string[] = []): Arguments | undefined {
  const read: Arguments = { matched: [], flags: [], operands: [], inert: false };
  const left = words.toReversed();
  const wraps = 'runs' in syntax;
  for (let word = left.pop(); word; word = left.pop()) {
    const wanted = pending[read.matched.length];
    if (wanted === undefined && !wraps && syntax.forwards === 'all') {
      read.operands = [...(word.text === '--' ? [] : [word]), ...left.reverse()];
      break;
    }
    if (wanted !== undefined && isOneOf(wanted, word.text)) read.matched.push(word.text);
    else if (word.text === '--') {
      // Other runners hand what follows to their test harness, whose flags still matter.
      if (wanted !== undefined || !(wraps || syntax.forwards)) continue;
      read.operands = read.operands.concat(left.reverse());
      break;
    } else if (/^[-+]./.test(word.text) || lookUp(word.text, syntax)) read.flags.push(...flagsIn(word, left, syntax));
    else if (wanted !== undefined && (wraps || syntax.operands !== 'goals')) return undefined;
    else if (wraps && read.operands.length >= syntax.skip) {
      read.operands = [...read.operands, word, ...left.reverse()];
      break;
    } else read.operands.push(word);
  }
  read.inert = read.flags.some(({ role, value }) => role === 'inert' && value?.text !== 'false');
  return read.matched.length === pending.length ? read : undefined;
}

export const isOneOf = (patterns: string, word: string): boolean =>
  patterns.split('|').some((pattern) => fits(undotted(pattern), undotted(word)));

const undotted = (path: string) => path.replace(/^\.\//, '');

/** The flags in one word. A value that stands apart is taken off `left`, whose next word is its last. */
function flagsIn(word: Word, left: Word[], syntax: Syntax): Flag[] {
  const [written = ''] = word.text.split('=', 1);
  const spelling = syntax.single_dash ? written.replace(/^--/, '-') : written;
  const { takesValue, ...flag } = lookUp(spelling, syntax) ?? { name: spelling, takesValue: false };
  if (!('role' in flag) && !syntax.single_dash && /^-\w./.test(word.text)) return clusterIn(word, left, syntax);
  if (written !== word.text) return [{ ...flag, value: tailOf(word, written.length + 1) }];
  // No test is called `4` or `false`, so that is a value even after a flag that the table does not list.
  const plainValue = !('runs' in syntax) && /^(\d+%?|true|false)$/.test(left.at(-1)?.text ?? '');
  return [{ ...flag, value: takesValue || plainValue ? left.pop() : undefined }];
}

/** `-xvk name`, `-j4`. */
function clusterIn(word: Word, left: Word[], syntax: Syntax): Flag[] {
  const flags: Flag[] = [];
  for (const [index, letter] of [...(/^-(\w{1,20})/.exec(word.text)?.[1] ?? '')].entries()) {
    const { takesValue, ...flag } = lookUp(`-${letter}`, syntax) ?? { name: `-${letter}`, takesValue: false };
    if (takesValue) {
      const joined = tailOf(word, index + 2);
      return [...flags, { ...flag, value: joined.text === '' ? left.pop() : joined }];
    }
    flags.push(flag);
  }
  return flags;
}

function lookUp(spelling: string, syntax: Partial<Record<Role, string[]>>) {
  for (const role of ROLES) {
    for (const entry of syntax[role] ?? []) {
      const spellings = entry.replace(/=$/, '').split('|');
      if (!spellings.some((pattern) => fits(pattern, spelling))) continue;
      const [first = spelling] = spellings;
      const takesValue = entry.endsWith('=') || !['inert', 'filters', 'workspaces'].includes(role);
      return { name: first.includes('*') ? spelling : first, role, takesValue };
    }
  }
  const asksOnly = spelling === '--help' || spelling === '--version';
  return asksOnly ? { name: spelling, role: 'inert' as const, takesValue: false } : undefined;
}
