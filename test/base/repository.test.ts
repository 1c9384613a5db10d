import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { placeOf } from '../../base/repository.ts';
import { makeWorld } from '../support/world.ts';

const MAIN = { '.git/HEAD': 'ref: refs/heads/main\n' };
const folder = (files) => makeWorld({ git: false, files });

test('any folder of a repository has its worktree, its branch and its ledger', () => {
  const { cwd } = folder({ '.git/HEAD': 'ref: refs/heads/fix/login \r\n', 'src/deep/a.ts': '' });
  const { repo } = placeOf(cwd);
  const deep = join(cwd, 'src/deep');
  expect(repo).toMatch(/^project-[0-9a-f]{16}$/);
  expect(placeOf(deep)).toEqual({ repo, worktree: cwd, branch: 'fix/login', cwd: deep });
  expect(placeOf(folder(MAIN).cwd).repo).not.toBe(repo);
});

test.each(['0123abcd\n', 'ref: refs/remotes/origin/main\n', '# ref: refs/heads/main\n'])(
  'with HEAD at %j the task is the worktree',
  (head) => {
    const { cwd } = folder({ '.git/HEAD': head, 'src/a.ts': '' });
    expect(placeOf(join(cwd, 'src')).branch).toBe(cwd);
  },
);

test('outside git the folder stands for all three, and keeps its ledger after `git init`', () => {
  const { cwd, write } = folder();
  const before = placeOf(cwd);
  write(MAIN);
  expect(before).toEqual({ repo: placeOf(cwd).repo, worktree: cwd, branch: cwd, cwd });
});

test('worktrees share a ledger, each on its own branch', () => {
  const { cwd, root } = folder({
    ...MAIN,
    '.git/worktrees/side/HEAD': 'ref: refs/heads/side\n',
    '.git/worktrees/side/commondir': '../..\n',
    '../side/.git': 'gitdir: ../project/.git/worktrees/side \r\n',
  });
  const side = join(root, 'side');
  expect(placeOf(side)).toEqual({ repo: placeOf(cwd).repo, worktree: side, branch: 'side', cwd: side });
});

test('a submodule has a ledger of its own', () => {
  const { cwd } = folder({ ...MAIN, '.git/modules/lib/HEAD': 'abc\n', 'lib/.git': 'gitdir: ../.git/modules/lib\n' });
  expect(placeOf(join(cwd, 'lib')).repo).toMatch(/^lib-/);
});

test.each([
  ['an empty .git folder', { 'src/.git/config': '' }],
  ['a .git file that points nowhere', { 'src/.git': 'gitdir: gone\n' }],
  ['a .git file that is no pointer', { 'src/.git': 'not a gitdir: ../.git\n' }],
])('%s makes no repository', (_, files) => {
  const { cwd } = folder({ ...MAIN, ...files });
  expect(placeOf(join(cwd, 'src')).worktree).toBe(cwd);
});

test('a link is the folder that it points at, and a removed folder the nearest that is left', () => {
  const { cwd, root } = folder(MAIN);
  symlinkSync(cwd, join(root, 'link'));
  expect(placeOf(join(root, 'link'))).toEqual(placeOf(cwd));
  expect(placeOf(join(cwd, 'removed/worktree'))).toEqual(placeOf(cwd));
});

test("a ledger's name is short and plain, whatever the folder is called", () => {
  const name = `my app.v-2${'x'.repeat(60)}`;
  const { cwd } = folder({ [`${name}/a`]: '' });
  expect(placeOf(join(cwd, name)).repo).toMatch(/^my_app_v-2x{30}-[0-9a-f]{16}$/);
});

test('in the reftable format git is asked for the branch, and without git the task is the worktree', () => {
  const { cwd, home, write } = folder({ '.git/HEAD': 'ref: refs/heads/.invalid\n' });
  vi.stubEnv('PATH', home);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(placeOf(cwd).branch).toBe(cwd);
  write({ '~/git': '#!/bin/sh\n[ "$*" = "branch --show-current" ] && [ -f .git/HEAD ] && echo topic\n' });
  chmodSync(join(home, 'git'), 0o755);
  expect(placeOf(cwd).branch).toBe('topic');
});
