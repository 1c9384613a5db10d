// Which clients are here, and where each keeps its hooks.

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Env } from '../base/home.ts';
import { placeOf } from '../base/repository.ts';
import type { Host, Scope } from '../clients/settings.ts';
import { SETTINGS } from '../clients/setup.ts';
import { CLIENTS, type ClientName } from '../table/names.ts';
import type { Target } from './entries.ts';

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
