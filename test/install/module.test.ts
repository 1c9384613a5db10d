import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hookPath } from '../../clients/settings.ts';
import { makeWorld, ROOT } from '../support/world.ts';
import { read } from './support.ts';

const INSTALL = ['install', '--client', 'claude'];
const FOLDER = '.claude/skills/rungs-module';

test('the module is shown, written, and removed with what the client added', async () => {
  const world = makeWorld({ files: { '~/.claude/skills/mine/SKILL.md': 'mine' } });
  const folder = join(world.home, FOLDER);
  expect((await world.rungs([...INSTALL, '--dry-run'])).stdout).toContain(`${folder} gets the in-process module`);
  expect(existsSync(folder)).toBe(false);

  await world.rungs(INSTALL);
  expect(read(folder, 'hooks/module.js')).toBe(read(ROOT, 'dist/module.js'));
  expect(JSON.parse(read(folder, 'hooks/serve.json'))).toEqual([hookPath(world.rungsHome), 'claude', 'serve']);
  world.write({ [`~/${FOLDER}/.claude-plugin/types/index.d.ts`]: '' });
  expect((await world.rungs(INSTALL)).stdout).toContain(`${folder} is up to date`);

  await world.rungs(['uninstall', '--dry-run']);
  expect(existsSync(folder)).toBe(true);
  await world.rungs(['uninstall']);
  expect(readdirSync(join(world.home, '.claude/skills'))).toEqual(['mine']);
});

test('--no-module removes it and keeps the hooks', async () => {
  const world = makeWorld();
  await world.rungs(INSTALL);
  expect((await world.rungs([...INSTALL, '--no-module'])).stdout).toMatch(/module, and is removed/);
  expect(readdirSync(join(world.home, '.claude'))).toEqual(['settings.json']);
});

test("a folder of that name that is not Rungs' is never touched", async () => {
  const world = makeWorld({ files: { [`~/${FOLDER}/.gitignore`]: '*\n' } });
  expect(await world.rungs(INSTALL)).toMatchObject({ code: 0, stdout: expect.stringContaining("is not Rungs'") });
  await world.rungs([...INSTALL, '--no-module']);
  await world.rungs(['uninstall']);
  expect(readdirSync(join(world.home, FOLDER))).toEqual(['.gitignore']);
  expect(read(world.home, FOLDER, '.gitignore')).toBe('*\n');
});

test("a project's module stays out of git, and is removed from anywhere", async () => {
  const world = makeWorld();
  await world.rungs([...INSTALL, '--scope', 'project']);
  expect(existsSync(join(world.cwd, FOLDER, 'hooks/module.js'))).toBe(true);
  expect(world.git('status', '--porcelain', '-uall')).toBe('?? .claude/settings.local.json');
  await world.rungs(['uninstall'], { cwd: world.home });
  expect(readdirSync(world.cwd)).toEqual(['.git']);
});
