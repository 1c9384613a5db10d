// Whether an agent has changed code, by its own transcript. The tree cannot tell whose a change is.
import { relative, resolve } from 'pathe';
import { writesIn } from '../checks/shell/writes.ts';
import type { Work } from '../clients/client.ts';
import type { Agent } from '../ladder/state.ts';
import type { Table } from '../table/schema.ts';

/** Undefined if that is not certain. For a writer any file counts. For another role, only code in its worktree does. */
export function wroteCode(work: Work, { role, worktree }: Agent, table: Table): boolean | undefined {
  const { files, unsure } = writtenIn(work, table);
  if (role === 'write') return files.length > 0 || (unsure ? undefined : false);
  const aside = new RegExp(`${table.note_files}|${table.test_files}|^(\\.\\./|$)`);
  return files.some((file) => !aside.test(relative(worktree, file)));
}

/** The files that its tools and commands name. If `unsure`, a command may have written more. */
export function writtenIn({ edited, commands }: Work, table: Table): { files: string[]; unsure: boolean } {
  const writes = commands.map(({ line, cwd }) => ({ cwd, ...writesIn(line, table) }));
  return {
    files: [...edited, ...writes.flatMap(({ files, cwd }) => files.map((file) => resolve(cwd, file)))],
    unsure: writes.some(({ unsure }) => unsure),
  };
}
