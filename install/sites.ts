// Which clients are here, and where each keeps its hooks.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { claudeSettings } from '../clients/claude/settings.ts';
import { codexSettings } from '../clients/codex/settings.ts';
import { CLIENTS, type ClientName } from '../ladder/table.ts';
import type { Env } from '../ledger/home.ts';
import { placeOf } from '../ledger/place.ts';
import type { ClientSettings, Scope } from './client.ts';
import type { Target } from './entries.ts';
import type { Host } from './scripts.ts';

export const SETTINGS: Record<ClientName, ClientSettings> = { claude: claudeSettings, codex: codexSettings };

export interface Site extends Target {
  name: ClientName;
  scope: Scope;
}

export function siteOf(host: Host, name: ClientName, scope: Scope, env: Env, cwd: string): Site {
  const client = SETTINGS[name];
  const top = scope === 'user' ? client.folder(env) : placeOf(cwd).worktree;
  return { host, name, scope, client, file: join(top, client.files[scope]) };
}

export function installedClients(env: Env): ClientName[] {
  const folders = (env.PATH ?? '').split(delimiter).filter(Boolean);
  const onPath = (name: string) =>
    folders.some((at) => ['', '.exe', '.cmd'].some((end) => existsSync(join(at, name + end))));
  return CLIENTS.filter((name) => existsSync(SETTINGS[name].folder(env)) || onPath(name));
}
