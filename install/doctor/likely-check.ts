// The unlisted command that some writers ran most. No hook heard of it, so it is read from their transcripts.
import { resolve } from 'pathe';
import { recognise } from '../../checks/recognise.ts';
import { type Command, commandsIn } from '../../checks/shell/commands.ts';
import { clients } from '../../clients/index.ts';
import type { Agent } from '../../ladder/state.ts';
import type { Context } from '../../ledger/context.ts';
import { maskerOf } from '../../ledger/secrets.ts';

/** The shell's own words, and programs that only move files about or wait. */
const CHORES =
  /^(source|exit|return|read|wait|unset|local|trap|type|ln|rmdir|tar|unzip|patch|open|rungs|claude|codex)$/;
/** A word that asks a tool for something other than a check. */
const ERRANDS =
  /^(i|install|add|remove|uninstall|get|mod|sync|init|fmt|format|generate|list|logs|ps|up|down|dev|start|serve)$/;
/** These are no check by themselves, only with a script. */
const INTERPRETERS = /^(python[\d.]*|node|bun|deno|tsx|ruby|perl|php|(ba|z|da)?sh)$/;
const NO_RUN = /^(--help|--version|-h)$/;
const MAX_WORDS = 3;

export async function likelyCheck(context: Context, writers: Pick<Agent, 'agent' | 'client' | 'transcript'>[]) {
  const mask = await maskerOf(context);
  const counts = new Map<string, number>();
  for (const { agent, client, transcript } of writers) {
    const work = transcript ? await clients[client].work(transcript, agent) : undefined;
    for (const { line, cwd } of work?.commands ?? []) {
      const there = { ...context, place: { ...context.place, cwd: resolve(cwd) } };
      // Some secrets are known only by what stands before them, so the whole line is masked.
      const patterns = commandsIn(mask(line), context.table)
        .filter((it) => !context.table.viewers.includes(it.program ?? '') && recognise(there, [it]).length === 0)
        .flatMap((it) => patternOf(it) ?? []);
      for (const pattern of new Set(patterns)) counts.set(pattern, (counts.get(pattern) ?? 0) + 1);
    }
  }
  // Of equals the later wins, since a check follows the work.
  const [command, runs = 0] = [...counts].sort((a, b) => a[1] - b[1]).at(-1) ?? [];
  return command ? { command, runs } : undefined;
}

/** The program and the words that say what it is to do. Undefined if that cannot be a check. */
function patternOf({ program = '', argv: [first = '', ...args], background }: Command): string | undefined {
  const isPlain = (word = '') => /^[\w./][\w./:@+-]*$/.test(word);
  if (background || !/^\w/.test(program) || CHORES.test(program) || args.some((it) => NO_RUN.test(it ?? '')))
    return undefined;
  const isInterpreter = INTERPRETERS.test(program);
  if (isInterpreter && args.some((it) => /^-[a-z]*[cep]$|^-$/.test(it ?? ''))) return undefined;

  const start = args.findIndex((it) => !it?.startsWith('-'));
  const operands = start < 0 ? [] : args.slice(start, start + MAX_WORDS - 1);
  const end = operands.findIndex((it) => !isPlain(it));
  const leading = end < 0 ? operands : operands.slice(0, end);
  // A file names what is checked and differs from run to run, unless it is the script itself.
  const file = leading.findIndex((it) => /[./]/.test(it ?? ''));
  const words = file < 0 ? leading : leading.slice(0, isInterpreter ? file + 1 : file);
  if (words.some((it) => ERRANDS.test(it ?? '')) || (program === 'npm' && words[0] === 'ci')) return undefined;
  if (isInterpreter && words.length === 0) return undefined;
  const name = isPlain(first) && !first.startsWith('/') ? first : program;
  return isPlain(name) ? [name, ...words].join(' ') : undefined;
}
