// What is reviewed and delivered is the run's own change: all of it, and nothing of the person's.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { GIT_2_20, wrapGit } from '../../support/git.ts';
import { RIGHT, writes } from '../../support/project.ts';
import { ACCEPT, crew, edits } from '../rig/crew.ts';
import { objectsIn, withGitHub } from '../rig/github.ts';
import { sh } from '../rig/script.ts';

const GOAL = 'Make sum add its arguments';
const DELIVER = [GOAL, '--deliver', '--yes'];
const ISOLATE = ['--isolate', 'worktree'];
// No mask knows this for a secret, so only leaving its file out keeps it in.
const PRIVATE = 'a private note';

test.each([
  ['.env is ignored by a line that is not committed', ISOLATE, {}, writes(RIGHT), ['sum.js']],
  ...[ISOLATE, []].map((where) => [
    `the writer replaces .gitignore ${where.join(' ')}`,
    where,
    { '.gitignore': '.env\nnode_modules\n' },
    `${writes(RIGHT)} && echo dist > .gitignore`,
    ['.gitignore', 'sum.js'],
  ]),
  [
    'the writer edits and moves untracked files',
    [],
    { '~/.claude/settings.json': { permissions: { allow: ['Bash'] } } },
    `${writes(RIGHT)} && echo x >> mine.txt && mv also.txt moved.txt`,
    ['sum.js'],
  ],
])('%s: no private file is reviewed, pushed or put in .git', async (_, where, files, line, changed) => {
  const { world, solve, sent, delivered, pushedObjects } = await withGitHub({
    writers: [[sh(line)]],
    reviews: [ACCEPT],
    files,
  });
  world.write({ '.gitignore': '.env\nnode_modules\n', '.env': `# ${PRIVATE}\n`, 'node_modules/dep/index.js': PRIVATE });
  world.write({ 'mine.txt': PRIVATE, 'also.txt': PRIVATE });
  const { code, stderr } = await solve(...DELIVER, ...where);
  expect(code, stderr).toBe(0);
  expect(delivered()).toEqual(changed);
  expect(sent()).toContain(`+${RIGHT.trim()}`);
  expect(sent() + pushedObjects() + objectsIn(world, '.git')).not.toContain(PRIVATE);
});

test("the person's unpushed commits stay behind", async () => {
  const { world, solve, delivered, pushedObjects } = await withGitHub({
    writers: [edits(RIGHT)],
    reviews: [ACCEPT],
  });
  world.write({ 'draft.txt': PRIVATE });
  world.commit();
  expect((await solve(...DELIVER, ...ISOLATE)).code).toBe(0);
  expect([delivered(), pushedObjects().includes(PRIVATE)]).toEqual([['sum.js'], false]);
});

test('files under a tracked coverage/ and in a new repository reach the branch, and an ignored one is kept', async () => {
  const line = `${writes(RIGHT)} && echo a > coverage/new.js && mkdir app && echo b > app/main.js && git -C app init -q && echo kept > local.cfg && mkdir coverage/__pycache__ && touch coverage/__pycache__/x`;
  const files = {
    'coverage/old.js': '',
    '.gitignore': '*.cfg',
    '~/.claude/settings.json': { permissions: { allow: ['Bash'] } },
  };
  const { world, solve, launches } = await crew({ writers: [[sh(line)]], reviews: [ACCEPT], files });
  const { code, report } = await solve(GOAL, ...ISOLATE);
  expect([code, world.git('diff', '--name-only', 'main', report.branch)]).toEqual([
    0,
    'app/main.js\ncoverage/new.js\nsum.js',
  ]);
  expect([report.left_out, readFileSync(join(report.left_out_in, 'local.cfg'), 'utf8')]).toEqual([
    ['local.cfg'],
    'kept\n',
  ]);
  expect(launches[1].text).toContain('no part of the change: local.cfg');
});

test('the reviewer is shown the source beside a large lock file, and the name of every file', async () => {
  const lock = (seed) => Array.from({ length: 9000 }, (_, n) => `"package-${n}": "${seed}.${n}",`).join('\n');
  const { world, rungs, launches } = await crew({ reviews: [ACCEPT], files: { 'package-lock.json': lock(1) } });
  world.write({ 'package-lock.json': lock(2), 'big.js': lock(3).repeat(2), 'sum.js': RIGHT, 'z.pem': PRIVATE });
  expect((await rungs(['review'])).code).toBe(0);
  const [{ text }] = launches;
  expect(text).toContain('added: big.js\nchanged: package-lock.json\nchanged: sum.js\nadded, and withheld: z.pem');
  expect(text).toContain('The rest of big.js was cut');
  expect([text.includes(`+${RIGHT.trim()}`), text.includes(PRIVATE)]).toEqual([true, false]);
});

