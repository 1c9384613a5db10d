import { join } from 'node:path';
import { type Env, packageRoot } from '../base/home.ts';
import { clients } from '../clients/index.ts';

/** Where a client's sandbox loses the output of Node's child processes, such as `node --test` starts, this mends it. */
export function withSandboxRepair(env: Env): Env {
  if (!Object.values(clients).some(({ socketlessVariable }) => socketlessVariable && env[socketlessVariable]))
    return env;
  const preload = `--require ${JSON.stringify(join(packageRoot, 'dist', 'sandbox-stdio.cjs'))}`;
  return { ...env, NODE_OPTIONS: `${env.NODE_OPTIONS ?? ''} ${preload}`.trim() };
}
