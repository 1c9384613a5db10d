// Runs the commands that make a worktree ready for its checks.
import { runProcess } from '../guard/process/run.ts';
import { uniqueId } from '../ledger/lines.ts';
import { openLog } from '../ledger/logs.ts';
import { environmentFor } from '../ledger/secrets.ts';
import type { Launcher } from './launcher.ts';

const SHELL = process.platform === 'win32' ? ['cmd', '/d', '/s', '/c'] : ['sh', '-c'];

/** Returns the first command that fails, if one does. */
export async function runSetup(launcher: Launcher, commands: string[]) {
  const { ledger, table, place, timeoutMs, signal } = launcher;
  for (const command of commands) {
    launcher.say(`setting up: ${command}`);
    const log = openLog(ledger.logFolder(), uniqueId(), table);
    const env = environmentFor(launcher, 'check');
    const argv = [...SHELL, command];
    const ending = await runProcess({ argv, cwd: place.worktree, env, input: '', log, show: false, timeoutMs, signal });
    const output = log.close();
    signal.throwIfAborted();
    if (ending.kind !== 'exited' || ending.code !== 0) return { command, output, log: log.path };
  }
  return undefined;
}
