import { describe, expect, test } from 'vitest';
import { SUITE, story, times } from '../support/story.ts';

const PYTEST = { test: { ...SUITE, runner: 'pytest' } };
const open = (s, key?) => s.status(key).open_findings.map(({ id, failures }) => `${id} ${failures}`);
const task = (s, key?) => s.step(key).task;
const run = (s, id, more?) => s.add({ kind: 'run', id, worktree: '/project', source: 'guard', ...more });
const waive = (s, id) => s.add({ kind: 'waive', finding: { id }, reason: 'flaky' });
/** A claim, then a red run. */
function round(s, names, more?) {
  s.claim();
  return s.red(names, more);
}

describe('a failure', () => {
  test.each([
    ['AB', 'A', 'PROGRESS'],
    ['AB', 'AB', 'FAIL'],
    ['ABC', 'AD', 'FAIL'],
  ])('on %s and then on %s is %s', (first, second, expected) =>
    expect(round(story().fails([first]), second).class).toBe(expected),
  );

  test('is progress when one of two files that failed to load is left', () => {
    const s = story();
    const files = (...names) => ({ findings: names.map((file) => ({ id: file, file })) });
    round(s, '', files('a.test.ts', 'b.test.ts'));
    expect(round(s, '', files('a.test.ts')).class).toBe('PROGRESS');
  });

  test("repeats only within its own check, and leaves another check's findings open", () => {
    const s = story();
    round(s, 'AB');
    expect(round(s, 'A', PYTEST).class).toBe('FAIL');
    expect(open(s)).toEqual(['A 1', 'B 1', 'A 1']);
  });

  test("keeps the check's output, the writer's account and the rung for the briefing", () => {
    const s = story();
    s.attempt({ log: 'said.txt', rung: 'R2' });
    expect(s.red('A', { log: 'run.txt' }).judged).toBe('R2');
    expect(s.block().judged).toBe('R2');
    expect(task(s).ladder.failures).toMatchObject([
      { rung: 'R0', log: 'run.txt', said: 'said.txt' },
      { rung: 'R0', said: 'said.txt' },
    ]);
  });

  test("or a pass judges the latest claim, on the task's rung if its author is unknown", () => {
    const s = story().fails(['A', 'A']);
    s.attempt({ rung: 'R3' });
    s.claim({ worktree: '/b', tree: 'b' });
    s.claim({ worktree: '/c', tree: 'c' });
    expect([s.green().judged, s.green().judged]).toEqual(['R3', undefined]);
    expect(s.accept().judged).toBe('R1');
    expect(story().accept().judged).toBeUndefined();
  });
});

describe('a red run that does not count says why', () => {
  test('before any claim, in an attempt, and a second time', () => {
    const s = story();
    s.start('away', { worktree: '/other' });
    expect(s.red().note).toBe('no fix has been claimed');
    s.start();
    expect(s.red().note).toBe('a writer is at work');
    s.edit();
    s.stop();
    s.red();
    expect(s.red().note).toBe('no new claim');
  });

  test('a criterion that is not a must, which does not use up the claim', () => {
    const s = story();
    const note = 'the criterion is not a must';
    expect(round(s, 'A', { criterion: 'should' })).toEqual({ class: 'NOT_COUNTED', note });
    expect(s.red('A', { criterion: 'must' }).class).toBe('FAIL');
  });

  test('a check that was green in its first run after the claim', () => {
    const s = story();
    s.claim();
    s.green();
    expect(s.red()).toEqual({ class: 'NOT_COUNTED', note: 'no new claim' });
  });
});

