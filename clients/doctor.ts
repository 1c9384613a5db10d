// What the doctor needs from a client, and what it reports.

import type { Context } from '../ledger/context.ts';
import { type Choice, modelOn } from '../table/models.ts';
import { type ClientName, ROLES } from '../table/names.ts';
import type { Table } from '../table/schema.ts';
import type { Listed } from './settings.ts';

export interface Finding {
  id: string;
  /** A failure means that the gate is not in force. */
  level: 'failure' | 'warning';
  client?: ClientName;
  problem: string;
  fix: string;
}

const finding =
  (level: Finding['level']) =>
  (id: string, problem: string, fix: string): Finding => ({ id, level, problem, fix });

export const failure = finding('failure');
export const warning = finding('warning');

/** What a client says of itself, and what its configuration shows. */
interface Survey {
  /** The folders of the enabled plugins that are Rungs. */
  plugins: string[];
  /** Every PreToolUse hook that is not Rungs'. */
  others: Pick<Listed, 'file' | 'matcher' | 'line'>[];
  findings: Finding[];
  /** Why the client would skip Rungs' hooks in this file. */
  skips?(file: string): Finding[];
}

export interface ClientDoctor {
  survey(context: Context, isOurs: (line: string) => boolean): Promise<Survey>;
  /** The names under which a spawn reaches a hook. */
  spawnTools: string[];
  /** A spawn that asks for more than the shipped table's lowest rung. */
  sample(cwd: string): object;
  /** How the client starts a hook. `root` is the folder of the plugin that it belongs to. */
  launch(hook: Listed, root?: string): { argv: string[]; shell: boolean; env: Record<string, string | undefined> };
  /** How to bring the plugin up to date. */
  updatePlugin: string;
}

export const isRungsPlugin = (id: string): boolean => id.startsWith('rungs@');

/** Every model and effort that the table can send a client's spawn to. */
export const choicesIn = (table: Table, client: ClientName): (Choice & { rung: Table['rungs'][number] })[] =>
  table.rungs
    .flatMap((rung, at) => ROLES.map((role) => ({ rung, ...modelOn(table, client, role, at) })))
    .filter(({ model }) => model);
