import { describe, expect, test } from 'vitest';
import { briefing, reviewerBriefing } from '../../ladder/brief.ts';
import { awaitsReview } from '../../ladder/position.ts';
import { NAMED, on, PYTEST, SUITE, story, times } from '../support/story.ts';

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

describe('a claim', () => {
  test('closes only the findings that nobody has checked within three claims', () => {
    const s = story().fails(['AB']);
    s.claim();
    s.green(PYTEST);
    s.start();
    s.red('A');
    s.claim();
    expect(s.claim()).toEqual({ claim: true });
    expect(s.open()).toEqual(['A 1']);
  });

  test('that closes a stale finding still reports the climb that its own run caused', () => {
    const s = story();
    s.claimed('P', PYTEST);
    s.claim();
    s.claimed('A');
    s.start();
    s.edit();
    s.red();
    expect(s.stop().move).toMatchObject({ rule: 'repeat', to: 'R1' });
    expect(s.open()).toEqual(['A 0']);
  });

  test('closes a gap that nobody has named again within three claims', () => {
    const s = story();
    s.claim();
    s.stalls();
    expect(times(3).map(() => s.claim().move?.to)).toEqual([undefined, undefined, 'R0']);
    expect(s.status().gap).toBeNull();
  });

  test('does not undo a reset to a higher rung', () => {
    const s = story();
    s.add({ kind: 'reset', to: 'R2' });
    s.claim();
    expect(s.status().rung).toBe('R2');
  });
});

test('findings and gaps do not go stale in mid-turn', () => {
  const s = story().fails(['A'], 'block');
  s.stalls(['docs']);
  for (const _ of times(4)) {
    s.edit();
    s.green();
  }
  expect([s.open(), s.status().gap]).toEqual([['finding-a 1'], 'docs']);
});

test('an ACCEPT beside a gap or a BLOCK of the same code ends nothing', () => {
  for (const other of [(s) => s.incomplete('docs'), (s) => s.block('B')]) {
    const s = story('', NAMED).fails(['A', 'A'], 'block');
    s.attempt();
    s.launch({ verdict: 'ACCEPT' });
    other(s);
    expect(s.status()).toMatchObject({ rung: 'R1', review_launches: 1 });
  }
});

test.each([
  ['repeat: A still failed after 2 attempts in a row', (s) => s.fails(['AB']).claimed('AC')],
  ['repeat: a review raised finding-a after 2 attempts in a row', (s) => s.fails(['A'], 'block').claim() && s.block()],
  ['rounds: 4 attempts failed, the last on D and 1 more', (s) => s.fails([...'ABC']).claimed('DA')],
  ['stall: 3 reviews in a row named the same gap: no docs', (s) => s.stalls().at(-1)],
  ['pass: the tests (vitest) passed', (s) => s.fails(['A', 'A']).attempt() && s.green()],
  ['pass: a review accepted the work', (s) => s.fails(['A', 'A'], 'block').attempt() && s.accept()],
  ['pass: the checks that had failed now pass', (s) => s.red('O') && s.fails(['OA', 'OA']).claimed('O')],
  ['waive: A was waived', (s) => s.fails(['A', 'A']).waive('A')],
  [
    'stale: nobody checked its findings again in 3 claims',
    (s) => s.fails(['A', 'A']).claim() && s.claim() && s.claim(),
  ],
  [
    'undone: another result on the same code changed the outcome',
    (s) => s.fails(['A', 'A']).attempt() && s.green() && s.block(),
  ],
])('a move says why: %s', (expected, events) => {
  const { rule, why } = events(story()).move;
  expect(`${rule}: ${why}`).toBe(expected);
});

test('a job that stays where it was makes no move', () => expect(story().fails(['A']).green().move).toBeUndefined());