test('review sees an edit inside a submodule', async () => {
  const { world, rungs, launches } = await crew({ reviews: [ACCEPT] });
  world.git('clone', '-q', '.', '../library');
  world.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', join(world.root, 'library'), 'lib');
  world.commit();
  world.write({ 'lib/sum.js': RIGHT, 'lib/new.js': 'fresh\n' });
  expect((await rungs(['review'])).code).toBe(0);
  expect(launches[0].text).toMatch(/--- files \w+ ---\nadded: lib\/new\.js\nchanged: lib\/sum\.js\n---/);
  expect(launches[0].text).toContain(`+${RIGHT.trim()}`);
});

test('review neither reads a huge untracked file, nor puts any untracked file in .git', async () => {
  const { world, rungs, launches } = await crew({ reviews: [ACCEPT] });
  world.write({ 'sum.js': RIGHT, 'new.js': PRIVATE });
  await world.run('truncate', ['-s', '300M', 'data.bin']);
  const before = world.git('count-objects');
  expect((await rungs(['review'])).code).toBe(0);
  expect([world.git('count-objects'), launches[0].text.includes('added: data.bin')]).toEqual([before, false]);
});

test('under a home that is a dotfiles repository, a project with no git is reviewed by itself', async () => {
  const { world, rungs, sent } = await crew({ reviews: [ACCEPT] });
  world.write({ '~/.bashrc': '', '~/.ssh/work': PRIVATE, '~/code/app/main.js': RIGHT });
  for (const line of ['init -q', 'config status.showUntrackedFiles no', 'add .bashrc', 'commit -qm dotfiles'])
    world.git('-C', world.home, ...line.split(' '));
  const { code, stderr } = await rungs(['review'], { cwd: join(world.home, 'code/app') });
  expect(code, stderr).toBe(0);
  expect(sent() + objectsIn(world, join(world.home, '.git'))).not.toContain(PRIVATE);
  expect(existsSync(join(world.home, 'code/app/.git'))).toBe(false);
});

test.each(['claude', 'codex'])('what the person edits while %s writes in place is not delivered', async (client) => {
  function meanwhile() {
    made.world.write({ 'notes.txt': PRIVATE, 'diary.txt': PRIVATE });
    return sh('npm test');
  }
  const steps = [sh(writes(RIGHT)), meanwhile];
  const made = await withGitHub({ writers: [steps], reviews: [ACCEPT], files: { 'notes.txt': '' } });
  const { code, stderr } = await made.solve(...DELIVER, '--client', client);
  expect([code, made.delivered()], stderr).toEqual([0, ['sum.js']]);
  expect(made.sent() + made.pushedObjects()).not.toContain(PRIVATE);
});

test('a commit that passes only beside an untracked file is not delivered', async () => {
  const { world, solve, created } = await withGitHub({
    writers: [edits('export { sum } from "./mine.js";')],
    reviews: [ACCEPT],
  });
  world.write({ 'mine.js': RIGHT });
  const { code, stdout } = await solve(...DELIVER);
  expect([code, created, stdout]).toEqual([3, [], expect.stringContaining('need mine.js')]);
  expect(world.git('worktree', 'list').split('\n')).toHaveLength(1);
});

test('in a worktree, work that rests on a new ignored file fails, and the next writer is told', async () => {
  const first = sh(`${writes(RIGHT, 'a.local.js')} && ${writes('export { sum } from "./a.local.js";')}`);
  const { solve, launches } = await crew({ writers: [[first], edits(RIGHT)], files: { '.gitignore': '*.local.js' } });
  const { report } = await solve(GOAL, ...ISOLATE, '--class', 'simple');
  expect(report.rounds.map(({ criteria }) => criteria[0].status)).toEqual(['FAILED', 'PASSED']);
  expect(launches[1].text).toContain('must not depend on them: a.local.js');
});

test('a new file whose name is not UTF-8 reaches the branch', async () => {
  const line = `${writes(RIGHT)} && touch "$(printf 'caf\\351')"`;
  const { world, solve } = await crew({
    writers: [[sh(line)]],
    files: { 'package.json': { type: 'module', scripts: { test: 'node --test test/sum.test.js' } } },
  });
  const { report, stderr } = await solve(GOAL, ...ISOLATE, '--class', 'simple', '--client', 'codex');
  expect(report.outcome, stderr + report.why).toBe('passed');
  expect(world.git('diff', '--name-only', 'main', report.branch)).toBe('"caf\\351"\nsum.js');
});

test('with git 2.20, work is reviewed and put on a branch', async () => {
  const { world, env, rungs } = await crew({ writers: [edits(RIGHT)], reviews: [ACCEPT, ACCEPT] });
  const old = { env: { PATH: `${wrapGit(world, GIT_2_20)}:${env.PATH}` } };
  expect((await rungs(['solve', GOAL, ...ISOLATE], old)).stdout).toContain('The commit is on branch');
  world.write({ 'sum.js': RIGHT });
  expect((await rungs(['review', '--base', 'main'], old)).code).toBe(0);
});
