// Whether an agent has changed code, by its own transcript. The tree cannot tell whose a change is.
import { relative, resolve } from 'pathe';
import { writesIn } from '../checks/shell/writes.ts';
import type { Work } from '../clients/client.ts';
import type { Agent } from '../ladder/state.ts';
import type { Table } from '../table/schema.ts';

/** Undefined if that is not certain. For a writer any file counts. For another role, only code in its worktree does. */
export function wroteCode({ edited, commands }: Work, { role, worktree }: Agent, table: Table): boolean | undefined {
  const writes = commands.map(({ line, cwd }) => ({ cwd, ...writesIn(line, table) }));
  const files = [...edited, ...writes.flatMap(({ files, cwd }) => files.map((file) => resolve(cwd, file)))];
  if (role === 'write') return files.length > 0 || (writes.some(({ unsure }) => unsure) ? undefined : false);
  const aside = new RegExp(`${table.note_files}|${table.test_files}|^(\\.\\./|$)`);
  return files.some((file) => !aside.test(relative(worktree, file)));
}
