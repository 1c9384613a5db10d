#!/usr/bin/env node
// The entry point. Compiling a bundle costs more than running it, so the commands that sit in front of an agent's work
// keep V8's compiled form in the home folder's cache. V8 rejects one made by another version of Node, but not a damaged one.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { rungsHome } from '../base/home.ts';
import { readCache, sealed } from '../base/sealed.ts';

// As `engines` says. A package manager only warns, and an older Node would fail half-way through a command.
const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
if (!(major > 22 || (major === 22 && minor >= 3) || (major === 20 && minor >= 17))) {
  console.error(
    `rungs: ${process.execPath} is Node ${process.versions.node}, and Rungs needs Node 20 from 20.17, or 22.3 or later. Nothing was changed: install such a Node and try again.`,
  );
  process.exit(2);
}

const [command = '', ...rest] = process.argv.slice(2);
const own = new Map([
  ['status --short', 'short'],
  ['hook claude spawn', 'spawn'],
  ['hook codex spawn', 'spawn'],
]);
const bundle =
  own.get([command, ...rest].join(' ')) ?? ['hook', 'guard', 'status'].find((name) => name === command) ?? 'cli';
const file = join(__dirname, `${bundle}.cjs`);
// A cache holds the functions that one run compiled, so each moment has its own.
const profile =
  (bundle !== 'cli' || command === 'report' || command === 'log') &&
  [bundle, ...(command === 'hook' ? rest : bundle === 'cli' ? [command] : [])].join('-').replace(/[^\w-]/g, '');
const folder = join(rungsHome(process.env), 'cache');
const cache = profile && existsSync(folder) ? join(folder, `code-${process.env.BUILD_ID}-${profile}`) : undefined;

const cachedData = cache ? readCache(cache) : undefined;
const script = new Script(readFileSync(file, 'latin1'), { filename: file, cachedData });
if (cache && script.cachedDataRejected !== false) {
  process.once('exit', () => {
    try {
      require(join(__dirname, 'atomic.cjs')).sync(cache, sealed(script.createCachedData()), { mode: 0o600 });
    } catch {
      // The home folder is read-only inside a client's sandbox. The cache only saves time.
    }
  });
}
script.runInThisContext()(require, __dirname, file);
