import { describe, expect, test } from 'vitest';
import { HOUR } from '../../base/time.ts';
import { admit, gateOpener, lastResult, remember, resultLine } from '../../ladder/reruns.ts';
import { stepAt } from '../../ladder/seats.ts';
import { emptyState } from '../../ladder/state.ts';
import { SUITE, story } from '../support/story.ts';
import { shippedTable } from '../support/table.ts';

const NOW = Date.UTC(2027, 0, 1);
const table = shippedTable();
const SAME = { worktree: '/project', tree: 't1', identity: 'i1', test: SUITE };

/** Each check is remembered as receipt r1, r2 and so on. `run` is its start receipt. */
function given(...checks) {
  const state = emptyState();
  for (const { run, ...check } of checks) {
    const id = `r${++state.repo.seq}`;
    const at = new Date(NOW).toISOString();
    remember(state.repo, { id, at, execution: 'COMPLETED', result: 'green', ...SAME, ...check }, run);
  }
  return stepAt(state, table, NOW, { task: 'main', named: true });
}

const ask = (step, more) => admit(step, { ...SAME, ...more });
const red = { result: 'red' };

describe('an identical run', () => {
  test('is refused with the earlier result and its log', () => {
    expect(ask(given({ ...red, exit: 1, log: 'a.log' }))).toMatchObject({
      kind: 'identical',
      mayRepeat: true,
      earlier: { id: 'r1', result: 'red', exit: 1, log: 'a.log' },
    });
  });

  test('is refused while the first is still running', () => {
    const step = given();
    step.state.repo.runs = [{ id: 'plain' }, { id: 'other', identity: 'i2' }, { id: 'first', identity: 'i1' }];
    expect(ask(step)).toMatchObject({ kind: 'running', run: { id: 'first' } });
    expect(ask(step, { identity: undefined }).kind).toBe('run');
  });

  test.each([
    ['another identity', {}, { identity: 'i2' }],
    ['no identity', { identity: undefined }, { identity: undefined }],
    ['no tree', { tree: undefined }, {}],
    ['no result', { result: undefined }, {}],
    ['no end', { execution: 'INTERRUPTED' }, {}],
  ])('is not one with %s', (_, first, second) => {
    expect(ask(given(first), { repeat: 'flaky', reason: 'release', ...second })).toEqual({ kind: 'run' });
  });

  test('is new after 12 hours, or if the clock has gone back as far', () => {
    const kinds = [12 * HOUR - 1, 12 * HOUR, -12 * HOUR].map((gap) => ask({ ...given({}), now: NOW + gap }).kind);
    expect(kinds).toEqual(['identical', 'run', 'run']);
  });

  test('may be repeated once, with its reason recorded', () => {
    const repeat = { repeat: 'flaky' };
    expect(ask(given({ run: {} }), repeat)).toEqual({ kind: 'run', repeat: true, excuse: 'flaky' });
    expect(ask(given({}, { run: { repeat: true } }), repeat)).toMatchObject({ kind: 'identical', mayRepeat: false });
  });

  test('has its repeats counted by identity, whatever their results', () => {
    const again = { run: { repeat: true } };
    expect(ask(given({}, again, { identity: 'i2', hash: 'other' }, { ...again, ...red })).earlier.repeats).toBe(2);
    expect(ask(given(again)).earlier.repeats).toBe(1);
  });

  test.each([
    ['green', 'green', 'reuse'],
    ['green', 'ACCEPT', 'reuse'],
    ['green', 'red', 'identical'],
    ['green', 'BLOCK', 'identical'],
    ['any', 'red', 'reuse'],
    [undefined, 'green', 'identical'],
  ])('that would reuse a %s result, after %s: %s', (reuse, result, kind) => {
    expect(ask(given({ result }), { reuse })).toMatchObject({ kind, earlier: { id: 'r1' } });
  });

  test.each([
    ['red', '/project', 6, 'run'],
    ['red', '/project', 5, 'identical'],
    ['red', '/elsewhere', 6, 'identical'],
    ['green', '/project', 6, 'identical'],
  ])('after a %s run begun at receipt 5, and a claim in %s at %i: %s', (result, path, seq, kind) => {
    const step = given({ result, run: { seq: 5 } });
    step.state.repo.worktrees = [{ path, claim: { seq } }];
    expect(ask(step).kind).toBe(kind);
  });

  test('never reuses a result that the same check has since contradicted on that tree', () => {
    const reused = (later) => ask(given({}, { identity: 'i2', hash: 'other', ...later }), { reuse: 'green' }).kind;
    const unrelated = [{ worktree: '/elsewhere' }, { test: { ...SUITE, selection: ['a'] } }];
    expect([reused(red), reused({})]).toEqual(['run', 'reuse']);
    expect(unrelated.map((it) => reused({ ...red, ...it }))).toEqual(['reuse', 'reuse']);
  });

  test.each([
    ['on another tree', { tree: 't2', identity: 'i2' }, 'run'],
    ['in another environment', { identity: 'i2' }, 'run'],
    ['with no result', { result: undefined, execution: 'INTERRUPTED' }, 'run'],
    ['without the guard, on another tree', { tree: 't2', identity: undefined, hash: 'line' }, 'run'],
    ['no further than a refusal', { result: undefined, execution: 'NOT_STARTED' }, 'identical'],
    ['in another worktree', { tree: 't2', identity: 'i2', worktree: '/elsewhere' }, 'identical'],
  ])('once its command has run %s: %s', (_, later, kind) => expect(ask(given({}, later)).kind).toBe(kind));
});

