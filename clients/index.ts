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

/** The session and the sub-agent whose shell this is, as far as its client says. */
export function actorIn(env: Env): { session?: string; agent?: string } {
  const read = (key: 'sessionVariable' | 'agentVariable') =>
    Object.values(clients)
      .map((client) => env[client[key] ?? ''])
      .find(Boolean);
  return { session: read('sessionVariable'), agent: read('agentVariable') };
}
