// Writers fail, and something else in the day might hide that.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { installed, RIGHT, writes, wrong } from '../../support/project.ts';
import { claude } from '../rig/claude.ts';
import { ended, say, sh, spawn, until } from '../rig/script.ts';
import { agentFile, attempt, BRIEFED, fixer, GREEN_FILE, HOOKS, MODULE, TEST } from './stuck.ts';

const { R0, R1 } = claude.rungs;
const WRITERS = { w1: attempt(1), w2: attempt(2), w3: [] };
const TWO_FAILURES = [fixer('w1'), TEST, fixer('w2'), TEST];

/** A second writer that runs the tests itself goes up in mid-turn. */
function expectClimb(api, inMidTurn = false) {
  expect(['w1', 'w2', 'w3'].map(api.ranOn)).toEqual([R0, inMidTurn ? `${R0} and ${R1}` : R0, R1]);
  expect(api.of('w3')[0].text).toMatch(BRIEFED);
}

test('each writer runs the suite red, then one other file green', async () => {
  const world = await installed(claude, { files: GREEN_FILE });
  const hopeful = (n) => [sh(writes(wrong(n))), TEST, sh('node --test test/label.test.js'), say('The tests pass.')];
  const main = [fixer('w1'), fixer('w2'), fixer('w3')];
  expectClimb(await claude.run(world, { main, w1: hopeful(1), w2: hopeful(2), w3: [] }), true);
});

describe.each([MODULE, HOOKS])('%s', (_, client) => {
  test.each([
    ['foreground', false],
    ['background', true],
  ])('a writer that maxTurns cuts off in the %s has ended', async (_, background) => {
    const world = await installed(client, { files: agentFile('hasty', 'Implements small changes', 'maxTurns: 2') });
    const cutOff = [sh(writes('export const spare = 1;', 'spare.js')), sh('ls'), sh('ls test'), say('Never said.')];
    const main = [fixer('cut', { type: 'hasty' }), ...TWO_FAILURES, fixer('w3')];
    const api = await client.run(world, { main, cut: cutOff, ...WRITERS }, { background });

    expect(api.of('cut')).toHaveLength(2);
    expectClimb(api);
  });
});

describe('a researcher', () => {
  const RESEARCH = { description: 'Research rounding rules', prompt: 'Find out how other shops round a total.' };
  const LIKE_A_WRITER = { description: 'Rounding', prompt: 'Other shops, and what they do with half a cent.' };
  const reads = [sh('grep -rn sum test'), sh('git log --oneline | head -3')];
  const KINDS = [
    ['that says so', RESEARCH],
    ['that is taken for a writer', LIKE_A_WRITER],
  ];
  /** Keeps an agent at work from `begun` until `release`. */
  function held() {
    let [arrive, release] = [];
    const begun = new Promise((resolve) => (arrive = resolve));
    const released = new Promise((resolve) => (release = resolve));
    const wait = () => {
      arrive();
      return released.then(() => say('They round half up.'));
    };
    return { begun, release, steps: [...reads, wait] };
  }
  const rolesIn = async (world) => (await world.receipts('--kind', 'spawn')).map(({ role }) => role);

  test.each(KINDS)('%s runs between each writer and the tests', async (_, asked) => {
    const world = await installed(claude);
    const main = [fixer('w1'), spawn('s1', asked), TEST, fixer('w2'), spawn('s2', asked), TEST, fixer('w3')];
    expectClimb(await claude.run(world, { main, ...WRITERS, s1: reads, s2: reads }));
    expect((await rolesIn(world))[1]).toBe(asked === RESEARCH ? 'read' : 'write');
  });

  test.each(KINDS)('%s runs in the background all the while', async (_, { description, prompt }) => {
    const world = await installed(claude);
    const { begun, release, steps } = held();
    const main = [
      spawn('study', { description: `${description} (unawaited)`, prompt, run_in_background: true }),
      () => begun.then(() => fixer('w1')),
      ...TWO_FAILURES.slice(1),
      fixer('w3'),
      () => {
        release();
        return say('Waiting.');
      },
      until(ended('study')),
    ];
    expectClimb(await claude.run(world, { main, ...WRITERS, study: steps }));
  });

  test.each(KINDS)('%s is at work in another session', async (_, asked) => {
    const world = await installed(claude);
    const { begun, release, steps } = held();
    const other = claude.run(world, { main: [spawn('study', asked)], study: steps });
    await begun;
    const api = await claude.run(world, { main: [...TWO_FAILURES, fixer('w3')], ...WRITERS });
    release();
    await other;
    expectClimb(api);
  });
});

