import { describe, expect, test } from 'vitest';
import { knownRed } from '../../ladder/known.ts';
import { NAMED, NO_TREE, PYTEST, SUITE, story, times } from '../support/story.ts';

describe("a test that was red before the job's first change", () => {
  const OLD = { findings: [{ id: 'billing > rounds half up', file: 'test/billing.test.ts' }] };
  function sixFailures(s, prompt) {
    s.red('', OLD);
    for (const _ of times(6)) {
      if (prompt) s.prompt(prompt);
      s.attempt();
      s.red('', OLD);
    }
    return s.status().rung;
  }

  test('counts for nothing while nobody is at work on it, on a branch or a named task', () => {
    const [branch, named] = [story(), story('', NAMED)];
    expect([sixFailures(branch, 'Fix the login page'), sixFailures(named)]).toEqual(['R0', 'R0']);
    expect([branch.open(), branch.red('', OLD).note]).toEqual([
      [],
      'it failed before this work, and no prompt or edit points at it',
    ]);
  });

  test.each(['Make "Rounds half-up" pass', 'See test/billing.test.ts.', 'fix_rounds_half_up', 'Make the tests pass'])(
    'counts in full when a spawn says: %s',
    (prompt) => expect(sixFailures(story(), prompt)).toBe('R3'),
  );

  test('does not hide a new failure beside it', () => {
    const s = story();
    s.red('O');
    expect(s.fails(times(4, 'OA')).where()).toBe('R2, 0, 2');
  });

  test("is not the first writer's own last run", () => {
    const s = story();
    s.start();
    s.edit();
    s.red('A');
    s.stop();
    expect(s.fails(times(3)).where()).toBe('R1, 0, 1');
  });

  test.each([
    ['a criterion runs it', { criterion: 'must' }],
    ['a command line selects it', { mentions: ['any'] }],
    ['its file is edited', { touched: [1] }],
  ])('counts in full when %s', (_, sign) => {
    const s = story();
    s.red('OA');
    for (const _ of times(4)) s.claimed('OA', sign);
    expect([s.status().rung, s.open().includes('A 0'), s.open().length]).toEqual(['R2', true, sign.touched ? 1 : 2]);
  });

  test("is not put to work by a reviewer's prompt, another session's, or one from before the last pass", () => {
    const s = story();
    s.red('A');
    s.prompt('Fix the failing tests');
    s.green(PYTEST);
    s.prompt('Fix the failing tests', { role: 'review' });
    s.prompt('Fix the failing tests', { session: 'other' });
    expect(s.fails(times(4)).status().rung).toBe('R0');
  });

  test('stays at work through a pass, while its writer is live or a finding is open', () => {
    for (const busy of [(s) => s.spawn(), (s) => s.block()]) {
      const s = story();
      s.red('A');
      s.prompt('Fix the failing tests');
      s.edit();
      busy(s);
      s.green(PYTEST);
      expect(s.claimed('A').class).toBe('FAIL');
    }
  });

  test('includes what the first writer saw before its change, and holds outside git', () => {
    const [s, outside] = [story(), story()];
    s.start();
    s.red();
    s.edit();
    s.red();
    s.stop();
    outside.red('A', NO_TREE);
    for (const _ of times(4)) {
      outside.claim(NO_TREE);
      outside.red('A', NO_TREE);
    }
    expect([s.fails(times(3)).where(), outside.where()]).toEqual(['R0, 0, 0', 'R0, 0, 0']);
  });

  test('is an unknown command that counts in full when it follows a claim', () => {
    const [script, suite] = [story(), story()];
    const test = { ...SUITE, runner: 'sh', filters: ['=abc'] };
    for (const [s, more] of [
      [script, { test }],
      [suite, { test: { ...SUITE, filters: ['-t'] } }],
    ]) {
      s.red('', more);
      s.turn('', more);
      expect(s.open()).toEqual([]);
      for (const _ of times(4)) s.claimed('', more);
    }
    expect([script.status().rung, suite.status().rung]).toEqual(['R2', 'R0']);
  });
});

