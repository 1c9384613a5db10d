// What makes a guarded run new, beyond an edit, and what a run may write.
import { chmodSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PROJECT, RIGHT, wrong } from '../support/project.ts';
import { setUp } from './set-up.ts';

test('green, a planted bug, red, and the bug undone: the command runs again', async () => {
  const { world } = setUp({ files: PROJECT });
  const codes = [];
  for (const text of [RIGHT, wrong(1), RIGHT, RIGHT]) {
    world.write({ 'sum.js': text });
    codes.push((await world.rungs(['guard', '--', 'node', '--test'])).code);
  }
  expect(codes).toEqual([0, 1, 0, 2]);
});

describe('--reuse', () => {
  const many = (folder, count) => Object.fromEntries(Array.from({ length: count }, (_, at) => [`${folder}/${at}`, '']));

  test.each([
    ['dist/index.js', {}],
    ['src/generated.js', {}],
    ['dist/deep/er/index.js', { ...many('dist', 600), ...many('src', 150) }],
  ])('runs again once the ignored %s is rebuilt, or gone', async (file, more) => {
    const { world, guard, mark, runs } = setUp({
      files: { '.gitignore': 'dist/\ngenerated.js\n', 'src/a.js': '', [file]: 'good', ...more },
    });
    const reuse = async () => (await guard(['--reuse'], `${mark}; grep -q good ${file} || exit 1`)).code;
    expect([await reuse(), await reuse(), runs()]).toEqual([0, 0, 1]);
    world.write({ [file]: 'evil' });
    expect(await reuse()).toBe(1);
    world.write({ [file]: 'good' });
    expect(await reuse()).toBe(0);
    rmSync(join(world.cwd, file));
    expect([await reuse(), runs()]).toEqual([1, 4]);
  });

  test('takes a run that builds for itself, also one that it waited for, whatever logs and caches do', async () => {
    const { world, guard, start, mark, runs } = setUp({ files: { '.gitignore': 'target\n*.log\nnode_modules\n' } });
    const line = `${mark}; echo begun; sleep 1; mkdir -p target; date +%N > target/app`;
    await start([], line);
    expect((await guard(['--reuse'], line)).code).toBe(0);
    world.write({ 'server.log': '1', 'node_modules/.cache/a': '1' });
    expect([(await guard(['--reuse'], line)).code, runs()]).toEqual([0, 1]);
  });

  test('sees a rebuild, which is neither a changed input nor a round', async () => {
    const { world, guard } = setUp({ files: { '.gitignore': 'dist\n' } });
    for (const text of '123') {
      world.write({ 'dist/a.js': text });
      expect((await guard([], 'date +%N > dist/b.js; exit 1')).stderr).toContain('CODE_FINDINGS');
    }
    expect(new Set((await world.receipts()).map(({ tree }) => tree)).size).toBe(1);
  });

  test.each(['tmp/check.sh', '../check.sh'])(
    'runs again once %s, which the command names, has changed',
    async (file) => {
      const { world } = setUp({ files: { '.gitignore': 'tmp\n' } });
      for (const code of [0, 1]) {
        world.write({ [file]: `exit ${code}` });
        expect((await world.rungs(['guard', '--reuse', '--', 'sh', file])).code).toBe(code);
      }
    },
  );

  test.each(['VIRTUAL_ENV', 'CONDA_PREFIX', 'its program'])(
    'runs again after an install into the environment of %s, as verify does',
    async (sign) => {
      const { world, mark, runs } = setUp();
      const [venv, module] = [join(world.root, 'venv'), '../venv/lib/python3.12/site-packages/dep/__init__.py'];
      const env = sign === 'its program' ? {} : { [sign]: venv };
      const pytest = join(sign === 'its program' ? venv : world.root, 'bin/pytest');
      world.write({
        '../venv/pyvenv.cfg': '',
        [pytest]: `#!/bin/sh\n${mark}\ngrep -q good ${module}`,
        'criteria.yaml': [{ id: 'suite', verify: `${pytest} -q` }],
        [module]: 'good',
      });
      chmodSync(pytest, 0o755);
      const codes = async (...flags) => [
        (await world.rungs(['guard', '--reuse', '--', pytest], { env })).code,
        (await world.rungs(['verify', 'criteria.yaml', ...flags], { env })).code,
      ];
      expect(await codes()).toEqual([0, 0]);
      world.write({ [module]: 'evil' });
      expect(await codes()).toEqual([1, 1]);
      expect([await codes('--reuse'), runs()]).toEqual([[2, 1], 4]);
    },
  );
});

