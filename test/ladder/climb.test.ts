import { describe, expect, test } from 'vitest';
import { briefing } from '../../ladder/brief.ts';
import { mentionsIn } from '../../ladder/mentions.ts';
import { SUITE, story, times } from '../support/story.ts';

describe.each(['red', 'block'])('the ladder, failing by %s', (by) => {
  test.each([
    ['none', [], 'R0, 0, 0'],
    ['same finding twice, a claim between', ['A', 'A'], 'R1, 0, 1'],
    ['two different findings', ['A', 'B'], 'R0, 1, 0'],
    ['eight rounds of one finding', times(8), 'R5, 0, 4'],
    ['A+B, then A+C', ['AB', 'AC'], 'R1, 0, 1'],
    ['A, B, A, B', ['A', 'B', 'A', 'B'], 'R1, 0, 1'],
    ['A+B+C, A+B, A', ['ABC', 'AB', 'A'], 'R0, 1, 0'],
    ['progress, then none', ['ABC', 'A', 'A'], 'R1, 0, 1'],
    ['failures at the top', times(12), 'R5, 4, 4'],
  ])('%s', (_, rounds, where) => expect(story().fails(rounds, by).where()).toBe(where));

  test('same finding twice, same tree, no claim', () => {
    const s = story().fails(['A'], by);
    expect(s[by]('A').class).toBe('NOT_COUNTED');
    expect(s.where()).toBe('R0, 1, 0');
  });

  test('a claim on an unchanged tree starts a new round', () => {
    const s = story().fails(['A'], by);
    s.claim();
    expect(s[by]('A').move).toMatchObject({ from: 'R0', to: 'R1', rule: 'repeat' });
  });

  test('eight rounds are blocked by the climb limit and need a grant, and six are not', () => {
    expect(story().fails(times(8), by).status()).toMatchObject({
      blocked_by: 'max_rung_climbs',
      needs_approval: true,
      waiting_for: ['R5', 'max_rung_climbs'],
    });
    expect(story().fails(times(6), by).status()).toMatchObject({ rung: 'R3', blocked_by: null, needs_approval: false });
  });

  test('A, A, then a pass', () => {
    const s = story().fails(['A', 'A'], by);
    s.attempt();
    expect((by === 'red' ? s.green() : s.accept()).move).toMatchObject({ from: 'R1', to: 'R0', rule: 'pass' });
    expect(s.where()).toBe('R0, 0, 0');
  });

  test('the numbers come from the table, and a repeat needs one finding throughout', () => {
    const three = 'failures_per_rung: 3\nmax_failed_rounds: 9';
    expect(story(three).fails(['A', 'A'], by).where()).toBe('R0, 2, 0');
    expect(story(three).fails(['AB', 'AC', 'AD'], by).where()).toBe('R1, 0, 1');
    expect(story(three).fails(['AB', 'BC', 'CD'], by).where()).toBe('R0, 2, 0');
  });
});

describe('a stall', () => {
  const gaps = [
    'The retry path has no test for a timeout yet',
    'the retry path has NO test for a timeout, yet.',
    'The retry path still has no test for a timeout yet',
  ];

  test('is three like gaps in a row', () => {
    const s = story();
    expect(gaps.map((gap) => s.incomplete(gap).class)).toEqual(['PROGRESS', 'STALL', 'STALL']);
    expect(s.where()).toBe('R1, 0, 1');
    expect(s.incomplete(gaps[0]).move).toBeUndefined();
  });

  test('is broken by another gap or by a BLOCK, and is off at zero', () => {
    const [other, blocked, off] = [story(), story(), story('stalled_rounds: 0')];
    for (const gap of [gaps[0], gaps[1], 'The docs are missing', gaps[2]]) other.incomplete(gap);
    for (const gap of [...gaps, ...gaps]) off.incomplete(gap);
    for (const gap of [gaps[0], gaps[1], undefined, gaps[2]]) gap ? blocked.incomplete(gap) : blocked.block();
    expect([other, blocked, off].map((s) => s.status().rung)).toEqual(['R0', 'R0', 'R0']);
  });

  test('is not cleared by green tests, only by an ACCEPT', () => {
    const s = story();
    for (const gap of gaps) s.incomplete(gap);
    s.green();
    expect(s.status().rung).toBe('R1');
    s.accept();
    expect(s.where()).toBe('R0, 0, 0');
  });
});

