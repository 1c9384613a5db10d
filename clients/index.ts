import type { Env } from '../base/home.ts';
import type { ClientName } from '../table/names.ts';
import { claude } from './claude/index.ts';
import type { Client } from './client.ts';
import { codex } from './codex/index.ts';

export const clients: Record<ClientName, Client> = { claude, codex };

/** The variable that shows that a client started this process, if one does. */
export const markerIn = (env: Env): string | undefined =>
  Object.values(clients)
    .flatMap(({ markers }) => markers)
    .find((name) => env[name]);

/** The sub-agent whose shell this is, where its client says. */
export const agentIn = (env: Env): string | undefined =>
  env.RUNGS_LAUNCH ||
  Object.values(clients)
    .map(({ agentVariable }) => agentVariable && env[agentVariable])
    .find(Boolean);