describe('a green run', () => {
  function writer(files = {}) {
    const it = setUp({
      files: { '~/write.sh': 'mkdir -p "$(dirname $FILE)"; date +%N >> $FILE; echo "$SAYS"', ...files },
    });
    const run = (FILE, flags, SAYS = '') =>
      it.world.rungs(['guard', '--', 'sh', join(it.world.home, 'write.sh'), ...flags], { env: { FILE, SAYS } });
    return { ...it, run };
  }

  test.each([
    ['cover.out', '-coverprofile=cover.out'],
    ['junit.xml', '--junitxml=junit.xml'],
    ['out/junit.xml', '--junitxml ./out/junit.xml'],
    ['cov.xml', '--cov-report=xml:cov.xml'],
    ['results/a/trace.zip', '--output results'],
  ])('may write %s under %s, is identical next time, and may write it again', async (file, flags) => {
    const { world, run } = writer();
    const code = async () => (await run(file, flags.split(' '))).code;
    expect([await code(), await code(), (await world.rungs(['guard', 'gate'])).code]).toEqual([0, 2, 0]);
    world.write({ edit: '' });
    expect(await code()).toBe(0);
  });

  test("may write the file of a package script's flag", async () => {
    const scripts = {
      test: 'npm run unit',
      unit: 'node --test --test-reporter=junit --test-reporter-destination=junit.xml',
    };
    const { world } = setUp({ files: { ...PROJECT, 'sum.js': RIGHT, 'package.json': { type: 'module', scripts } } });
    expect((await world.rungs(['guard', '--', 'npm', 'test'])).code).toBe(0);
  });

  test('may add a snapshot, and not replace one', async () => {
    const { world, run } = writer();
    const file = 'test/__snapshots__/a.test.js.snap';
    expect((await run(file, [])).code).toBe(0);
    world.commit();
    expect((await run(file, [], 'Snapshots:   1 written, 1 passed, 2 total')).code).toBe(0);
    expect((await run(file, [], 'Snapshots:   1 updated, 1 written, 2 total')).code).toBe(3);
    expect((await run(file, [])).code).toBe(3);
  });

  test.each([
    ['tracked.json', '--config=tracked.json'],
    ['test_new.py', '-x test_new.py'],
    ['src/new.txt', '--output=src'],
    ['new/a.txt', '--cov=new'],
    ['new.txt', '--output=.'],
  ])('that changes %s under %s has changed its input', async (file, flags) => {
    const { run } = writer({ 'tracked.json': '', 'src/a.js': '' });
    expect(await run(file, flags.split(' '))).toMatchObject({ code: 3, stderr: expect.stringContaining(file) });
  });

  test("is made new by an edit to a flag's untracked file", async () => {
    const { world } = setUp();
    for (const [text, code] of [
      ['a', 0],
      ['b', 1],
    ]) {
      world.write({ patterns: text });
      const args = ['guard', '--reuse', '--', 'grep', '--file=patterns'];
      expect((await world.rungs(args, { input: 'a\n' })).code).toBe(code);
    }
  });
});

test.each([
  ['one file of a terabyte', 1, 2 ** 40],
  ['2,000 files of 16 MB', 2000, 16e6],
])('untracked data is not read, and a change to it still shows: %s', async (_, count, size) => {
  const { world, guard } = setUp();
  for (let at = 0; at < count; at++) {
    world.write({ [`data/${at}`]: '' });
    truncateSync(join(world.cwd, `data/${at}`), size);
  }
  const code = async (line) => (await guard([], line, { timeout: 15_000, killSignal: 'SIGKILL' })).code;
  expect(await code()).toBe(0);
  expect([await code(), await code('printf x | dd of=data/0 conv=notrunc')]).toEqual([2, 3]);
});
