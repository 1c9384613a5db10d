// Where git ends: ignored folders, a home that is a repository, and a git that refuses.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { placeOf } from '../../base/repository.ts';
import { gitTopOf } from '../../guard/tree/top.ts';
import { GIT_2_20, REFUSALS, wrapGit } from '../support/git.ts';
import { hooksOf } from '../support/hooks.ts';
import { makeWorld } from '../support/world.ts';
import { setUp } from './set-up.ts';

const topOf = ({ env }, folder) => gitTopOf(placeOf(folder, env), env);

async function greenThenRed({ world, guard }, cwd) {
  const codes = [];
  for (const code of [0, 1]) {
    world.write({ [join(cwd, 'check.sh')]: `exit ${code}` });
    codes.push((await guard(['--reuse'], '. ./check.sh', { cwd })).code);
  }
  return codes;
}

describe('a folder that its repository ignores', () => {
  const files = { '.gitignore': 'scratch/\nloose/*\nkept/\n', 'scratch/deep/a': '', 'loose/a': '', 'kept/a': '' };

  test('is outside git, unless it has a tracked file', () => {
    const world = makeWorld({ files });
    world.git('add', '-f', 'kept/a');
    world.write({ 'new/a': '' });
    const tops = (...names) => names.map((name) => topOf(world, join(world.cwd, name)));
    expect(tops('scratch', 'scratch/deep', 'loose', '..')).toEqual(Array(4).fill(undefined));
    expect(tops('.', 'kept', 'new')).toEqual(Array(3).fill(world.cwd));
  });

  test('has no run reused', async () => {
    const it = setUp({ files });
    expect(await greenThenRed(it, join(it.world.cwd, 'scratch'))).toEqual([0, 1]);
  });

  test('has no tree in the hooks, so that no rerun is called pointless', async () => {
    const world = makeWorld({ files });
    const { send, sample } = hooksOf(world);
    const line = 'cd scratch && pytest';
    await send(sample.ran('one', line, 0, '1 passed in 0.01s'));
    const before = { ...sample.ran('two', line, 0, ''), hook_event_name: 'PreToolUse' };
    expect((await send(before)).additionalContext).toBeUndefined();
    expect((await world.receipts()).map(({ kind, tree }) => [kind, tree])).toEqual([
      ['check', undefined],
      ['run', undefined],
    ]);
  });
});

describe.each([
  ['ignores *', { '~/.gitignore': '*\n' }],
  ['hides untracked files', { '~/.config/git/config': '[status]\nshowUntrackedFiles = no\n' }],
])('under a home whose repository %s', (_, files) => {
  function dotfiles() {
    const it = setUp({ git: false, files: { ...files, '~/code/app/a': '' } });
    it.world.git('-C', it.world.home, 'init', '-qb', 'dotfiles');
    return { ...it, app: join(it.world.home, 'code/app') };
  }

  test('a project is outside git, with a task and a ledger of its own', async () => {
    const it = dotfiles();
    const { world, app } = it;
    expect(await greenThenRed(it, app)).toEqual([0, 1]);
    const { stdout } = await world.rungs(['log', '--json', '-n', '1'], { cwd: app });
    expect(JSON.parse(stdout)).toMatchObject({ task: app, worktree: app });
    expect(JSON.parse(stdout).tree).toBeUndefined();
    expect((await world.rungs(['log', '--json'], { cwd: world.home })).stdout).toBe('');

    symlinkSync(world.home, join(world.root, 'link'));
    expect(topOf({ env: { ...world.env, HOME: join(world.root, 'link') } }, app)).toBeUndefined();
    world.git('-C', app, 'init');
    expect(topOf(world, app)).toBe(app);
  });

  test("the home folder has no tree, and still opens what was recorded in its repository's ledger", async () => {
    const it = dotfiles();
    const { world, app } = it;
    // To a process with another home it is a repository like any other.
    await world.rungs(['claim-fix'], { cwd: app, env: { HOME: world.cwd, RUNGS_HOME: world.rungsHome } });
    expect(await greenThenRed(it, world.home)).toEqual([0, 1]);
    const { stdout } = await world.rungs(['log', '--json'], { cwd: world.home });
    const [claim, run] = stdout.split('\n', 2).map((line) => JSON.parse(line));
    expect([claim.kind, claim.task, run.task, run.tree]).toEqual(['claim', 'dotfiles', 'dotfiles', undefined]);
  });
});

test.each(Object.keys(REFUSALS))(
  'when git refuses, over %s, commands quote it, run, and count nothing',
  async (name) => {
    const { world, guard } = setUp({ files: { 'criteria.yaml': [{ id: 'it', verify: 'true' }] } });
    const stderr = expect.stringMatching(REFUSALS[name](world));
    expect(await guard(['--reuse'], 'true')).toMatchObject({ code: 0, stderr });
    expect(await guard([], 'exit 7')).toMatchObject({ code: 7, stderr });
    expect(await world.rungs(['verify', 'criteria.yaml'])).toMatchObject({ code: 0, stderr });
    expect(await world.rungs(['claim-fix'])).toMatchObject({ code: 2, stderr });
    expect(await world.rungs(['guard', 'gate'])).toMatchObject({ code: 2, stderr });
    expect(() => topOf(world, world.cwd)).toThrow(expect.objectContaining({ name: 'Refusal', message: stderr }));
    const checks = await world.receipts('--kind', 'check');
    expect(checks.map((it) => it.class)).toEqual(Array(3).fill('NOT_COUNTED'));
  },
);

test('git 2.20 is enough to read a tree', async () => {
  const files = Object.fromEntries(Array.from({ length: 150 }, (_, at) => [`src/${at}`, '']));
  const { world, guard } = setUp({ files: { ...files, '.gitattributes': '* text=auto\n' } });
  const options = { env: { PATH: wrapGit(world, GIT_2_20) }, cwd: join(world.cwd, 'src') };
  expect([(await guard([], 'true', options)).code, (await guard([], 'true', options)).code]).toEqual([0, 2]);
});

test('a git that never answers is given up, at the top of a worktree and below it', async () => {
  const { world, guard } = setUp({ files: { 'src/a': '' } });
  const env = { PATH: wrapGit(world, 'exec sleep 50') };
  const options = { env, timeout: 45_000, killSignal: 'SIGKILL' };
  const runs = ['.', 'src'].map((name) => guard([], 'true', { ...options, cwd: join(world.cwd, name) }));
  for (const run of await Promise.all(runs))
    expect(run).toMatchObject({ code: 0, stderr: expect.stringContaining('gave no answer within 20 seconds') });
});
