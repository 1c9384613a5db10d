import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from '../ladder/text.ts';

export const launcherPath = (home: string, platform = process.platform): string =>
  join(home, 'bin', platform === 'win32' ? 'rungs.cmd' : 'rungs');

/** The command that runs Rungs in an agent's shell, whose PATH may not have it. */
export function rungsCommand(home: string, platform = process.platform): string {
  const launcher = launcherPath(home, platform);
  if (!existsSync(launcher)) return 'rungs';
  return quote(platform === 'win32' ? launcher.replaceAll('\\', '/') : launcher);
}
