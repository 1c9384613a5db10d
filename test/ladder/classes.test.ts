import { describe, expect, test } from 'vitest';
import { classReceipt } from '../../ladder/classes.ts';
import { namedClass } from '../../ladder/classify.ts';
import { NAMED, story } from '../support/story.ts';

describe('a class', () => {
  const CRITICAL = { complexity: 'critical', work: 'task', source: 'tag' };
  const SIMPLE = { ...CRITICAL, complexity: 'simple' };
  const set = (s, found, solving?) => s.add(classReceipt(s.step(), found, solving));

  test('is recorded with what it buys, and its attempts only under solve', () => {
    const s = story('', NAMED);
    const guess = { ...CRITICAL, source: 'guess', because: 'auth' };
    expect(classReceipt(s.step(), guess)).toEqual({ kind: 'class', task: 'main', start: 'R1', ...guess });
    set(s, { ...SIMPLE, complexity: 'trivial' }, true);
    expect(s.fails(['A']).status()).toMatchObject({ rung: 'R1', class: 'trivial task (from its tag)' });
  });

  test.each([
    ['the same again', {}, {}, false, false],
    ['another complexity', {}, { complexity: 'simple' }, false, true],
    ['another kind', {}, { work: 'debug' }, false, true],
    ['another source', {}, { source: 'flag' }, false, true],
    ['the same under solve', {}, {}, true, true],
    ['a guess for a new solve', {}, { source: 'guess' }, true, true],
  ])('is recorded only if it changes something: %s', (_, old, next, solving, recorded) => {
    const s = story('', NAMED);
    set(s, { ...CRITICAL, ...old });
    expect(classReceipt(s.step(), { ...CRITICAL, ...next }, solving) !== undefined).toBe(recorded);
  });

  test.each([
    ['an untouched task', () => {}, 'R0'],
    ['one with a finding open', (s) => s.fails(['A']), 'R1'],
    ['one with a gap open', (s) => s.stalls(['docs']), 'R1'],
    ['one that has climbed', (s) => s.fails(['A', 'A']), 'R2'],
    ['one that a person has placed', (s) => s.add({ kind: 'reset', to: 'R3' }), 'R3'],
  ])('that is lower takes down only an untouched task: %s', (_, events, rung) => {
    const s = story('', NAMED);
    set(s, CRITICAL);
    expect(s.status().rung).toBe('R1');
    events(s);
    set(s, SIMPLE);
    expect(s.status().rung).toBe(rung);
  });

  test('starts on a rung that writes', () => {
    const start = (rung) => {
      const s = story('', NAMED);
      s.add({ kind: 'class', ...CRITICAL, start: rung });
      return s.status().rung;
    };
    expect(['R4', 'R6', 'gone'].map(start)).toEqual(['R5', 'R0', 'R0']);
  });

  test('that is guessed, or is on a branch, raises nothing and outlives nothing', () => {
    const [guessed, branch] = [story('', NAMED), story()];
    set(guessed, { ...CRITICAL, source: 'guess' });
    set(branch, CRITICAL);
    for (const s of [guessed, branch]) expect(s.status()).toMatchObject({ rung: 'R0', class: null });
  });

  test('that solve works under holds for its launches, until a session spawns', () => {
    const s = story();
    const trivial = { ...CRITICAL, complexity: 'trivial' };
    set(s, trivial, true);
    expect(classReceipt(s.step(), trivial, true)).toBeUndefined();
    s.spawn({ door: 'launch' });
    expect(s.status().failures_to_climb).toBe(1);
    s.claim({ session: undefined });
    expect(s.red('A', { session: undefined }).move.why).toBe('A still failed after 1 attempt');
    s.spawn();
    expect(s.status().failures_to_climb).toBe(2);
  });

  test('is chosen by a flag as well as by a tag', () => {
    const s = story('', NAMED);
    set(s, { ...CRITICAL, source: 'flag' });
    expect(s.status().rung).toBe('R1');
  });

  test("is no climb, so a cheaper author's failures still count", () => {
    const s = story('', NAMED);
    set(s, CRITICAL);
    s.attempt({ rung: 'R0' });
    expect(s.red().class).toBe('FAIL');
  });
});

test('a critical task starts on R1 and comes down to it, and no class takes away a rung that was earned', () => {
  const s = story('', NAMED);
  const set = (name) => s.add(classReceipt(s.step(), namedClass(name, 'tag')));
  set('critical');
  expect([s.where(), s.fails(['A', 'A']).where()]).toEqual(['R1, 0, 0', 'R2, 0, 1']);
  expect(s.green().move.to).toBe('R1');
  s.fails(['A', 'A']);
  set('trivial');
  expect([s.where(), s.green().move.to]).toEqual(['R2, 0, 1', 'R0']);
});
