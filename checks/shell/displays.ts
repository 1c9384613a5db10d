// Commands that print a check's output, or a part of it, without being the check.
import { basename } from 'pathe';
import { HOLE } from '../../base/shell-words.ts';
import type { ShellTable } from '../../table/shell-schema.ts';
import { isOneOf } from './arguments.ts';
import type { Command } from './commands.ts';

const INLINE = /^(-[ceEp]?|--eval|--print)$/;
const INTERPRETERS = /^(python[\d.]*|node|ruby|perl|php|bun|deno)$/;

/** Whether output that looks like a check's could have been made by this command. A one-line program may print anything. */
export function mayBeCheck({ program, argv, fed, stdin }: Command, { no_checks, viewers }: ShellTable): boolean {
  if (!program || fed || (INTERPRETERS.test(program) && (stdin || argv.some((it) => INLINE.test(it ?? '')))))
    return false;
  return (
    !viewers.includes(program) &&
    !no_checks.some((pattern) => {
      const [first = '', ...rest] = pattern.split(/\s+/);
      return isOneOf(first, program) && rest.every((word) => argv.some((it) => isOneOf(word, it ?? '')));
    })
  );
}

const PRINTS_FILES = /^(cat|bat|tail|head|less|more|nl|sed|awk|[ez]?grep|rg|jq|zcat)$/;
const FETCHES = /^(gh|glab|curl|wget|ssh|kubectl|journalctl)$/;

/** A file that is unknown may be the one that a word with a variable names. */
const isAmong = (files: (string | undefined)[], word: string) =>
  files.some((file) => (file ? basename(file) === basename(word) : word.includes(HOLE)));

/** Whether a command shows text that this line did not make. With `logs`, only what may be an old run's output. */
export function showsOldText({ program = '', words, fed, outputs }: Command, line: Command[], logs: boolean): boolean {
  const operands = words.slice(1).flatMap(({ text }) => (text.startsWith('-') ? [] : text));
  if (fed || (outputs?.some((file) => file !== '/dev/null') ?? false)) return false;
  if (program === 'git')
    return operands.includes('show') || (!logs && operands.some((it) => /^(log|diff|grep)$/.test(it)));
  if (!PRINTS_FILES.test(program))
    return FETCHES.test(program) && (!logs || operands.some((it) => /^(run|logs)$/.test(it)));
  const made = line.flatMap(({ outputs = [], program, argv }) => [...outputs, ...(program === 'tee' ? argv : [])]);
  return (
    !operands.some((word) => isAmong(made, word)) && operands.some((it) => !logs || /\.(log|out|output|txt)$/.test(it))
  );
}

/** Whether `head` or `tail` has let through all the lines that it may. Blank lines at the end go uncounted. */
const isFull = (flags: string, lines: number) => lines + 1 >= Number(/\d+/.exec(flags)?.[0] ?? 10) || /-c/.test(flags);

export const mayLoseStart = ({ piped = [] }: Command, lines: number): boolean =>
  piped.some(([program, ...args]) => program === 'tail' && isFull(args.join(' '), lines));

const PASSES_ALL = /^(cat|tee|tail)$/;

/** Whether a pipe picks lines out of its output, and so may part a finding from its name. */
export const isSifted = ({ piped = [] }: Command): boolean =>
  piped.some(([program = '']) => program !== 'head' && !PASSES_ALL.test(program));

/** The command that shows the file to which another's output went. */
export function viewerOf({ outputs = [] }: Command, line: Command[]): Command | undefined {
  return line.find(
    ({ program = '', words, fed }) =>
      !fed && PRINTS_FILES.test(program) && words.some(({ text }) => isAmong(outputs, text)),
  );
}

/** Whether its pipes or redirections may have kept a failure out of an output of so many lines. */
export function mayHideFailure({ piped = [], outputs }: Command, lines: number): boolean {
  const hides = ([program = '', ...args]: string[]) => {
    const flags = args.join(' ');
    if (program === 'head') return isFull(flags, lines);
    if (/^(e?grep|rg)$/.test(program))
      return /(^| )-\w*[cql]/.test(flags) || /(^| )-\w*v/.test(flags) === /fail/i.test(flags);
    return !PASSES_ALL.test(program) || /^(-n ?|-)0$/.test(flags);
  };
  return Boolean(outputs?.length) || piped.some(hides);
}
