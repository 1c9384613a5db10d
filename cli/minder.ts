import { existsSync } from 'node:fs';
import { clients } from '../clients/index.ts';
import { entryPath } from '../clients/settings.ts';
import { startMinder } from '../hooks/minder.ts';
import type { Context } from '../ledger/context.ts';

/** If a client's server is already up, its next thread need not wait for a hook to start the minder. */
export async function mindServers({ home, env, table }: Pick<Context, 'home' | 'env' | 'table'>): Promise<void> {
  // The minder outlives this shell, whose task is not that of every thread.
  const { RUNGS_TASK: _task, RUNGS_LAUNCH: _launch, ...lasting } = env;
  const entry = existsSync(entryPath(home)) ? entryPath(home) : undefined;
  for (const client of Object.values(clients))
    await startMinder({ home, env: lasting, table }, client, process.cwd(), entry);
}
