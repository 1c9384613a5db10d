import { describe, expect, test } from 'vitest';
import { HERE, NAMED, NEEDS, on, PYTEST, SUITE, story, times } from '../support/story.ts';

const refused = (s) => s.check({ execution: 'NOT_STARTED', needs: { rung: 'R6', limits: [] } });

describe('a person', () => {
  const LIMITS = ['max_rung_climbs', 'max_review_launches', 'max_total_review_usd'];
  const granted = (s) => s.status().grants.flatMap(({ rung, limits }) => [...(rung ? [rung] : []), ...limits]);

  test('grants a fresh allowance of a limit, which ends the wait', () => {
    const s = on('R5');
    refused(s);
    s.grant({ rung: 'R5', limits: ['max_rung_climbs'] });
    expect(s.status()).toMatchObject({ needs_approval: false, limits: { max_rung_climbs: { used: 0 } } });
  });

  test('grants for 12 hours, or until they revoke', () => {
    const s = story('', { named: true });
    s.grant({ rung: 'R5' });
    s.wait(11);
    s.grant({ rung: 'R6' });
    expect(granted(s)).toEqual(['R5', 'R6']);
    s.wait(1);
    s.grant({ rung: 'R6' });
    expect(s.step().task.grants.map(({ rung }) => rung)).toEqual(['R6', 'R6']);
    s.add({ kind: 'revoke' });
    expect(s.step().task.grants).toEqual([]);
  });

  test('has given no allowance of climbs to the next job', () => {
    const s = on('R2', 'limits: { max_rung_climbs: 1 }');
    s.grant({ limits: ['max_rung_climbs'] });
    s.attempt();
    s.green();
    expect(s.fails(times(4)).status().blocked_by).toBe('max_rung_climbs');
  });

  test('renews only the limit that they were shown', () => {
    const s = on('R1', '', NAMED);
    const used = () => LIMITS.map((limit) => s.status().limits[limit].used);
    const review = () => s.launch({ verdict: 'INCOMPLETE', gap: 'docs', cost_usd: 2 });
    review();
    s.grant({ limits: ['max_review_launches'] });
    review();
    expect(used()).toEqual([1, 1, 4]);
    s.grant({ limits: ['max_rung_climbs', 'max_total_review_usd'] });
    s.fails(times(2)).grant({ rung: 'R5' });
    expect(used()).toEqual([1, 1, 0]);
    s.attempt();
    s.accept();
    expect(used()[1]).toBe(0);
  });

  test('is no longer waited for once the task has come back down', () => {
    const [climbed, low] = [story().fails(['A', 'A']), story()];
    for (const s of [climbed, low]) {
      refused(s);
      s.green();
    }
    expect([climbed, low].map((s) => s.status().needs_approval)).toEqual([false, true]);
  });

  test('is not waited for by a writer whose work has passed, or to whom they said no', () => {
    const [passed, declined, headless] = [story(), story(), story()];
    for (const s of [passed, declined, headless])
      s.spawn({ id: 'asks', action: 'ask', needs: { rung: 'R5', limits: [] } });
    passed.green();
    declined.add({ kind: 'stop', spawn: 'asks', outcome: 'lost', declined: true });
    headless.add({ kind: 'stop', spawn: 'asks', outcome: 'lost' });
    expect([passed, declined, headless].map((s) => s.status().needs_approval)).toEqual([false, false, true]);
  });

  test('resets the class, the launches, the wait and the blocked trees', () => {
    const s = story('', NAMED);
    s.add({ kind: 'class', complexity: 'critical', work: 'task', source: 'tag', start: 'R1' });
    s.run('review');
    s.block();
    refused(s);
    s.add({ kind: 'reset' });
    expect(s.status()).toMatchObject({ rung: 'R0', class: null, review_launches: 0, needs_approval: false });
    expect(s.accept().class).toBe('PASS');
  });
});

test('a task is reset without losing its spend', () => {
  const s = on('R5');
  s.add({ kind: 'run', id: 'review', worktree: '/project', source: 'guard', reserve_usd: 5 });
  s.review({ verdict: 'INCOMPLETE', gap: 'docs', cost_usd: 1.5 }, { run: 'review' });
  s.add({ kind: 'reset', to: 'R2' });
  expect(s.status()).toMatchObject({
    rung: 'R2',
    climbs: 0,
    open_findings: [],
    needs_approval: false,
    spend_usd: 1.5,
  });
  s.add({ kind: 'reset' });
  expect(s.where()).toBe('R0, 0, 0');
});

