import { describe, expect, test } from 'vitest';
import { classReceipt } from '../../ladder/classes.ts';
import { apply, hasSeen, rulesId } from '../../ladder/replay.ts';
import { story, times } from '../support/story.ts';

const task = (s, key?) => s.step(key).task;
const run = (s, id, more?) => s.add({ kind: 'run', id, worktree: '/project', source: 'guard', ...more });
const grant = (s, more) => s.add({ kind: 'grant', via: 'terminal', limits: [], ...more });
const waive = (s, id) => s.add({ kind: 'waive', finding: { id }, reason: 'flaky' });
const refused = (s) => s.check({ execution: 'NOT_STARTED', needs: { rung: 'R6', limits: [] } });
const stalls = (s, count = 3) => times(count).map(() => s.incomplete('no docs'));

describe('a replay', () => {
  test('counts an event that is delivered twice once, for at least 1,000 receipts', () => {
    const s = story();
    s.claim();
    const [claim] = s.receipts;
    expect(apply(s.state, s.table, claim)).toEqual({});
    expect(task(s).claimCount).toBe(1);
    const add = (id) => apply(s.state, s.table, { ...claim, kind: 'told', id: String(id) });
    for (let id = 2; id <= 1250; id++) add(id);
    expect(hasSeen(s.state, claim.id)).toBe(true);
    add(1251);
    expect(['251', '252', '1251'].map((id) => hasSeen(s.state, id))).toEqual([false, true, true]);
  });

  test('is cached for as long as the settings that it depends on hold', () => {
    const { table } = story();
    const same = (change) => rulesId({ ...table, ...change }) === rulesId(table);
    const rungs = (change) => ({ rungs: table.rungs.map((rung) => ({ ...rung, ...change })) });
    expect([{ mode: 'enforce' }, rungs({ claude: 'other' })].map(same)).toEqual([true, true]);
    expect([rungs({ review_only: true }), { failures_per_rung: 9 }, { idle_hours: 1 }].filter(same)).toEqual([]);
  });

  test('counts idle hours from the latest receipt, even if a clock has gone back', () => {
    const s = story().fails(['A', 'A']);
    s.wait(8);
    s.add({ kind: 'told' });
    s.add({ kind: 'told', at: s.receipts[0].at });
    s.wait(11.5);
    expect(s.where()).toBe('R1, 0, 1');
    s.wait(0.5);
    expect(s.where()).toBe('R0, 0, 0');
  });

  test('keeps a task named once any receipt has named it', () => {
    const s = story();
    s.claim({ named: true });
    s.fails(['A', 'A']).wait(24);
    expect(s.where()).toBe('R1, 0, 1');
  });
});

describe('the parent is told why a task moved', () => {
  const why = (s) => `${task(s).news.rule}: ${task(s).news.why}`;

  test.each([
    ['repeat: vitest failed 2 times in a row on A', (s) => s.fails(['AB', 'AC'])],
    ['rounds: 4 attempts failed, the last on D, E', (s) => s.fails(['A', 'B', 'C', 'DE'])],
    ['stall: 3 reviews in a row named the same gap: no docs', stalls],
    ['pass: vitest passed', (s) => s.fails(['A', 'A']).green()],
    ['pass: a review accepted the work', (s) => [s.fails(['A', 'A'], 'block').attempt(), s.accept()]],
    ['waive: A was waived', (s) => waive(s.fails(['A', 'A']), 'A')],
    [
      'stale: nobody checked its findings again in 3 claims',
      (s) => [s.fails(['A', 'A']), s.claim(), s.claim(), s.claim()],
    ],
  ])('%s', (expected, events) => {
    const s = story();
    events(s);
    expect(why(s)).toBe(expected);
  });

  test('once, and not when it has stayed where it was', () => {
    const s = story().fails(['A', 'A']);
    s.add({ kind: 'told' });
    expect(task(s).news).toBeUndefined();
    expect(story().fails(['A']).green().move).toBeUndefined();
  });
});