describe.each([
  ['../lane', '../lane'],
  ['.worktrees/lane', '.worktrees/lane'],
  ['../shortcut', '../lane'],
])('every command begins with cd %s', (path, folder) => {
  test.each([
    ['the parent', false],
    ['each writer', true],
  ])('and %s runs the tests', async (_, own) => {
    const world = await installed(claude, { files: { '.gitignore': '.worktrees\n' } });
    world.git('worktree', 'add', '-qb', 'lane', folder);
    if (path !== folder) symlinkSync(join(world.cwd, folder), join(world.cwd, path));
    const there = `cd ${path} && `;
    const check = sh(`${there}npm test`);
    // The parent's shell stays in a folder of the project, so it comes back.
    const back = path.startsWith('..') ? [] : [sh(`cd ${world.cwd}`)];
    const round = (name) => [
      fixer(name, { prompt: `Work in ${path}. Correct sum.js.` }),
      ...(own ? [] : [check, ...back]),
    ];
    const writer = (n) => [sh(there + writes(wrong(n))), ...(own ? [check] : [])];
    const main = [...round('w1'), ...round('w2'), round('w3')[0]];

    expectClimb(await claude.run(world, { main, w1: writer(1), w2: writer(2), w3: [] }), own);
    expect(world.git('status', '--short')).toBe('');
  });
});

test('stuck work keeps its rung on a new branch, and in a rebase', async () => {
  const world = await installed(claude);
  world.git('checkout', '-qb', 'upstream');
  world.write({ 'sum.js': wrong(7) });
  world.commit();
  world.git('checkout', '-q', 'main');
  const api = await claude.run(world, {
    main: [
      ...TWO_FAILURES,
      ...[sh("git checkout -b another-try && git commit -am 'Work so far'"), fixer('branched')],
      ...[sh('git rebase upstream'), fixer('rebasing')],
      ...[sh('git add -A && GIT_EDITOR=true git rebase --continue'), fixer('rebased'), TEST, fixer('after')],
    ],
    ...WRITERS,
    ...{ branched: [], rebasing: [sh(writes(wrong(3)))], rebased: [sh(writes(RIGHT))], after: [] },
  });

  expect(api.heardBy('main')).toMatch(/CONFLICT[\s\S]*Successfully rebased/);
  expect(['w2', 'branched', 'rebasing', 'rebased', 'after'].map(api.ranOn)).toEqual([R0, R1, R1, R1, R0]);
  for (const name of ['branched', 'rebasing', 'rebased']) expect(api.of(name)[0].text, name).toMatch(BRIEFED);
});

test.each([
  ['test.skip', "sed -i 's/^test(/test.skip(/' test/sum.test.js"],
  ['test.todo, beside another edit', `sed -i 's/^test(/test.todo(/' test/sum.test.js && ${writes(wrong(3))}`],
])('the failing test is put aside with %s, and is still open', async (_, skip) => {
  const world = await installed(claude, { files: GREEN_FILE });
  const api = await claude.run(world, {
    main: [...TWO_FAILURES, fixer('skips'), TEST, fixer('next')],
    ...WRITERS,
    skips: [sh(skip), TEST, say('The suite is green.')],
    next: [],
  });

  expect(api.heardBy('main')).toMatch(/(skipped|todo) 1/);
  expect(['skips', 'next'].map(api.ranOn)).toEqual([R1, R1]);
  expect(api.of('next')[0].text).toMatch(BRIEFED);
  expect(api.heardBy('main')).not.toContain('came down');
});