test("a reset starts all of a task's jobs again, and a session works on the rung that the person chose", () => {
  const s = on('R1');
  const other = { ...HERE, session: 'other' };
  s.spawn(other);
  expect(s.add({ kind: 'reset', to: 'R2' })).toEqual({});
  expect([s.where('main', HERE), s.where('main', other), s.status().other_jobs]).toEqual(['R2, 0, 0', 'R2, 0, 0', []]);
  s.attempt();
  expect(s.green().move).toMatchObject({ from: 'R2', to: 'R0' });
  s.fails(['A', 'A']).add({ kind: 'reset' });
  expect(s.decide({ model: 'sonnet/medium' }, { role: 'review' }).action).toBe('pass');
});

describe('a waiver', () => {
  test('closes that finding alone, and holds until its own check passes', () => {
    const s = story();
    s.claimed('C', PYTEST);
    s.claimed('AB');
    s.waive('A');
    expect(s.open()).toEqual(['C 1', 'B 1']);
    s.green(PYTEST);
    expect(s.claimed('A').note).toBe('only waived tests failed');
    expect(s.open()).toEqual([]);
  });

  test('may name a test that was red before the work, and sets aside none that was never seen', () => {
    const s = story();
    s.red('A');
    for (const id of 'AB') s.waive(id);
    s.claimed('AB');
    expect(s.open()).toEqual(['B 1']);
  });

  test('holds for the whole repository, until it passes', () => {
    const s = story().fails(['A', 'A']);
    expect(s.add({ kind: 'waive', finding: { id: 'A' }, reason: 'flaky' }).move?.to).toBe('R0');
    s.claim({ task: 'other' });
    expect(s.red('A', { task: 'other' })).toMatchObject({ class: 'NOT_COUNTED', note: 'only waived tests failed' });
    expect(s.fails(['AB', 'AC']).where()).toBe('R0, 1, 0');
    s.attempt();
    s.green();
    expect(s.fails(['A', 'A']).where()).toBe('R1, 0, 1');
  });

  test("frees every job, and leaves another task's wait alone", () => {
    const s = on('R1');
    s.check({ execution: 'NOT_STARTED', needs: NEEDS, task: 'other', session: undefined });
    expect(s.waive('A', { task: 'other' })).toEqual({});
    expect([s.where(), s.status('other').waiting_for]).toEqual(['R0, 0, 0', ['R5']]);
  });

  test("of one finding leaves the rest, and a late result still joins another job's round", () => {
    const s = on('R0').fails(['AB', 'AB']);
    expect([s.waive('B').move, s.where()]).toEqual([undefined, 'R1, 0, 1']);
    const other = on('R1');
    other.waive('Z');
    expect(other.green().move.to).toBe('R0');
  });

  test('of the only tests that a cut output names closes no other', () => {
    const s = on('R0').fails(['AB']);
    s.waive('A');
    s.claimed('A', { partial: true });
    expect(s.open()).toEqual(['B 1']);
  });

  test("brings a named task down to its class's rung", () => {
    const s = story('', NAMED);
    s.add({ kind: 'class', complexity: 'critical', work: 'task', source: 'tag', start: 'R1' });
    expect(s.fails(['A', 'A'], 'block').waive('finding-a').move).toMatchObject({ from: 'R2', to: 'R1' });
  });
});

describe('a waiver finds the check of a test', () => {
  test('that only the job still knows, or that only the repository does', () => {
    const [tracked, known] = [on('R0').fails(['BA']), story()];
    for (const runner of 'abcdefghijklm') tracked.green({ test: { ...SUITE, runner } });
    known.red('A', { task: 'other', session: 'other' });
    for (const s of [tracked, known]) {
      s.waive('A');
      expect(s.claimed('A').note).toBe('only waived tests failed');
    }
  });

  test("and another task's job comes down to the lowest rung, not to this one's class", () => {
    const s = on('R2');
    const login = { task: 'login', named: true };
    s.add({ kind: 'class', complexity: 'critical', work: 'task', source: 'tag', start: 'R1', ...login });
    s.run('review');
    s.waive('A', login);
    expect(s.status()).toMatchObject({ rung: 'R0', review_launches: 0 });
  });
});