test('the last result is that of one check on one tree, however it was run', () => {
  const plain = { identity: undefined };
  const step = given({}, plain, { ...plain, tree: 't2' }, { ...plain, test: undefined });
  expect([lastResult(step, SAME).id, lastResult(step, { ...SAME, tree: 't3' })]).toEqual(['r2', undefined]);
});

describe('the gate for a full run', () => {
  const full = { identity: 'full', full: true };

  test.each([
    [{}, 'a focused run of this code was green'],
    [red, undefined],
    [{ tree: 't2' }, undefined],
    [{ full: true }, undefined],
  ])('after a run with %j is opened by: %s', (check, opener) => {
    const step = given({ ...red, tree: 't0' }, check);
    expect([gateOpener(step, 't1'), ask(step, full).kind]).toEqual([opener, opener ? 'run' : 'gate']);
  });

  test('is opened by an accepted review of the same tree', () => {
    const s = story();
    const opener = (tree) => gateOpener(s.step(), tree);
    s.accept({ tree: undefined });
    expect(opener(undefined)).toBeUndefined();
    s.red('A', { tree: 't1' });
    expect(opener('t1')).toBeUndefined();
    s.accept({ tree: 't1' });
    expect([opener('t1'), opener('t2')]).toEqual(['a review accepted this code', undefined]);
    s.block('A', { tree: 't1' });
    expect(opener('t1')).toBeUndefined();
  });

  test('gives way to a reason, which is recorded only if it was needed', () => {
    const more = { ...full, reason: 'release' };
    expect([ask(given(), more), ask(given({}), more)]).toEqual([{ kind: 'run', excuse: 'release' }, { kind: 'run' }]);
  });
});

test('review limits stop a review that does not fit, and never a test run', () => {
  const step = given();
  step.task.spend.byRole.review = 55;
  expect(ask(step, { reserve_usd: 5 }).kind).toBe('run');
  expect(ask(step, { reserve_usd: 6 })).toEqual({ kind: 'limit', needs: { limits: ['max_total_review_usd'] } });
  Object.assign(step.task, { named: true });
  step.job.launches = 8;
  expect(ask(step).kind).toBe('run');
});

const failing = (names) => ({ ...red, findings: [...names].map((id) => ({ id })) });

test.each([
  [{}, 'green (receipt r1).'],
  [{ log: 'a.log' }, 'green (receipt r1). Its output is in a.log'],
  [failing('ABC'), 'red on A, B, C (receipt r1).'],
  [failing('ABCD'), 'red on A, B, C and more (receipt r1).'],
  [{ ...failing('A'), partial: true }, 'red on A and more (receipt r1).'],
])('an earlier result of %j is told in one line', (check, expected) => {
  expect(resultLine(ask(given(check)).earlier, NOW + 5000)).toBe(`The result, 5 s ago, was ${expected}`);
});

test('a result says who ran it: the agent, or else the session', () => {
  const by = (check) => ask(given({ session: 's', ...check })).earlier.by;
  expect([by({ agent: 'w' }), by()]).toEqual(['w', 's']);
});
