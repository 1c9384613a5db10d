import { spawnSync } from 'node:child_process';

/** A zombie has ended, even if nothing has reaped it. */
export const isRunning = (pid) =>
  /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim());
