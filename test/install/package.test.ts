// Each way of getting Rungs, from a copy of the working files. Only npm sees its real cache and registry settings.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { makeWorld, ROOT } from '../support/world.ts';
import { read } from './support.ts';

const output = (program, ...args) => execFileSync(program, args, { cwd: ROOT, encoding: 'utf8' }).trim();

const npmSettings = Object.fromEntries([
  ...['cache', 'registry', 'cafile', 'userconfig']
    .map((key) => [`npm_config_${key}`, output('npm', 'config', 'get', key)])
    .filter(([, value]) => value !== 'null'),
  ...Object.entries(process.env).filter(([name]) => /^(https?_proxy|no_proxy|node_extra_ca_certs)$/i.test(name)),
  ...['audit', 'fund', 'update_notifier'].map((key) => [`npm_config_${key}`, 'false']),
  ['npm_config_prefer_offline', 'true'],
]);

function copied() {
  const world = makeWorld({ files: { '~/.claude/x': '' } });
  const source = join(world.root, 'source');
  for (const file of output('git', 'ls-files', '-coz', '--exclude-standard').split('\0')) {
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(source, file));
  }
  for (const args of [
    ['init', '-q'],
    ['add', '-A'],
    ['commit', '-qm', 'copy'],
  ])
    world.git('-C', source, ...args);

  async function ok(program, args, options) {
    const { code, stdout, stderr } = await world.run(program, args, options);
    expect(code, stdout + stderr).toBe(0);
    return stdout;
  }
  // The npm that runs the tests, so that each version can be tried.
  const [program, ...lead] = process.env.npm_execpath ? [process.execPath, process.env.npm_execpath] : ['npm'];
  const npm = (args, cwd = world.cwd) => ok(program, [...lead, ...args], { cwd, env: npmSettings });

  /** The demo runs, and what `install` leaves works once the package is gone. */
  async function works(rungs, installedIn) {
    expect(await rungs('demo')).toMatch(/R0.*R1.*R0/s);
    await rungs('install', '--mode', 'enforce');
    for (const folder of [source, installedIn]) rmSync(folder, { recursive: true, force: true });
    expect(read(world.home, '.claude/settings.json')).toContain('SubagentStop');
    expect(JSON.parse(await ok(join(world.rungsHome, 'bin/rungs'), ['status', '--json'])).mode).toBe('enforce');
  }
  const prefix = join(world.root, 'global');
  const global = (...args) => ok(join(prefix, 'bin/rungs'), args);
  return { ...world, source, url: `git+${pathToFileURL(source)}`, prefix, global, npm, works };
}

const SLOW = 600_000;

test("a fresh clone: the README's commands, then its tarball", { timeout: SLOW }, async () => {
  const { source, cwd, root, prefix, global, npm, works } = copied();
  // Its `npm test` is what `.ci/run` runs.
  const printed = [];
  for (const [, words] of read(ROOT, 'README.md').matchAll(/^npm (?!test )(.+?) +#/gm))
    printed.push(await npm(words.split(' '), source));
  expect(printed).toEqual(
    [/No request of Claude Code/, /R0.*R1.*R0/s, /Installed/].map((it) => expect.stringMatching(it)),
  );
  const installed = () => statSync(join(source, 'node_modules/zod/package.json')).ctimeMs;
  const first = installed();
  await npm(['--prefix', source, 'start', '--', 'install', '--scope', 'project']);
  expect(readdirSync(join(cwd, '.claude'))).toEqual(['settings.local.json', 'skills']);
  expect(installed()).toBe(first);

  const tarball = (await npm(['pack', '--silent', '--pack-destination', root], source)).trim();
  await npm(['install', '-g', '--prefix', prefix, join(root, tarball)]);
  const notices = read(prefix, 'lib/node_modules/rungs/dist/THIRD-PARTY-NOTICES.txt');
  for (const name of ['commander', 'yaml', 'zod'])
    expect(notices).toMatch(new RegExp(`^${name} .*\\n\\n[^-]*Copyright`, 'm'));
  await works(global, prefix);
});

test('a git URL by npm install -g, and again over itself', { timeout: SLOW }, async () => {
  const { url, prefix, global, npm, works } = copied();
  await npm(['install', '-g', '--prefix', prefix, url]);
  expect(await global('--version')).toMatch(/^\d/);
  // npm 10 fails to replace a global package from git, before any script of the package has run.
  if ((await npm(['--version'])).startsWith('10.')) await npm(['uninstall', '-g', '--prefix', prefix, 'rungs']);
  await npm(['install', '-g', '--prefix', prefix, url]);
  await works(global, prefix);
});

test('a git URL by npx', { timeout: SLOW }, async () => {
  const { url, npm, works } = copied();
  // npx keeps the package in npm's real cache, so it is taken out again.
  const path = await npm(['exec', '--yes', '--package', url, '--call', 'command -v rungs']);
  const folder = /^.*\/_npx\/\w+/.exec(path)?.[0];
  expect(folder).toBeDefined();
  await works((...args) => npm(['exec', '--yes', '--', url, ...args]), folder);
});
