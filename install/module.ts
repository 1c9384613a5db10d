// Claude Code's in-process module, as a plugin that holds nothing else. The client loads such a folder by itself.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { ifPresent, readText } from '../base/files.ts';
import { packageRoot } from '../base/home.ts';
import { entryPath, hookPath } from '../clients/settings.ts';
import manifest from '../package.json' with { type: 'json' };
import { checkPath } from './change.ts';
import type { Site } from './sites.ts';

const MODULE_NAME = 'rungs-module';

/** Marks the folder as Rungs', and keeps it out of git, since it holds the path of the home folder. */
const MARK = '# Written by `rungs install`, which overwrites any edit.';

export interface ModuleChange {
  kind: 'write' | 'current' | 'remove' | 'foreign';
  folder: string;
  files: Record<string, string>;
}

/** Undefined where there is nothing to do and nothing to say. */
export function planModule(site: Site, wanted: boolean): ModuleChange | undefined {
  if (!site.client.selfLoading) return undefined;
  const folder = join(dirname(site.file), site.client.selfLoading, MODULE_NAME);
  const ours = readText(join(folder, '.gitignore'))?.startsWith(MARK);
  if (!wanted) return ours ? { kind: 'remove', folder, files: {} } : undefined;
  if (!ours && existsSync(folder)) return { kind: 'foreign', folder, files: {} };

  const { home, platform } = site.host;
  const files = {
    '.gitignore': `${MARK}\n*\n`,
    ...moduleFiles(platform === 'win32' ? ['node', entryPath(home), 'hook'] : [hookPath(home)]),
    'hooks/hooks.json': asJson({ modules: MODULES }),
    '.claude-plugin/plugin.json': asJson(pluginManifest(MODULE_NAME, "Holds every sub-agent's requests to its rung")),
  };
  const current = Object.entries(files).every(([name, text]) => readText(join(folder, name)) === text);
  return { kind: current ? 'current' : 'write', folder, files };
}

/** Refuses while nothing has been written yet. */
export function checkModule({ kind, folder }: ModuleChange): void {
  if (kind === 'write') checkPath(folder, 'pass --no-module');
  if (kind === 'remove') checkPath(folder, 'delete it yourself');
}

export function applyModule({ kind, folder, files }: ModuleChange): void {
  if (kind === 'write') writeFiles(folder, files);
  // Two scopes may name one folder.
  if (kind !== 'remove' || !existsSync(folder)) return;
  // The client writes type declarations into the folder, and they go with it.
  rmSync(folder, { recursive: true });
  if (readdirSync(dirname(folder)).length === 0) ifPresent(() => rmdirSync(dirname(folder)));
}

/** How a plugin's `hooks/hooks.json` lists the module. */
export const MODULES = ['./module.js'];

/** `hook` is the argv that runs the hook script. */
export const moduleFiles = (hook: string[]): Record<string, string> => ({
  'hooks/module.js': readFileSync(join(packageRoot, 'dist', 'module.js'), 'utf8'),
  'hooks/serve.json': asJson([...hook, 'claude', 'serve']),
});

export const pluginManifest = (name: string, description: string) => ({
  name,
  version: manifest.version,
  description,
  author: { name: 'The Rungs contributors' },
  license: manifest.license,
});

export const asJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

export function writeFiles(folder: string, files: Record<string, string | Buffer>): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileAtomic.sync(join(folder, name), content);
  }
}
