import { describe, expect, test } from 'vitest';
import { masked } from '../../ladder/covers.ts';
import { on, PYTEST, SUITE, story, times } from '../support/story.ts';

const counts = (failed, passed, skipped = 0) => ({ counts: { failed, passed, skipped } });
const how = (how, id = 'A') => ({ findings: [{ id, how }] });
const file = (name) => ({ test: masked({ ...SUITE, selection: [name] }) });

describe('a run that names no test', () => {
  test.each([
    ['before', [{ how: 'x' }, how('y')], ['A 0']],
    ['after', [how('y'), { how: 'x' }], ['A 0']],
    ['before a narrower one', [{ how: 'x' }, { ...how('y'), ...file('a.ts') }], ['A 0']],
    ['before a wider one', [{ how: 'x', ...file('a.ts') }, how('y')], ['A 0']],
    ['after another check', [{ ...how('y'), ...PYTEST }, { how: 'x' }], ['A 1', 'vitest 1']],
    ['wider, after', [{ ...how('y'), ...file('a.ts') }, { how: 'x' }], ['A 0']],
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
    ['its file is skipped', { skipped: ['a.ts'] }, false],
    ['its suite is skipped', { skipped: ['math'] }, false],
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
      expect(s.red('', IN_FILE)).toEqual({ class: 'NOT_COUNTED', note: 'these also passed on the same code' });
    }
    expect([s.where(), s.open()]).toEqual(['R0, 0, 0', []]);
  });
});

describe('a test that is red in several runs of one round', () => {
  test.each([0, 1])('is one finding, at work if run %i says so, and either check can close it', (at) => {
    const s = story();
    s.red('A');
    s.claim();
    const runs = [{ test: SUITE }, PYTEST];
    for (const run of runs) s.red('A', { ...run, touched: run === runs[at] ? [0] : [] });
    expect(s.open()).toEqual(['A 1']);
    s.claim();
    s.green(runs[at]);
    expect(s.open()).toEqual([]);
  });

  test('is closed by any of the last three checks that it was red in', () => {
    const closes = (runners) => {
      const s = on('R0', 'failures_per_rung: 9');
      for (const runner of runners) s.claimed('A', { test: { ...SUITE, runner } });
      s.claim();
      s.green({ test: { ...SUITE, runner: 'a' } });
      return s.open().length === 0;
    };
    expect(['abc', 'abbcc', 'abcbc', 'abcd'].map(closes)).toEqual([true, true, true, false]);
  });
});