describe('the briefing', () => {
  const brief = (s, accounts = {}) => briefing(s.table, s.step().job, () => accounts);

  test('holds the last three failures, labelled, in 12,000 characters at most', () => {
    const s = on('R0').fails(['A', 'B', 'C', 'D', 'E']);
    expect(brief(s).match(/> - \w/g)).toEqual(['> - C', '> - D', '> - E']);
    const long = brief(s, { reported: 'x\n'.repeat(50_000), said: 'y'.repeat(50_000) });
    expect(long.length).toBeLessThanOrEqual(12_000);
    expect(long.match(/\(verified\)|unverified/g)).toHaveLength(6);
  });

  test('is absent with no failure, or when it is turned off', () => {
    expect(brief(story())).toBeUndefined();
    expect(brief(story('briefing: { enabled: false }').fails(['A']))).toBeUndefined();
  });

  test("has each failed check's own findings and output, the writer's account and the rung", () => {
    const s = on('R0');
    s.attempt({ log: 'said.txt' });
    s.green({ test: { ...SUITE, runner: 'jest' }, log: 'jest.txt' });
    s.red('P', { ...PYTEST, log: 'pytest.txt' });
    s.red('A', { log: 'vitest.txt' });
    s.block('R', { log: 'review.txt' });
    const told = s
      .step()
      .job.position.failures.map((it) => [it.rung, it.findings.map(({ id }) => id), it.log, it.said].join());
    expect(told).toEqual(['R0,P,pytest.txt,said.txt', 'R0,A,vitest.txt,said.txt', 'R0,finding-r,,said.txt']);
  });

  test('tells of progress, and not of tests that count for nothing', () => {
    const s = story();
    s.red('O');
    expect(brief(s.fails(['OAB', 'OA'])).match(/> - \w/g)).toEqual(['> - A', '> - B', '> - A']);
  });

  test('asks a reviewer for the JSON verdict, unless its own prompt fixes the format', () => {
    const s = story().fails(['A'], 'block');
    const [asked, formatted] = ['yes', 'no'].map((it) => reviewerBriefing(s.table, s.step().job, it));
    expect(asked).toMatch(/"verdict".*finding-a/s);
    expect([formatted.includes('"verdict"'), formatted.includes('finding-a')]).toEqual([false, true]);
  });
});

test("the order of a round's results changes neither its findings nor its briefing", () => {
  const results = [(s) => s.block('B'), (s) => s.red('P', PYTEST), (s) => s.block('A'), (s) => s.red('T')];
  const told = (order) => {
    const s = story();
    s.attempt();
    for (const at of order) results[at](s);
    return [s.open(), briefing(s.table, s.step().job, () => ({}))];
  };
  for (const [one, other] of [
    ['0123', '3210'],
    ['0123', '2301'],
    ['02', '20'],
  ])
    expect(told(one)).toEqual(told(other));
});

test('a job tracks its latest 200 findings, and one has come back only among the last 30 that failed', () => {
  const many = (name, count) => ({ findings: times(count).map((_, at) => ({ id: `${name}${at}` })), partial: true });
  const s = on('R0', 'stale_after_claims: 9');
  for (const name of 'abc') s.claimed('', many(name, 100));
  expect(s.open()).toHaveLength(200);
  expect([s.claimed('', many('a', 1)).class, s.status().rung]).toEqual(['FAIL', 'R0']);
});

test('a gap from below the rung adds nothing to a stall, and takes nothing from it', () => {
  const s = on('R1', 'stalled_rounds: 2');
  const low = () => [s.attempt({ rung: 'R0' }), s.incomplete('docs')];
  s.red('A', { tree: 'checked' });
  low();
  s.stalls(['docs']);
  low();
  expect([s.status().rung, s.stalls(['docs'])[0].move.to]).toEqual(['R1', 'R2']);
});

test("only a review can clear a gap or a review's finding", () => {
  const [tests, both, gap] = [story().fails(['A']), story().fails(['A']), story()];
  both.block();
  gap.stalls(['docs']);
  expect([tests, both, gap].map((s) => awaitsReview(s.step().job.position))).toEqual([false, true, true]);
});
