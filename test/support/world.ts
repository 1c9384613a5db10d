// A throwaway home and repository, with an environment built from nothing.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const ROOT = resolve(import.meta.dirname, '../..');
export const RUNGS = join(ROOT, 'dist/rungs.cjs');

export function makeWorld({ files = {}, git = true, homeName = 'home' } = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'rungs-test-')));
  onTestFinished(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  const [home, cwd, tmp] = [homeName, 'project', 'tmp'].map((name) => join(root, name));
  for (const folder of [home, cwd, tmp]) mkdirSync(folder);
  const env = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, HOME: home, TMPDIR: tmp, LANG: 'C.UTF-8' };

  const world = {
    root,
    home,
    cwd,
    env,
    defer: onTestFinished,
    rungsHome: join(home, '.rungs'),
    /** Paths are relative to the project; `~/` is the throwaway home. */
    write(all) {
      for (const [name, content] of Object.entries(all)) {
        const path = name.startsWith('~/') ? join(home, name.slice(2)) : resolve(cwd, name);
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(
          path,
          typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content),
        );
      }
    },
    git(...args) {
      const { status, stdout, stderr } = spawnSync('git', args, { cwd, env, encoding: 'utf8' });
      if (status !== 0) throw new Error(`git ${args.join(' ')}: ${stderr}`);
      return stdout.trim();
    },
    commit() {
      world.git('add', '-A');
      world.git('commit', '-qm', 'work', '--allow-empty');
    },
    async run(program, args, { input = '', env: extra = {}, ...options } = {}) {
      const child = spawn(program, args, { cwd, env: { ...env, ...extra }, ...options });
      child.stdin.on('error', () => {}).end(input);
      const [stdout, stderr, [code]] = await Promise.all([
        text(child.stdout),
        text(child.stderr),
        once(child, 'close'),
      ]);
      return { code, stdout, stderr };
    },
    rungs: (args, options) => world.run(process.execPath, [RUNGS, ...args], options),
    status: async (...args) => JSON.parse((await world.rungs(['status', '--json', ...args])).stdout),
    async receipts(...args) {
      const { stdout } = await world.rungs(['log', '--json', ...args]);
      return stdout
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line));
    },
  };

  world.write({ '~/.gitconfig': '[user]\nname = Test\nemail = test@example.invalid\n', ...files });
  if (git) {
    world.git('init', '-qb', 'main');
    world.commit();
  }
  return world;
}