describe('a person', () => {
  const LIMITS = ['max_rung_climbs', 'max_review_launches', 'max_total_review_usd'];
  const granted = (s) => s.status().grants.flatMap(({ rung, limits }) => [...(rung ? [rung] : []), ...limits]);

  test('grants a fresh allowance of a limit, which ends the wait', () => {
    const s = story().fails(times(8));
    refused(s);
    grant(s, { rung: 'R5', limits: ['max_rung_climbs'] });
    expect(s.status()).toMatchObject({ needs_approval: false, limits: { max_rung_climbs: { used: 0 } } });
  });

  test('grants for 12 hours, or until they revoke', () => {
    const s = story('', { named: true });
    grant(s, { rung: 'R5' });
    s.wait(11);
    grant(s, { rung: 'R6' });
    expect(granted(s)).toEqual(['R5', 'R6']);
    s.wait(1);
    grant(s, { rung: 'R6' });
    expect(task(s).grants.map(({ rung }) => rung)).toEqual(['R6', 'R6']);
    s.add({ kind: 'revoke' });
    expect(task(s).grants).toEqual([]);
  });

  test.each([
    ['green tests', (s) => s.green(), LIMITS.slice(1)],
    ['an ACCEPT', (s) => s.accept(), LIMITS.slice(2)],
    ['a reset', (s) => s.add({ kind: 'reset' }), LIMITS.slice(2)],
  ])('has given no allowance of a count that starts again after %s', (_, event, left) => {
    const s = story();
    grant(s, { limits: LIMITS });
    event(s);
    expect(granted(s)).toEqual(left);
  });

  test('is no longer waited for once the task has come back down', () => {
    const [climbed, low] = [story().fails(['A', 'A']), story()];
    for (const s of [climbed, low]) {
      refused(s);
      s.green();
    }
    expect([climbed, low].map((s) => s.status().needs_approval)).toEqual([false, true]);
  });

  test('resets the class, the launches, the wait and the blocked trees', () => {
    const s = story();
    s.add({ kind: 'class', complexity: 'critical', work: 'task', source: 'tag', start: 'R1' });
    run(s, 'review');
    s.block();
    refused(s);
    s.add({ kind: 'reset' });
    expect(s.status()).toMatchObject({ rung: 'R0', class: null, review_launches: 0, needs_approval: false });
    expect(s.accept().class).toBe('PASS');
  });
});

describe('a class', () => {
  const CRITICAL = { complexity: 'critical', work: 'task', source: 'tag' };
  const SIMPLE = { ...CRITICAL, complexity: 'simple' };
  const set = (s, found, solving?) => s.add(classReceipt(s.step(), found, solving));

  test('is recorded with what it buys, and its attempts only under solve', () => {
    const s = story();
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
    ['a guess after a tag', {}, { source: 'guess' }, false, false],
    ['a guess after a flag', { source: 'flag' }, { source: 'guess' }, false, false],
    ['a new guess', { source: 'guess' }, { source: 'guess', work: 'debug' }, false, true],
    ['a guess for a new solve', {}, { source: 'guess' }, true, true],
  ])('is recorded only if it changes something: %s', (_, old, next, solving, recorded) => {
    const s = story();
    set(s, { ...CRITICAL, ...old });
    expect(classReceipt(s.step(), { ...CRITICAL, ...next }, solving) !== undefined).toBe(recorded);
  });

  test.each([
    ['an untouched task', () => {}, 'R0'],
    ['one with a finding open', (s) => s.fails(['A']), 'R1'],
    ['one with a gap open', (s) => stalls(s, 1), 'R1'],
    ['one that has climbed', (s) => s.fails(['A', 'A']), 'R2'],
    ['one that a person has placed', (s) => s.add({ kind: 'reset', to: 'R3' }), 'R3'],
  ])('that is lower takes down only an untouched task: %s', (_, events, rung) => {
    const s = story();
    set(s, CRITICAL);
    expect(s.status().rung).toBe('R1');
    events(s);
    set(s, SIMPLE);
    expect(s.status().rung).toBe(rung);
  });

  test('starts on a rung that writes', () => {
    const start = (rung) => {
      const s = story();
      s.add({ kind: 'class', ...CRITICAL, start: rung });
      return s.status().rung;
    };
    expect(['R4', 'R6', 'gone'].map(start)).toEqual(['R5', 'R0', 'R0']);
  });
});
