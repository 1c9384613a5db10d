import { describe, expect, test } from 'vitest';
import { masked } from '../../ladder/covers.ts';
import { on, PYTEST, SUITE, story, times } from '../support/story.ts';

const counts = (failed, passed, skipped = 0) => ({ counts: { failed, passed, skipped } });
const how = (how, id = 'A') => ({ findings: [{ id, how }] });
const file = (name) => ({ test: masked({ ...SUITE, selection: [name] }) });

describe('a failure', () => {
  test.each([
    ['AB', 'A', 'PROGRESS'],
    ['AB', 'AB', 'FAIL'],
    ['ABC', 'AD', 'FAIL'],
  ])('on %s and then on %s is %s', (first, second, expected) =>
    expect(story().fails([first]).claimed(second).class).toBe(expected),
  );

  test('is progress when one of two files that failed to load is left', () => {
    const s = story();
    const files = (...names) => ({ findings: names.map((file) => ({ id: file, file })) });
    s.claimed('', files('a.test.ts', 'b.test.ts'));
    expect(s.claimed('', files('a.test.ts')).class).toBe('PROGRESS');
  });

  test("of one check leaves another's findings open, and a test is one finding in both", () => {
    const s = on('R0');
    s.claimed('AB');
    expect([s.claimed('C', PYTEST).class, s.open()]).toEqual(['FAIL', ['A 1', 'B 1', 'C 1']]);
    expect(s.claimed('AC', PYTEST).move.to).toBe('R1');
    s.claim();
    s.green();
    expect(s.open()).toEqual(['C 0']);
  });

  test('is not hidden by another file that is green', () => {
    const s = on('R0');
    for (const _ of times(2)) {
      s.claimed('A');
      s.green(file('b.ts'));
    }
    expect(s.where()).toBe('R1, 0, 1');
  });
});

describe('in mid-turn', () => {
  test('a new finding is no failure, and is open from now', () => {
    const s = on('R0');
    expect([s.turn('A'), s.open()]).toEqual([
      { class: 'NOT_COUNTED', note: 'no attempt to fix this has been made yet' },
      ['A 0'],
    ]);
  });

  test('one that was red before is a failure, for the main agent and for a writer', () => {
    for (const writer of [false, true]) {
      const s = on('R0');
      if (writer) s.start();
      expect(times(3).map(() => s.turn('A').class)).toEqual(['NOT_COUNTED', 'FAIL', 'FAIL']);
      expect(s.where()).toBe('R1, 0, 1');
    }
  });

  test('a new finding beside one that counts for nothing says that it is new', () => {
    const s = story();
    s.red('O');
    expect(s.turn('OA').note).toBe('no attempt to fix this has been made yet');
  });

  test('edits to tests count, and code that was only checked out does not', () => {
    const s = on('R0');
    s.turn('A');
    expect(s.turn('A', { edited: false }).class).toBe('NOT_COUNTED');
    s.editTests();
    expect(s.red('A').class).toBe('FAIL');
  });

  test('a round that is reviewed counts as claimed', () => {
    const s = on('R0');
    s.turn('A');
    s.accept();
    expect(s.open()).toEqual(['A 1']);
  });
});

describe('progress', () => {
  test('is among the tests that both rounds ran', () => {
    const s = on('R0');
    s.claimed('AB', file('a.ts'));
    expect(s.claimed('AC').class).toBe('PROGRESS');
    const both = on('R0');
    both.claimed('P', PYTEST);
    both.claimed('AB');
    expect(both.claimed('AC').class).toBe('FAIL');
  });

  test('is not made by tests that count for nothing', () => {
    const s = story();
    s.red('AB');
    expect(s.claimed('A').class).toBe('NOT_COUNTED');
  });

  test.each([
    ['AB', counts(300, 0), 'AB', counts(270, 30), 'PROGRESS'],
    ['AB', counts(300, 0), 'CD', counts(270, 0), 'PROGRESS'],
    ['AB', counts(3, 0), 'CD', counts(2, 1), 'PROGRESS'],
    ['ABC', counts(3, 0), 'D', counts(2, 1), 'PROGRESS'],
    ['ABC', counts(3, 0), 'AD', counts(2, 1), 'FAIL'],
    ['AB', counts(300, 0), 'AB', counts(300, 30), 'FAIL'],
    ['AB', counts(300, 50), 'AB', counts(270, 10), 'FAIL'],
    ['AB', counts(300, 0), 'AB', {}, 'FAIL'],
    ['AB', {}, 'AB', counts(270, 30), 'FAIL'],
    ['AB', counts(300, 0), 'AB', { ...counts(270, 30), ...file('a.ts') }, 'FAIL'],
  ])('shows in the counts where names are cut off: %s %j, then %s %j', (first, before, second, after, expected) => {
    const s = on('R0');
    const cut = (names, more) => s.claimed(names, { ...more, partial: names.length < more.counts?.failed });
    cut(first, before);
    expect(cut(second, after).class).toBe(expected);
  });
});

