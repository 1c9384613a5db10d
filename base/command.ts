import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from './home.ts';
import { quote } from './shell-words.ts';

export const launcherPath = (home: string, platform = process.platform): string =>
  join(home, 'bin', platform === 'win32' ? 'rungs.cmd' : 'rungs');

/** The command that runs Rungs in an agent's shell, whose PATH may not have it. */
export function rungsCommand(home: string, platform = process.platform): string {
  const word = (path: string) => quote(platform === 'win32' ? path.replaceAll('\\', '/') : path);
  // A plugin has no launcher, and one that an earlier install left behind would run other code.
  if (existsSync(join(packageRoot, '..', '.codex-plugin'))) {
    return `${word(process.execPath)} ${word(join(packageRoot, 'dist', 'rungs.cjs'))}`;
  }
  const launcher = launcherPath(home, platform);
  return existsSync(launcher) ? word(launcher) : 'rungs';
}
