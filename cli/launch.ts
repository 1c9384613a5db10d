#!/usr/bin/env node
// The entry point. Compiling a bundle costs more than running it, so the commands that sit in front of an agent's work
// keep V8's compiled form in the home folder's cache. V8 itself rejects a cache made by another version of Node.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { rungsHome } from '../base/home.ts';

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
const profile = bundle !== 'cli' && [bundle, ...(command === 'hook' ? rest : [])].join('-').replace(/[^\w-]/g, '');
const folder = join(rungsHome(process.env), 'cache');
const cache = profile && existsSync(folder) ? join(folder, `code-${process.env.BUILD_ID}-${profile}`) : undefined;

const cachedData = cache && existsSync(cache) ? readFileSync(cache) : undefined;
const script = new Script(readFileSync(file, 'latin1'), { filename: file, cachedData });
if (cache && script.cachedDataRejected !== false) {
  process.once('exit', () => {
    try {
      require(join(__dirname, 'atomic.cjs')).sync(cache, script.createCachedData(), { mode: 0o600 });
    } catch {
      // The home folder is read-only inside a client's sandbox. The cache only saves time.
    }
  });
}
script.runInThisContext()(require, __dirname, file);
