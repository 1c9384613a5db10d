// Installs the real clients that the tests drive, unless the pinned versions are already there.
import { join } from 'node:path';
import spawn from 'cross-spawn';
import { readText } from '../base/files.ts';

const folder = join(import.meta.dirname, '../test/clients/pinned');

const packagesIn = (lock: string): Record<string, { version?: string; optional?: boolean }> =>
  JSON.parse(readText(join(folder, lock)) ?? '{}').packages ?? {};

// npm writes its own list when an install has finished. The optional packages are for other platforms.
const installed = packagesIn('node_modules/.package-lock.json');
const stale = Object.entries(packagesIn('package-lock.json')).some(
  ([path, { version, optional }]) => path && !optional && installed[path]?.version !== version,
);

if (stale) {
  console.error('Installing the pinned Claude Code and Codex (about 700 MB).');
  // Claude Code's install script is what puts its program in place.
  const args = ['ci', '--prefix', folder, '--ignore-scripts=false', '--include=optional', '--no-audit', '--no-fund'];
  process.exitCode = spawn.sync('npm', args, { stdio: 'inherit' }).status ?? 1;
}
