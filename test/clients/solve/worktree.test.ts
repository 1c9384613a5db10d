// A throwaway worktree tests its own code, and leads nowhere near the person's files.
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PROJECT, RIGHT, writes, wrong } from '../../support/project.ts';
import { crew, edits } from '../rig/crew.ts';
import { sh } from '../rig/script.ts';

const ARGS = ['Make sum add its arguments', '--isolate', 'worktree', '--class', 'simple'];
const table = (solve = {}) => ({ '~/.rungs/tiers.yaml': { solve: { max_rounds: 2, ...solve } } });
const ANY_COMMAND = { '~/.claude/settings.json': { permissions: { allow: ['Bash'] } } };
const importing = (path) => ({ 'test/sum.test.js': PROJECT['test/sum.test.js'].replace('../sum.js', path) });
const verdicts = ({ rounds }) => rounds.map(({ criteria }) => criteria[0]?.status ?? 'none');

test('a write through any link stays in the worktree', async () => {
  const names = [
    '.env',
    'node_modules/dep/index.js',
    'node_modules/linked/index.js',
    'node_modules/self/notes.txt',
    'settings',
  ];
  const line = `${writes(RIGHT)} && cat ${names.join(' ')} && for f in ${names.join(' ')}; do echo theirs > $f; done`;
  const files = { '.gitignore': '.env\nnode_modules/\n', 'notes.txt': 'mine 4', ...ANY_COMMAND };
  const { world, solve, sent } = await crew({ writers: [[sh(line)]], files });
  world.write({
    '~/env': 'mine 1',
    '~/modules/dep/index.js': 'mine 2',
    '~/linked/index.js': 'mine 3',
    '~/settings': 'mine 5',
  });
  const link = (target, name) => symlinkSync(join(world.root, target), join(world.root, name));
  link('home/settings', 'project/settings');
  world.commit();
  link('home/env', 'project/.env');
  link('home/modules', 'project/node_modules');
  symlinkSync('../linked', join(world.home, 'modules/linked'));
  link('project', 'home/modules/self');

  const { code, report, stderr } = await solve(...ARGS);
  expect([code, sent()], stderr).toEqual([0, expect.stringContaining('mine 1mine 2mine 3mine 4mine 5')]);
  expect(names.map((name) => readFileSync(join(world.cwd, name), 'utf8'))).toEqual(
    [1, 2, 3, 4, 5].map((n) => `mine ${n}`),
  );
  expect(world.git('diff', '--name-only', 'main', report.branch)).toBe('notes.txt\nsum.js');
});

describe('after an editable install', () => {
  const python = (text) => edits(text, 'src/calc.py');
  const files = {
    '.gitignore': '.venv\n',
    'pyproject.toml': '',
    'src/calc.py': 'def add(a, b): return a + b\n',
    'tests/test_calc.py':
      'import unittest, calc\nclass T(unittest.TestCase):\n  def test_add(self): self.assertEqual(calc.add(1, 2), 3)\n',
    'c.yaml': [{ id: 'adds', verify: 'python3 -m unittest discover -s tests' }],
    ...table(),
  };

  test.each(['.venv', '../home/venv', undefined])('in %s, the worktree is what is tested', async (venv) => {
    const { world, env, rungs } = await crew({
      writers: [python('def add(:'), python('def add(a, b): return b + a')],
      files,
    });
    const home = venv && join(world.cwd, venv);
    if (home) await world.run('python3', ['-m', 'venv', '--without-pip', home]);
    const active = home ? { VIRTUAL_ENV: home, PATH: `${home}/bin:${env.PATH}` } : {};
    const site = home ? 'getsitepackages()[0]' : 'getusersitepackages()';
    const { stdout: packages } = await world.run('python3', ['-c', `import site; print(site.${site})`], {
      env: active,
    });
    world.write({ [join(packages.trim(), '__editable__.calc-1.0.pth')]: join(world.cwd, 'src') });

    const { stdout, stderr } = await rungs(['solve', ...ARGS, '--criteria', 'c.yaml', '--json'], { env: active });
    expect(verdicts(JSON.parse(stdout)), stderr).toEqual(['FAILED', 'PASSED']);
  });
});

