// Copies Rungs into its home folder, where clearing a package manager's cache cannot reach it.

import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { ifPresent, makePrivateFolder } from '../base/files.ts';
import { packageRoot } from '../base/home.ts';
import { entryPath, type Host } from '../clients/settings.ts';
import { shippedFiles } from '../table/shipped.ts';
import { scriptsFor } from './scripts.ts';

/** Files are replaced one by one and never removed, so a hook that starts meanwhile finds each of them whole. */
export function installRuntime(host: Host): void {
  const { home } = host;
  makePrivateFolder(join(home, 'cache'));
  chmodSync(home, 0o700);

  const copies = runtimeFiles()
    .map(({ name, bytes }) => ({ path: join(home, name), bytes }))
    // The entry point goes last: it names the caches, and old code must not fill the new ones.
    .sort((a, b) => Number(a.path === entryPath(home)) - Number(b.path === entryPath(home)));
  for (const { path, bytes } of copies) put(path, bytes, 0o600);
  for (const [path, text] of Object.entries(scriptsFor(host))) put(path, Buffer.from(text), 0o700);
}

/** The running copy's files, named as they are in a home folder or a plugin. */
export function runtimeFiles(): { name: string; bytes: Buffer }[] {
  // A name that ends in digits is a file that a build or another install is still writing.
  const built = readdirSync(join(packageRoot, 'dist'), { withFileTypes: true })
    .filter((entry) => !entry.isDirectory() && !/\.\d+$/.test(entry.name))
    .map(({ name }) => join('dist', name));
  return [...shippedFiles(), ...built].map((name) => ({
    name: join('runtime', name),
    bytes: readFileSync(join(packageRoot, name)),
  }));
}

function put(path: string, bytes: Buffer, mode: number): void {
  makePrivateFolder(dirname(path));
  if (ifPresent(() => readFileSync(path))?.equals(bytes)) chmodSync(path, mode);
  else writeFileAtomic.sync(path, bytes, { mode });
}
