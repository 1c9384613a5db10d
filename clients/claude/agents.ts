// What a sub-agent would run on. The payload shows the call and the parent, but not the agent's definition.
import type { Env } from '../../base/home.ts';
import { type Fields, string } from '../../base/json.ts';
import { type Choice, familyOf } from '../../table/models.ts';
import type { Table } from '../../table/schema.ts';
import type { Client, Resolved } from '../client.ts';
import { definitionOf, loosely } from './definitions.ts';
import { familyName, isUnlisted } from './offer.ts';
import { runningClient, settingsAt } from './startup.ts';

interface Call {
  asked: Choice;
  parent: Choice;
  type?: string;
  cwd: string;
  pid?: number;
}

/** The client's own agent types. `inherit` outranks CLAUDE_CODE_SUBAGENT_MODEL. */
const BUILT_IN: (Choice & { type: string; cap?: string })[] = [
  { type: 'general-purpose' },
  { type: 'claude' },
  { type: 'workflow-subagent' },
  { type: 'Plan', model: 'inherit' },
  { type: 'Explore', model: 'inherit', cap: 'opus' },
  { type: 'statusline-setup', model: 'sonnet' },
  { type: 'claude-code-guide', model: 'haiku' },
];

export const resolve: Client['resolve'] = async (spawn, table, env) => resolved(spawn, table, env);

export const impliedBy = (call: Call, table: Table, env: Env): Choice => resolved(call, table, env).implied;

function resolved(call: Call, table: Table, env: Env): Resolved {
  const { type = '', parent } = call;
  if (type === 'fork') return { implied: parent };
  const startup = runningClient(call.cwd, env, call.pid);
  const builtIn = BUILT_IN.find((it) => loosely(it.type) === loosely(type));
  const own = definitionOf(type, startup, builtIn?.type === type);
  const settings = settingsAt(startup);

  const terms = { ...call, defined: own ?? builtIn, table, env, settings };
  const model = modelOf(terms);
  return {
    implied: { model, effort: effortOf(terms, model) },
    definition: own && { ...own, model: own.model === 'inherit' ? undefined : own.model },
  };
}

interface Terms extends Call {
  /** Absent if the type's definition was not found, and so may say anything. */
  defined?: Choice & { cap?: string };
  table: Table;
  env: Env;
  settings: Fields[];
}

function modelOf({ asked, parent, defined, table, env, settings }: Terms): string | undefined {
  const usual = env.CLAUDE_CODE_SUBAGENT_MODEL?.trim() || 'inherit';
  const forced = /^(1|true|yes|on)$/i.test(env.CLAUDE_CODE_SUBAGENT_MODEL_FORCE?.trim() ?? '');
  const chosen = forced ? usual : (asked.model ?? (defined && (defined.model ?? usual)));
  const family = (model: unknown) => familyOf(table, 'claude', String(model));
  if (chosen === 'inherit') {
    const rank = (model: unknown) => Object.keys(table.models.claude.families).indexOf(family(model));
    return defined?.cap && rank(parent.model) > rank(defined.cap) ? defined.cap : parent.model;
  }
  return chosen && isUnlisted(settings, chosen, table) ? parent.model : familyName(chosen, env);
}

function effortOf({ asked, parent, defined, table, env, settings }: Terms, model?: string): string | undefined {
  const setting = (key: string) => settings.map((layer) => string(layer[key])).find(Boolean);
  const unnamed = () => {
    if (!defined || !parent.model) return undefined;
    // The name of the parent's family means the parent's own model.
    const same = model === parent.model || model === familyOf(table, 'claude', parent.model);
    return same ? parent.effort : (setting('effortLevel') ?? table.models.claude.default_effort);
  };
  const effort = string(env.CLAUDE_CODE_EFFORT_LEVEL) ?? asked.effort ?? defined?.effort ?? unnamed();
  // With `auto`, or a number, the client sends no level.
  const level = (name = '') => table.efforts.indexOf(name.trim().toLowerCase());
  const most = level(setting('maxEffortLevel'));
  return table.efforts[most < 0 ? level(effort) : Math.min(level(effort), most)];
}
