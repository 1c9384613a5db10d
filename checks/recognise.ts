// Finds the test runs among commands, with the project's package scripts read from disk.

import { normalize } from 'pathe';
import { matchesWildcard } from '../base/patterns.ts';
import { covers } from '../ladder/covers.ts';
import type { Context } from '../ledger/context.ts';
import { storedCheck } from '../ledger/secrets/receipts.ts';
import { scripts } from './scripts.ts';
import { checksIn, type FoundCheck, mainCheck } from './shell/checks.ts';
import { type Command, commandsIn } from './shell/commands.ts';

export const recognise = ({ table, place, env }: Context, commands: Command[]): FoundCheck[] =>
  checksIn(commands, { table, cwd: normalize(place.cwd), top: normalize(place.worktree), scripts }).map((found) => ({
    ...found,
    check: storedCheck({ table, place, env }, found.check),
  }));

/** Whether a command is one of the table's `patterns`. For a test command, that is any run of at least those tests. */
export function isListed(context: Context, patterns: string[], command: Command): boolean {
  return patterns.some((pattern) => {
    // Read as a shell line, a pattern loses its wrappers just as the command has.
    const [listed] = commandsIn(pattern, context.table);
    if (!listed) return false;
    const [wanted, found] = [listed, command].map((it) => {
      const main = mainCheck(recognise(context, [it]));
      return main?.guessed || main?.check.kind ? undefined : main?.check;
    });
    if (wanted && found && !pattern.includes('*')) return covers(found, wanted);
    const texts = ({ program = '', words }: Command) => [program, ...words.slice(1).map(({ text }) => text)];
    return texts(listed).every((word, at) => matchesWildcard(word, texts(command)[at] ?? ''));
  });
}