describe('a pass clears what it covers', () => {
  const oneFile = { test: { ...SUITE, selection: ['test/a.test.ts'] } };

  test('green tests do not clear a review, nor an ACCEPT the tests, nor one file the suite', () => {
    const [reviewed, tested] = [story().fails(['A', 'A'], 'block'), story().fails(['A', 'A'])];
    reviewed.green();
    tested.accept();
    tested.green(oneFile);
    tested.green({ test: { ...SUITE, runner: 'pytest' } });
    expect([reviewed.where(), tested.where()]).toEqual(['R1, 0, 1', 'R1, 0, 1']);
  });

  test('the suite clears one file', () => {
    const s = story();
    for (const _ of times(2)) {
      s.attempt();
      s.red('A', oneFile);
    }
    expect(s.green().move?.to).toBe('R0');
  });

  test('a finding that nobody checks within three claims is closed', () => {
    const s = story().fails(['A', 'A']);
    expect([s.attempt(), s.attempt(), s.attempt()].map(({ move }) => move?.rule)).toEqual([
      undefined,
      undefined,
      'stale',
    ]);
    expect(s.where()).toBe('R0, 0, 0');
  });

  test('a finding seen again in the middle of an attempt has been checked', () => {
    const s = story().fails(['A', 'A']);
    for (const _ of times(4)) {
      s.start();
      s.red('A');
      s.edit();
      s.stop();
    }
    expect(s.status().rung).toBe('R1');
  });
});

describe('a test that was red before the first claim', () => {
  const OLD = { findings: [{ id: 'billing > rounds half up', file: 'test/billing.test.ts' }] };
  function sixFailures(s, prompt) {
    const mention = () =>
      s.add({
        kind: 'spawn',
        client: 'claude',
        session: 's',
        call: 'c',
        door: 'shell',
        depth: 1,
        role: 'write',
        mode: 'warn',
        action: 'pass',
        rule: 'no-model',
        trace: [],
        mentions: mentionsIn(prompt, s.step().task, s.table),
      });
    s.red('', OLD);
    for (const _ of times(6)) {
      if (prompt) mention();
      s.attempt();
      s.red('', OLD);
    }
    return s.status().rung;
  }

  test("lifts a branch's task one rung at most", () => expect(sixFailures(story(), 'Fix the login page')).toBe('R1'));
  test('lifts a named task all the way', () => expect(sixFailures(story('', { named: true }))).toBe('R3'));
  test.each(['Make "Rounds half-up" pass', 'See test/billing.test.ts.', 'fix_rounds_half_up'])(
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
    expect(s.fails(times(3)).where()).toBe('R2, 0, 2');
  });

  test('can be waived for the whole repository, until it passes', () => {
    const s = story().fails(['A', 'A']);
    expect(s.add({ kind: 'waive', finding: { id: 'A' }, reason: 'flaky' }).move?.to).toBe('R0');
    s.claim({ task: 'other' });
    expect(s.red('A', { task: 'other' })).toMatchObject({ class: 'NOT_COUNTED', note: 'only waived tests failed' });
    expect(s.fails(['AB', 'AC']).where()).toBe('R0, 1, 0');
    s.green();
    expect(s.fails(['A', 'A']).where()).toBe('R1, 0, 1');
  });
});

describe('a task', () => {
  test('on a branch starts afresh after 12 idle hours, and a named one does not', () => {
    const [branch, named] = [story().fails(['A', 'A']), story('', { named: true }).fails(['A', 'A'])];
    branch.wait(11.9);
    expect(branch.where()).toBe('R1, 0, 1');
    for (const s of [branch, named]) s.wait(13);
    expect([branch.where(), named.where()]).toEqual(['R0, 0, 0', 'R1, 0, 1']);
  });

  test('is reset without losing its spend', () => {
    const s = story().fails(times(8));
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

  test.each([
    [undefined, 'R1'],
    ['R0', 'R1'],
    ['R3', 'R4'],
    ['R5', 'R6'],
  ])('by an author on %s is reviewed on %s', (rung, reviewer) => {
    const s = story();
    s.attempt({ rung });
    expect(s.status().reviewer_rung).toBe(reviewer);
  });
});

describe('the briefing', () => {
  const brief = (s, accounts = {}) => briefing(s.table, s.step().task, () => accounts);

  test('holds the last three failures, labelled, in 12,000 characters at most', () => {
    const s = story().fails(['A', 'B', 'C', 'D', 'E']);
    expect(brief(s).match(/> - \w/g)).toEqual(['> - C', '> - D', '> - E']);
    const long = brief(s, { reported: 'x\n'.repeat(50_000), said: 'y'.repeat(50_000) });
    expect(long.length).toBeLessThanOrEqual(12_000);
    expect(long.match(/\(verified\)|unverified/g)).toHaveLength(6);
  });

  test('is absent with no failure, or when it is turned off', () => {
    expect(brief(story())).toBeUndefined();
    expect(brief(story('briefing: { enabled: false }').fails(['A']))).toBeUndefined();
  });
});
