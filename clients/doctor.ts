// What the doctor needs from a client, and what it reports.

import { outageNotice } from '../ladder/gate/notices.ts';
import { outagesOf } from '../ladder/outages.ts';
import type { Context } from '../ledger/context.ts';
import { choicesIn, knowsProvider, locate } from '../table/models.ts';
import type { ClientName } from '../table/names.ts';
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

/** A model that the gate cannot set. It is in force all the same if only a rung that needs a grant has that model. */
export function unusable(table: Table, client: ClientName, model: string, problem: string, fix: string): Finding {
  const unattended = choicesIn(table, client).some((it) => it.model === model && !it.rung.needs_grant);
  return (unattended ? failure : warning)('unlisted-model', problem, fix);
}

export function foreignParent(table: Table, client: ClientName, model: string | undefined): Finding[] {
  // A cloud's profile that no variable names may be any model, and so is never lowered.
  if (
    !model ||
    (knowsProvider(table, client, model) && (!model.startsWith('arn:') || locate(table, client, 'write', { model }, 0)))
  )
    return [];
  const problem = `The client is set to ${model}, which the table cannot place, so spawns that inherit it are left alone.`;
  const fix =
    "Name that provider's models under `rungs` in your tiers.yaml, or a cloud's profile in the variable of its family, such as ANTHROPIC_DEFAULT_OPUS_MODEL.";
  return [failure('foreign-provider', problem, fix)];
}

export async function outageFindings({ ledger }: Context, client: ClientName): Promise<Finding[]> {
  // A ledger that cannot be read is a finding of its own.
  const view = await ledger.read().catch(() => undefined);
  const fix = 'Wait, or name another model for that rung in your tiers.yaml.';
  return (view ? outagesOf(view.state.repo, client, view.now) : []).map((it) =>
    failure('model-unavailable', outageNotice(it), fix),
  );
}
