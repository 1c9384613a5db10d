// What this Codex and its provider can run a spawn on. A spawn that is set to anything else fails.
import { join } from 'node:path';
import { readBytes, readText } from '../../base/files.ts';
import type { Env } from '../../base/home.ts';
import { fields, parseJson, string } from '../../base/json.ts';
import type { Table } from '../../table/schema.ts';
import { isBefore } from '../version.ts';

const FORKS_TAKE_A_MODEL = '0.145';

interface Setup {
  version?: string;
  provider?: string;
  /** The model of the agent that spawns. */
  parent?: string;
  /** The spawn takes its parent's whole history. */
  forks?: boolean;
}

export function whyLacking(
  { version, provider, parent, forks }: Setup,
  model: string,
  table: Table,
): string | undefined {
  const { since, ids = '' } = table.models.codex;
  if (isBefore(version, since[model] ?? '')) return `Codex ${version} is older than that model`;
  if (forks && isBefore(version, FORKS_TAKE_A_MODEL)) return `Codex ${version} takes no model for a fork`;
  const isVendors = (name: string) => new RegExp(ids, 'i').test(name);
  return parent && provider !== 'openai' && !isVendors(parent) && isVendors(model)
    ? `the provider has its own names for models, such as ${parent}`
    : undefined;
}

/** The transcript has the version that began the session, which may since have been upgraded. */
export function setupOf(transcript: string | undefined, env: Env): Setup {
  // Both stand ahead of the long instructions in its first line, which every spawn would otherwise have to parse.
  const head = transcript ? readBytes(transcript, 0, 8192).toString() : '';
  const meta = (key: string) => new RegExp(`"${key}":"([^"]+)"`).exec(head)?.[1];
  const root = env.CODEX_MANAGED_PACKAGE_ROOT;
  const installed = fields(root && parseJson(readText(join(root, 'package.json')) ?? ''));
  return { version: string(installed.version) ?? meta('cli_version'), provider: meta('model_provider') };
}
