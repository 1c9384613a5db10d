// A machine as one old conversation shows it. There is no tree to read, so the edits that it records stand for one.
import { basename, relative, resolve } from 'pathe';
import { hash } from '../base/hash.ts';
import type { Place } from '../base/repository.ts';
import { writesIn } from '../checks/shell/writes.ts';
import type { Work } from '../clients/client.ts';
import type { PastEvent } from '../clients/history.ts';
import type { Machine } from '../hooks/machine.ts';
import type { Table } from '../table/schema.ts';

interface Change {
  /** A folder, where the files are not known. */
  path: string;
  /** It is not yet committed, stashed or checked out again. */
  pending: boolean;
}

const PROMPTS = 3;
const LINKED_WORKTREE = /^.*\/\.(claude\/)?worktrees\/[^/]+/;
const isUnder = (top: string, path: string) => path === top || path.startsWith(`${top}/`);

/** A client's throwaway worktree belongs to the project that holds it. */
export const projectOf = (cwd: string): string => cwd.replace(/\/\.(claude\/)?worktrees\/.*/, '');

/** What a line has written is worked out once, however often it is replayed. */
const written = new WeakMap<PastEvent, string[]>();

export function pastMachine(first: PastEvent, table: Table) {
  const top = resolve(first.cwd);
  const [notes, tests] = [new RegExp(table.note_files), new RegExp(table.test_files)];
  const changes: Change[] = [];
  const works = new Map<string, Work>();
  const prompts: string[] = [];
  let { branch } = first;

  function placeOf(folder: string): Place {
    const cwd = resolve(folder);
    const worktree = LINKED_WORKTREE.exec(cwd)?.[0] ?? (isUnder(top, cwd) ? top : cwd);
    // Every project's receipts are listed together, so a task's key names its project too.
    const task = worktree === top && branch ? `${basename(top)}:${branch}` : basename(worktree);
    return { repo: isUnder(top, cwd) ? top : cwd, worktree, branch: task, cwd };
  }
  const changesIn = (worktree: string) =>
    changes.filter(({ path }) => isUnder(worktree, path) && !LINKED_WORKTREE.test(path.slice(worktree.length)));
  const change = (path: string, pending = true) => void changes.push({ path, pending });

  function ran(event: PastEvent & { kind: 'ran' }): void {
    const { command: line, cwd } = event;
    const files = written.get(event) ?? writesIn(line, table).files.filter((file) => !notes.test(file));
    written.set(event, files);
    const byGit = /\bgit\b/.test(line) && files.includes('.');
    if (byGit) settle();
    for (const file of files) change(resolve(cwd, file), !byGit);
  }
  function settle(): void {
    for (const it of changes) it.pending = false;
  }

  const machine: Machine = {
    placeOf,
    scripts: () => undefined,
    async tree(worktree) {
      const all = changesIn(worktree);
      const id = (count: number) => hash(first.session, worktree, count);
      return {
        id: id(all.length),
        code: () => id(all.filter(({ path }) => !tests.test(relative(worktree, path))).length),
      };
    },
    edited: async (worktree) =>
      changesIn(worktree).flatMap(({ path, pending }) => (pending ? relative(worktree, path) : [])),
    prompts: ({ agent }) => (agent ? '' : prompts.slice(-PROMPTS).join('\n')),
    work: async ({ agent }) => works.get(agent),
    keep: () => undefined,
    bill: async () => {},
  };

  /** Takes in what an event has changed, before the handlers see it. `writes` says that its agent is a writer. */
  function see(event: PastEvent, writes: boolean): void {
    const { agent, cwd } = event;
    branch = (!agent && event.branch) || branch;
    if (event.kind === 'start' && !event.lost && !works.has(event.agent))
      works.set(event.agent, { edited: [], commands: [] });
    const work = works.get(agent ?? '');
    if (event.kind === 'prompt' && !agent) prompts.push(event.text);
    if (event.kind === 'edit') {
      for (const file of event.files) change(resolve(file));
      work?.edited.push(...event.files);
    }
    if (event.kind === 'ran') {
      ran(event);
      work?.commands.push({ line: event.command, cwd });
    }
    if (event.kind === 'stop' && work) work.said = event.said;
    // Where a writer's own transcript is gone, it is taken at its word.
    else if (event.kind === 'stop' && writes) change(placeOf(cwd).worktree);
  }

  /** A line that tests and then commits has tested its edits. */
  function seen(event: PastEvent): void {
    if (event.kind === 'ran' && !event.end?.exit && /\bgit commit\b/.test(event.command)) settle();
  }
  return { top, machine, placeOf, see, seen };
}
