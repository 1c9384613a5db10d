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
      { class: 'NOT_COUNTED', note: 'nobody had tried to fix this yet' },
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
    expect(s.turn('OA').note).toBe('nobody had tried to fix this yet');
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

  test('shows in the counts of one run, beside another check', () => {
    const s = on('R0');
    s.claimed('A', { ...counts(300, 0), partial: true });
    s.claimed('A', { ...counts(270, 30), partial: true });
    s.green(PYTEST);
    expect(s.where()).toBe('R0, 1, 0');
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

describe('a test that stays red while more pass beside it', () => {
  test.each([
    ['more pass', counts(1, 2), {}, 'R0, 2, 0'],
    ['as many pass', counts(1, 1), {}, 'R1, 0, 1'],
    ['more fail too', counts(2, 2), {}, 'R1, 0, 1'],
    ['they are those of a wider run', counts(1, 2), file('a.ts'), 'R1, 0, 1'],
    ['nothing is counted', {}, {}, 'R1, 0, 1'],
  ])('is no repeat, but a failed round: %s', (_, second, first, expected) => {
    const s = on('R0');
    s.claimed('A', { ...counts(1, 1), ...first });
    s.claimed('A', second);
    const { rung, failed_rounds, climbs } = s.status();
    expect(`${rung}, ${failed_rounds}, ${climbs}`).toBe(expected);
  });

  test('is no failure at all if nobody is at work on it', () => {
    const s = story();
    s.claimed('A', counts(1, 1));
    expect(s.claimed('A', counts(1, 2)).class).toBe('NOT_COUNTED');
  });
});

describe('a re-review', () => {
  const block = (s, ...findings) => {
    s.attempt();
    return s.review({ verdict: 'BLOCK', findings: findings.map(([file, summary]) => ({ file, summary })) });
  };

  test.each([
    ['a.ts', 'NOT ADDRESSED: nothing there has moved', 'R1'],
    ['a.ts', 'PARTIALLY FIXED: half of it has moved', 'R1'],
    ['a.ts', 'the header is not addressed properly', 'R0'],
    ['b.ts', 'NOT ADDRESSED: nothing there has moved', 'R0'],
  ])('that says of %s %j leaves the job on %s', (file, summary, rung) => {
    const s = story();
    block(s, ['a.ts', 'totals ignore tax']);
    block(s, [file, summary]);
    expect(s.status().rung).toBe(rung);
  });

  test('means the nearest earlier finding, and dropping the other is progress', () => {
    const s = story('failures_per_rung: 3');
    block(s, ['a.ts', 'totals ignore tax']);
    block(s, ['a.ts', 'dates drift by one day'], ['a.ts', 'totals ignore tax']);
    expect(block(s, ['a.ts', 'NOT ADDRESSED: there is still no tax on any line']).class).toBe('PROGRESS');
    expect(s.status().open_findings.map(({ failures }) => failures)).toEqual([2]);
  });
});