describe('red tests follow a claim', () => {
  test.each([
    ['begun after it', false, 'one', 'two', 'FAIL'],
    ['begun before it, on the tree that it claims', true, 'one', 'one', 'FAIL'],
    ['begun before it, on another tree', true, 'one', 'two', 'NOT_COUNTED'],
    ['begun before it, outside git', true, undefined, undefined, 'NOT_COUNTED'],
  ])('or not, when %s', (_, early, claimed, tree, expected) => {
    const s = story();
    if (!early) s.claim({ tree: claimed });
    run(s, 'tests', { test: SUITE, tree });
    if (early) s.claim({ tree: claimed });
    expect(s.red('A', { run: 'tests', tree }).class).toBe(expected);
  });

  test('outside git only in its own folder', () => {
    const s = story();
    s.claim({ tree: undefined });
    expect(s.red('A', { tree: undefined, worktree: '/other' }).class).toBe('NOT_COUNTED');
    expect(s.red('A', { tree: undefined }).class).toBe('FAIL');
  });

  test('until a writer starts in that worktree, whatever reviewers and other worktrees do', () => {
    const [s, interrupted] = [story(), story()];
    s.claim();
    s.start('r', { role: 'review' });
    s.start('away', { worktree: '/other' });
    s.claim({ worktree: '/third', tree: 'third' });
    interrupted.claim({ worktree: '/other', tree: 'other' });
    interrupted.claim();
    interrupted.start();
    expect([s.red().class, interrupted.red().class]).toEqual(['FAIL', 'NOT_COUNTED']);
  });

  test('and match the last failure only if their output was cut short and names nothing new', () => {
    const [s, fresh] = [story().fails(['AB']), story()];
    round(s, 'AC', { partial: true });
    expect(open(s)).toEqual(['A 0', 'C 0']);
    fresh.red('AB');
    round(fresh, '');
    expect(open(fresh)).toEqual(['A 1', 'B 1']);
  });
});

describe('tests that were red before the work began', () => {
  function old(names = 'A') {
    const s = story();
    s.red(names);
    return s;
  }

  test('stop counting after one climb', () =>
    expect(round(old().fails(['A', 'A']), 'A')).toMatchObject({
      class: 'NOT_COUNTED',
      note: 'these tests were red before the work began',
    }));

  test('use up their climb only when they alone caused it', () => {
    expect(old().fails(['AB', 'AC', 'A', 'A']).status().rung).toBe('R1');
    expect(old().fails(['AB', 'AB', 'A', 'A', 'A']).status().rung).toBe('R2');
    expect(old('ABCD').fails(['AE', 'BF', 'CG', 'DH', 'A', 'A']).status().rung).toBe('R2');
    expect(old('AB').fails(['AC', 'BD', 'AC', 'BD', 'A', 'A']).status().rung).toBe('R2');
  });

  test('count in full when a criterion runs them', () => {
    const s = old();
    for (const _ of times(4)) round(s, 'A', { criterion: 'must' });
    expect(s.status().rung).toBe('R2');
  });

  test('are known for each check, until that check passes', () => {
    const [kept, passed] = [old(), old()];
    kept.red('B', PYTEST);
    passed.green();
    const other = old();
    other.green(PYTEST);
    expect([kept, other, passed].map((s) => s.fails(times(4)).status().rung)).toEqual(['R1', 'R1', 'R2']);
  });

  test('are those of the latest run before a writer started', () => {
    const [rerun, during] = [old(), old('B')];
    rerun.red('B');
    during.start();
    during.red('A');
    during.edit();
    during.stop();
    expect([rerun, during].map((s) => s.fails(times(4)).status().rung)).toEqual(['R2', 'R2']);
  });

  test('include what the first writer saw before its change, and survive its own last run', () => {
    for (const seenBy of ['writer', 'parent']) {
      const s = story();
      if (seenBy === 'parent') s.red();
      s.start();
      if (seenBy === 'writer') s.red();
      s.edit();
      s.red();
      s.stop();
      expect(s.fails(times(3)).status().rung, seenBy).toBe('R1');
    }
  });

  test('do not include one that first failed after a claim', () => {
    const s = story().fails(['A']);
    s.red();
    expect(s.fails(times(3)).status().rung).toBe('R2');
  });
});

describe('a waiver', () => {
  test('closes that finding alone, and holds until its own check passes', () => {
    const s = story();
    round(s, 'C', PYTEST);
    round(s, 'AB');
    waive(s, 'A');
    expect(open(s)).toEqual(['C 1', 'B 1']);
    s.green(PYTEST);
    expect(round(s, 'A').note).toBe('only waived tests failed');
    expect(open(s)).toEqual([]);
  });

  test('may name a test that was red before the work, and sets aside none that was never seen', () => {
    const s = story();
    s.red('A');
    for (const id of 'AB') waive(s, id);
    round(s, 'AB');
    expect(open(s)).toEqual(['B 1']);
  });
});
