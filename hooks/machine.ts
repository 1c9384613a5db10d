// What the handlers ask of the machine. An old transcript answers the same questions from what it shows.
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isRefusal } from '../base/errors.ts';
import { readText, writeCache } from '../base/files.ts';
import { hash } from '../base/hash.ts';
import { type Place, placeOf } from '../base/repository.ts';
import type { CheckContext } from '../checks/shell/checks.ts';
import type { Common, Work } from '../clients/client.ts';
import { clients } from '../clients/index.ts';
import type { TreeIds } from '../ladder/receipt.ts';
import type { Agent } from '../ladder/state.ts';
import { NOTHING_COUNTS, UNREADABLE } from '../ladder/unreadable.ts';
import type { Context } from '../ledger/context.ts';
import { saveLog } from '../ledger/logs.ts';
import { type Note, readNote, saveNote } from '../ledger/notes.ts';
import type { ClientName } from '../table/names.ts';
import { bill } from './bill.ts';

export interface Machine {
  /** Undefined if the folder is not there. */
  placeOf(folder: string): Place | undefined;
  /** Set where a project's package scripts are not to be read from the disk. */
  scripts?: CheckContext['scripts'];
  /** Undefined if `folder`, or else the hook's own, is outside git. `code` is worked out only when it is asked for. */
  tree(worktree: string, folder?: string): Promise<{ id: string; code(): string } | undefined>;
  /** Why git could not read a tree for this session. It is given out once. */
  takeProblem?(): Promise<string | undefined>;
  /** What the acting agent's session, or the agent itself, has edited there and not committed. */
  edited(worktree: string, actor: Common, agent?: Agent): Promise<string[]>;
  /** The last things that the acting agent was asked. */
  prompts(actor: Common): string;
  work(agent: Agent): Promise<Work | undefined>;
  /** Returns the log's path. */
  keep(name: string, text: string, note?: Note): string | undefined;
  bill(also?: Parameters<typeof bill>[1]): Promise<void>;
}

/** Git, hashing and the transcripts' readers are loaded only by the hooks that need them. */
export function thisMachine(context: Context, client: ClientName, session?: string): Machine {
  const { table, env, ledger, place, home } = context;
  // A client shows nothing that a sub-agent's hooks say, so the problem waits here. The file is emptied once it is told.
  const problemFile = join(home, 'cache', `problem-${hash(session)}`);
  return {
    placeOf: (folder) => (existsSync(folder) ? placeOf(folder) : undefined),
    async tree(worktree, cwd = worktree === place.worktree ? place.cwd : worktree) {
      try {
        return await (await import('../guard/tree/fingerprint.ts')).readTree(worktree, table, env, { cwd });
      } catch (error) {
        if (!isRefusal(error)) throw error;
        if (session && !existsSync(problemFile))
          await writeCache(problemFile, `Rungs: ${error.message} ${NOTHING_COUNTS}`);
        return { id: UNREADABLE, code: () => UNREADABLE };
      }
    },
    async takeProblem() {
      const problem = existsSync(problemFile) ? readText(problemFile) : undefined;
      if (problem) await writeCache(problemFile, '');
      return problem;
    },
    async edited(worktree, { transcript = '' }, agent) {
      const since = agent ? Date.parse(agent.at) : statSync(transcript, { throwIfNoEntry: false })?.birthtimeMs;
      return (await import('../guard/tree/edits.ts')).editedFiles(worktree, table, env, since);
    },
    prompts: ({ transcript }) => (transcript ? clients[client].transcripts.prompts(transcript) : ''),
    work: async ({ client, transcript, agent }) => (transcript ? clients[client].work(transcript, agent) : undefined),
    keep(name, text, note) {
      const log = saveLog(ledger.logFolder(), name, text, table);
      if (note) saveNote(log, { ...readNote(log), ...note }, table);
      return log;
    },
    bill: (also) => bill(context, also),
  };
}

export async function treeIds(machine: Machine, worktree: string): Promise<TreeIds | undefined> {
  const tree = await machine.tree(worktree);
  return tree && { id: tree.id, code: tree.code() };
}
