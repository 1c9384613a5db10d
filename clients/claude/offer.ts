// What this Claude Code, as the person has set it up, can run a spawn on.
import type { Env } from '../../base/home.ts';
import { type Fields, string } from '../../base/json.ts';
import { familyOf } from '../../table/models.ts';
import type { Table } from '../../table/schema.ts';
import { type Startup, settingsAt, valuesOf } from './startup.ts';

export const AGENT_TAKES_EFFORT = '2.1.292';

/** Cheapest first. */
const ALIASES = ['haiku', 'sonnet', 'opus', 'fable'];

const usesCloud = (env: Env) =>
  env.CLAUDE_CODE_USE_BEDROCK || env.CLAUDE_CODE_USE_VERTEX || env.CLAUDE_CODE_USE_FOUNDRY;

/** What an alias stands for, where that may not be the vendor's latest model. */
export const idOf = (alias: string, env: Env): string =>
  env[`ANTHROPIC_DEFAULT_${alias.toUpperCase()}_MODEL`]?.trim() || (usesCloud(env) ? `a cloud's ${alias}` : alias);

/** A cloud's inference profile or deployment shows no family. The variable that names it does. */
export function familyName(model: string | undefined, env: Env): string | undefined {
  const inCloud = model?.startsWith('arn:') || usesCloud(env);
  if (!model || !inCloud || ALIASES.some((alias) => model.toLowerCase().includes(alias))) return model;
  const bare = (name?: string) => name?.trim().replace(/\[1m\]$/i, '');
  return ALIASES.find((alias) => bare(env[`ANTHROPIC_DEFAULT_${alias.toUpperCase()}_MODEL`]) === bare(model)) ?? model;
}

/** A spawn that is set to such a model runs on its parent's, and nothing says so. */
export function isUnlisted(settings: Fields[], model: string, table: Table): boolean {
  const family = (name: unknown) => familyOf(table, 'claude', String(name));
  const allowed = settings.flatMap(({ availableModels }) => availableModels ?? []).map(family);
  return allowed.length > 0 && !allowed.includes(family(model));
}

/** The person's own chain of models to fall back on. */
export function fallbacksOf(startup: Startup): string[] {
  const chain =
    valuesOf(startup, '--fallback-model').at(-1) ?? settingsAt(startup).find((it) => it.fallbackModel)?.fallbackModel;
  return [chain].flat().flatMap((it) => string(it)?.split(/\s*,\s*/) ?? []);
}