describe('a test that fails in another way', () => {
  test.each([
    ['ab', 'R0, 1, 0'],
    ['abb', 'R1, 0, 1'],
    ['abc', 'R0, 1, 0'],
    ['abcd', 'R1, 0, 1'],
    [['a', undefined], 'R1, 0, 1'],
    [[undefined, 'a'], 'R1, 0, 1'],
  ])('counts for Rounds, and not for Repeat: %j', (ways, where) => {
    const s = on('R0');
    for (const way of ways) s.claimed('', how(way));
    expect(s.where()).toBe(where);
  });

  test('is compared with the last way that was known', () => {
    const s = on('R0', 'failures_per_rung: 3');
    for (const way of ['a', undefined, 'b']) s.claimed('', how(way));
    expect(s.open()).toEqual(['A 1']);
  });

  test('starts at no failures in mid-turn, and with no name may be another test', () => {
    const [named, nameless] = [on('R0'), on('R0')];
    expect([...'aab'].map((way) => named.turn('', how(way)).class)).toEqual(['NOT_COUNTED', 'FAIL', 'FAIL']);
    expect([...'aab'].map((way) => nameless.turn('', { how: way }).class)).toEqual([
      'NOT_COUNTED',
      'FAIL',
      'NOT_COUNTED',
    ]);
    expect([named.open(), nameless.open()]).toEqual([['A 0'], ['vitest 0']]);
  });
});

describe('a run that names no test', () => {
  test.each([
    ['before', [{ how: 'x' }, how('y')], ['A 0']],
    ['after', [how('y'), { how: 'x' }], ['A 0']],
    ['before a narrower one', [{ how: 'x' }, { ...how('y'), ...file('a.ts') }], ['A 0']],
    ['before a wider one', [{ how: 'x', ...file('a.ts') }, how('y')], ['A 0']],
    ['before another check', [{ how: 'x' }, { ...how('y'), ...PYTEST }], ['vitest 1', 'A 1']],
  ])('is one finding with a run that names it: %s', (_, runs, open) => {
    const s = on('R0');
    for (const run of runs) s.claimed('', run);
    expect(s.open()).toEqual(open);
  });

  test('adds nothing to a run of the same code that names its tests', () => {
    const s = on('R0');
    s.claimed('');
    s.red('AB');
    expect(s.open()).toEqual(['A 1', 'B 1']);
  });
});

describe('a finding closes', () => {
  const IN_FILE = { findings: [{ id: 'math > adds', file: 'a.ts' }], ...counts(1, 5, 1) };

  test.each([
    ['its file passes', file('a.ts'), true],
    ['another file passes', file('b.ts'), false],
    ['it is skipped by name', { skipped: ['other', 'adds'] }, false],
    ['it is skipped by its whole name', { skipped: ['math > adds'] }, false],
    ['another is skipped by name', { skipped: ['dds', 'other'], ...counts(0, 5, 2) }, true],
    ['one more is skipped and no more pass', counts(0, 5, 2), false],
    ['one more is skipped and one more passes', counts(0, 6, 2), true],
    ['as many are skipped as before', counts(0, 5, 1), true],
    ['more are skipped in another selection', { ...counts(0, 5, 2), ...file('a.ts') }, true],
  ])('or not, when %s', (_, run, closes) => {
    const s = on('R0');
    s.claimed('', IN_FILE);
    s.attempt();
    s.green(run);
    expect(s.open()).toHaveLength(closes ? 0 : 1);
  });

  test('when a red run leaves it out, unless that output was cut', () => {
    const [whole, cut] = [on('R0').fails(['AB']), on('R0').fails(['AB'])];
    whole.claimed('AC');
    cut.claimed('AC', { partial: true });
    expect([whole.open(), cut.open()]).toEqual([
      ['A 0', 'C 0'],
      ['B 0', 'A 0', 'C 0'],
    ]);
  });

  test('when it is red and green on one tree, which is flaky and counts for nothing', () => {
    const s = on('R0');
    for (const _ of times(4)) {
      s.attempt();
      s.green(file('a.ts'));
      expect(s.red('', IN_FILE)).toEqual({ class: 'NOT_COUNTED', note: 'these tests also passed on the same code' });
    }
    expect([s.where(), s.open()]).toEqual(['R0, 0, 0', []]);
  });
});
