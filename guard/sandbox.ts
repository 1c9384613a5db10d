import { statSync } from 'node:fs';
import { join } from 'node:path';
import { readBytes } from '../base/files.ts';
import { type Env, packageRoot } from '../base/home.ts';
import type { ReadSource } from '../checks/sandbox.ts';
import { clients } from '../clients/index.ts';

/** Where a client's sandbox loses the output of Node's child processes, such as `node --test` starts, this mends it. */
export function withSandboxRepair(env: Env): Env {
  if (!Object.values(clients).some(({ socketlessVariable }) => socketlessVariable && env[socketlessVariable]))
    return env;
  const preload = `--require ${JSON.stringify(join(packageRoot, 'dist', 'sandbox-stdio.cjs'))}`;
  return { ...env, NODE_OPTIONS: `${env.NODE_OPTIONS ?? ''} ${preload}`.trim() };
}

const MAX_SOURCE_BYTES = 200_000;

/** The paths come from a command's output, so anything may be there, or nothing. */
export const sourcesIn =
  (worktree: string): ReadSource =>
  (path) => {
    const file = join(worktree, path);
    try {
      return statSync(file).isFile() ? readBytes(file, 0, MAX_SOURCE_BYTES).toString() : undefined;
    } catch {
      return undefined;
    }
  };