describe('a test that is not known to have been green, and that nobody is at work on', () => {
  test('counts only after a claim', () => {
    const s = story();
    expect(times(3).map(() => s.turn('A').note)).toEqual(
      times(3, 'it failed before this work, and no prompt or edit points at it'),
    );
    expect([s.open(), s.claimed('A').class]).toEqual([[], 'FAIL']);
  });

  test.each([0, 1, 2])('lifts a job %i times, if that is baseline_climbs', (count) => {
    const s = story(`baseline_climbs: ${count}`).fails(times(8));
    expect([s.status().climbs, s.open()]).toEqual([count, count ? ['A 0'] : []]);
  });

  test.each([
    [['AB', 'AB', 'A', 'A', 'A', 'A'], 'R2'],
    [['AB', 'AC', 'A', 'A', 'A'], 'R1'],
  ])('uses up its climb only when it alone caused it: %j', (rounds, rung) => {
    const s = story();
    for (const names of rounds) s.claimed(names, { touched: [1] });
    expect(s.status().rung).toBe(rung);
    expect(s.claimed('AD', { touched: [1] }).class).toBe('FAIL');
  });

  test('keeps its climb through a stall, or a Rounds climb that other tests caused', () => {
    const [stalled, mixed] = [story(), story('max_failed_rounds: 2', NAMED)];
    stalled.stalls();
    for (const names of 'BC') mixed.claimed(names, { ...PYTEST, touched: [0] });
    expect([stalled, mixed].map((s) => s.fails(times(4)).status().rung)).toEqual(['R2', 'R2']);
  });
});

describe('what is known of a test outlives the job', () => {
  const many = (count) => ({ findings: times(count).map((_, at) => ({ id: `t${at}` })) });

  test.each([
    ['it was green', (s) => s.green(), 'R2'],
    ['it was red', (s) => s.red('A'), 'R0'],
    ['it was red beside another', (s) => [s.red('B'), s.turn('AB'), s.turn('A'), s.green(PYTEST)], 'R0'],
    ['it was red and then green', (s) => [s.red('A'), s.edit(), s.green()], 'R2'],
    ['it was red and then only another test was', (s) => [s.red('A'), s.turn('B')], 'R2'],
    ['it was red, green and red', (s) => [s.red('A'), s.edit(), s.green(), s.turn('A')], 'R0'],
    ['it was red, and missing from a cut output', (s) => [s.red('A'), s.turn('B', { partial: true })], 'R0'],
    ['it was flaky', (s) => [s.green(), s.red('A')], 'R2'],
    ['it was flaky, red first', (s) => [s.red('A'), s.green()], 'R2'],
    ['it was green before another check ran', (s) => [s.green(), s.green(PYTEST)], 'R2'],
    ['only another check ran', (s) => s.green(PYTEST), 'R1'],
    ['it was missing from a cut output', (s) => s.red('B', { partial: true }), 'R1'],
    ['it was green before a cut output', (s) => [s.green(), s.turn('B', { partial: true })], 'R2'],
    ['100 others were red', (s) => s.red('', many(100)), 'R2'],
    ['too many others were red to keep', (s) => s.red('', many(101)), 'R1'],
    [
      'it was red while writers overlapped',
      (s) => [s.start('a'), s.start('b'), s.turn('A'), s.stop('a'), s.stop('b')],
      'R1',
    ],
  ])('four failures a day later, if %s', (_, events, rung) => {
    const s = story();
    events(s);
    s.wait(24);
    expect(s.fails(times(4)).status().rung).toBe(rung);
  });

  test('the tests that are known to be red are listed once, until they pass', () => {
    const s = story();
    s.red('ABC');
    s.turn('AB');
    expect(knownRed(s.state.repo.known).map(({ id }) => id)).toEqual(['A', 'B']);
  });

  test('a pass of the same round does not make a test known', () => {
    const s = story();
    s.edit();
    s.red('B');
    s.red('AB');
    expect(s.open()).toEqual([]);
  });
});