describe('with a submodule', () => {
  async function withSubmodule(writers, files) {
    const made = await crew({ writers, files: { ...table(), ...files } });
    const { world } = made;
    mkdirSync(join(world.root, 'library'));
    world.write({ '../library/plus.js': 'export const plus = () => 0;\n', '../library/one.js': 'export default 1;\n' });
    for (const line of ['init -q', 'add .', 'commit -qm library']) world.git('-C', '../library', ...line.split(' '));
    world.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', join(world.root, 'library'), 'lib');
    world.commit();
    return made;
  }
  const needsIt = { 'test/one.test.js': "import '../lib/one.js';\n" };

  test('a wrong fix fails and a right one passes', async () => {
    const { world, solve } = await withSubmodule([edits(wrong(1)), edits(RIGHT)], needsIt);
    const { report } = await solve(...ARGS);
    expect([verdicts(report), world.git('diff', '--name-only', 'main', report.branch)]).toEqual([
      ['FAILED', 'PASSED'],
      'sum.js',
    ]);
  });

  test('a fix inside it is left as a patch that applies', async () => {
    const writers = [edits('export const plus = (a, b) => a + b;', 'lib/plus.js')];
    const { world, solve } = await withSubmodule(writers, {
      'sum.js': "export { plus as sum } from './lib/plus.js';\n",
    });
    const { code, report } = await solve(...ARGS);
    expect([code, report.branch, report.why]).toEqual([0, undefined, expect.stringContaining('submodule lib')]);
    world.git('apply', report.patch);
    expect((await world.run('npm', ['test'])).code).toBe(0);
  });

  test('that the checkout lacks too, nothing is spent', async () => {
    const { world, solve, launches } = await withSubmodule([], needsIt);
    world.git('submodule', 'deinit', '-q', 'lib');
    expect([await solve(...ARGS), launches.length]).toMatchObject([
      { code: 2, stderr: expect.stringContaining('need lib') },
      0,
    ]);
  });
});

describe('with tests that load an ignored dist/', () => {
  const BUILD = 'mkdir -p dist && node --check sum.js && cp sum.js dist/';
  async function built(writers, { scripts, solve } = {}) {
    const manifest = { type: 'module', scripts: { test: 'node --test', ...scripts } };
    const files = { '.gitignore': 'dist\n', 'package.json': manifest, ...importing('../dist/sum.js'), ...table(solve) };
    const made = await crew({ writers, files });
    made.world.write({ 'dist/sum.js': RIGHT });
    return made;
  }

  test.each([{ scripts: { build: BUILD } }, { solve: { setup: BUILD } }])('%j builds each attempt', async (how) => {
    const { solve } = await built([edits(wrong(1)), edits(RIGHT)], how);
    const { report, stderr } = await solve(...ARGS);
    expect([verdicts(report), report.files], stderr).toEqual([['FAILED', 'PASSED'], ['sum.js']]);
  });

  test("a build that the writer breaks is the writer's failure", async () => {
    const { solve, launches } = await built([edits('export const = ;'), edits(RIGHT)], { solve: { setup: [BUILD] } });
    expect(verdicts((await solve(...ARGS)).report)).toEqual(['none', 'PASSED']);
    expect(launches[1].text).toContain('SyntaxError');
  });

  test.each([
    [{}, /need dist\/.*solve\.setup/s],
    [{ solve: { setup: ['false'] } }, /solve\.setup failed/],
  ])('%j is refused before anything is spent, and leaves no worktree', async (how, message) => {
    const { world, solve, launches } = await built([], how);
    expect([await solve(...ARGS), launches.length]).toMatchObject([
      { code: 2, stderr: expect.stringMatching(message) },
      0,
    ]);
    expect(world.git('worktree', 'list').split('\n')).toHaveLength(1);
  });

  test('a test of a module that is yet to be written is no fault of the worktree', async () => {
    const { world, solve } = await crew({
      writers: [edits(RIGHT, 'plus.js')],
      files: { '.gitignore': 'dist\n', ...importing('../plus.js') },
    });
    world.write({ 'dist/old.js': '' });
    expect((await solve(...ARGS)).code).toBe(0);
  });
});
