import { describe, expect, test } from 'vitest';
import { testOutcome } from '../../checks/outcome.ts';
import { readVerdict } from '../../checks/verdict.ts';
import { SUITE, story } from '../support/story.ts';

describe('a review', () => {
  test('BLOCK with a named finding is a FAIL, once for each tree or claim', () => {
    const s = story('failures_per_rung: 9\nmax_failed_rounds: 9');
    const classes = [() => {}, () => {}, s.edit, s.claim].map((before) => {
      before();
      return s.block().class;
    });
    expect(classes).toEqual(['FAIL', 'NOT_COUNTED', 'FAIL', 'FAIL']);
  });

  test.each([
    ['BLOCK with no finding', { verdict: 'BLOCK', findings: [] }],
    ['BLOCK with only a position', { verdict: 'BLOCK', findings: [{ id: 'F1' }] }],
    ['prose', 'I would block this: it is broken.'],
    ['an unknown verdict', { verdict: 'LGTM' }],
    ['no model launched', { verdict: 'BLOCK', findings: [{ id: 'null-deref' }], launches: 0 }],
    ['INCOMPLETE with no gap', { verdict: 'INCOMPLETE' }],
    ...['quota', 'auth', 'timeout'].map((error) => [
      error,
      { verdict: 'BLOCK', findings: [{ id: 'null-deref' }], error },
    ]),
  ])('%s is NOT_COUNTED', (_, verdict) => {
    const s = story();
    expect(s.review(verdict).class).toBe('NOT_COUNTED');
    expect(s.where()).toBe('R0, 0, 0');
  });

  test('ACCEPT is a PASS', () => expect(story().accept().class).toBe('PASS'));

  test('BLOCK outranks ACCEPT on one tree, whichever ends first', () => {
    for (const order of [
      ['block', 'accept'],
      ['accept', 'block'],
    ]) {
      const s = story().fails(['A', 'A', 'A'], 'block');
      s.attempt();
      for (const verdict of order) s[verdict]();
      expect(s.where(), order.join()).toBe('R2, 0, 2');
    }
  });

  test.each([
    [
      'positions with one file and summary',
      { id: 'F1', file: 'a.ts', summary: 'Null deref.' },
      { id: '#2', file: 'a.ts', summary: 'null deref' },
      'R1',
    ],
    [
      'one position with two summaries',
      { id: 'F1', file: 'a.ts', summary: 'null deref' },
      { id: 'F1', file: 'a.ts', summary: 'off by one' },
      'R0',
    ],
    [
      'one summary in two files',
      { id: '1', file: 'a.ts', summary: 'null deref' },
      { id: 1, file: 'b.ts', summary: 'null deref' },
      'R0',
    ],
    [
      'one name with two summaries',
      { id: 'null-deref', summary: 'may be null' },
      { id: 'Null-Deref', summary: 'still crashes' },
      'R1',
    ],
    [
      'a name and a position',
      { id: 'null-deref', file: 'a.ts', summary: 'may be null' },
      { id: 'finding-3', file: 'a.ts', summary: 'may be null' },
      'R1',
    ],
  ])('findings: %s', (_, first, second, rung) => {
    const s = story();
    for (const finding of [first, second]) {
      s.attempt();
      s.review({ verdict: 'BLOCK', findings: [finding] });
    }
    expect(s.status().rung).toBe(rung);
  });

  test.each([
    'It\'s "fine" {mostly}.\n```json\n{\n  "verdict": "ACCEPT",\n  "note": "a } in a string"\n}\n```\nBye',
    '{"verdict": "BLOCK", "findings": [{"id": "example"}]} was the format; mine: {"verdict": "ACCEPT"}',
    '\uFEFF{"Verdict": " accept ", "cost_usd": "0.42", "findings": null, "error": null}\r\n',
    'an open { brace and a 5" nail\n{"verdict":"ACCEPT"}',
  ])('the last verdict is found in %j', (text) => expect(readVerdict(text, story().table).result).toBe('ACCEPT'));
});

describe('red tests', () => {
  test('are a FAIL in their first run after a claim, once for each claim', () => {
    const s = story();
    s.attempt();
    const classes = [s.red(), s.red(), s.red('B', { test: { ...SUITE, runner: 'pytest' } })].map(
      (effect) => effect.class,
    );
    expect(classes).toEqual(['FAIL', 'NOT_COUNTED', 'NOT_COUNTED']);
  });

  test('count after another check has passed, or after a run that did not finish', () => {
    const s = story();
    s.attempt();
    expect(s.green({ test: { ...SUITE, selection: ['a'] } }).class).toBe('PASS');
    s.check({ test: SUITE, execution: 'INTERRUPTED', reason: 'TIMEOUT' });
    expect(s.red().class).toBe('FAIL');
  });

  test('are NOT_COUNTED as a baseline, mid-attempt, or once another writer has started', () => {
    const s = story();
    const baseline = s.red();
    s.attempt();
    s.start('next');
    s.edit();
    expect([baseline, s.red()].map((effect) => effect.class)).toEqual(['NOT_COUNTED', 'NOT_COUNTED']);
  });

  test('are NOT_COUNTED if they began before the claim, or ran on another tree in another worktree', () => {
    const s = story();
    s.add({ kind: 'run', id: 'early', worktree: '/project', source: 'guard', test: SUITE });
    s.attempt();
    expect(s.red('A', { run: 'early' }).class).toBe('NOT_COUNTED');
    expect(s.red('A', { worktree: '/other', tree: 'unrelated' }).class).toBe('NOT_COUNTED');
    expect(s.red('A').class).toBe('FAIL');
  });

  test('that name no test, or only some, match what the check failed on last', () => {
    expect(story().fails(['AB', '']).where()).toBe('R1, 0, 1');
    expect(story().fails(['', '']).status()).toMatchObject({ rung: 'R1', open_findings: [{ id: 'vitest' }] });
    const s = story().fails(['AB']);
    s.attempt();
    expect(s.red('B', { partial: true }).move?.to).toBe('R1');
  });

  test('that name only a file match the tests in it, and are no progress on them', () => {
    const s = story();
    for (const ids of [['one', 'two'], ['a.test.js']]) {
      s.attempt();
      s.red('', { findings: ids.map((id) => ({ id, file: 'a.test.js' })) });
    }
    expect(s.where()).toBe('R1, 0, 1');
  });

  test('and a BLOCK of the same attempt do not count on two rungs', () => {
    const s = story().fails(['A', 'A']);
    expect(s.block().class).toBe('NOT_COUNTED');
    expect(s.status()).toMatchObject({
      rung: 'R1',
      failed_rounds: 0,
      open_findings: [{ id: 'A' }, { id: 'finding-a' }],
    });
  });
});

describe("a test command's result", () => {
  const [own, piped] = [
    { zero: true, nonzero: true },
    { zero: false, nonzero: false },
  ];
  const RED = '=========== 1 failed, 2 passed in 0.03s ===========';
  const GREEN = '=========== 3 passed in 0.03s ===========';

  test.each([
    ['its own exit 0', 0, own, 'ok', 'green'],
    ['its own exit 1', 1, own, 'boom', 'red'],
    ['a red summary behind a pipe, whatever is said after it', 0, piped, `${RED}\nall tests pass`, 'red'],
    ['a green summary before another command fails', 1, piped, GREEN, 'green'],
    ['a pipe and no summary', 0, piped, 'all tests pass', 'UNKNOWN_RESULT'],
    ['no exit status and no summary', undefined, own, '', 'UNKNOWN_RESULT'],
    ['a missing program', 127, own, 'sh: pytest: not found', 'MISSING_PROGRAM'],
    ['a timeout', 124, own, RED, 'TIMEOUT'],
    ['Ctrl-C', 130, own, RED, 'SIGNAL'],
    ['no tests', 5, own, '=========== no tests ran in 0.01s ===========', 'NO_TESTS'],
  ])('%s', (_, exit, trust, output, expected) => {
    const { report, ...outcome } = testOutcome({ exit, trust, output, worktree: '/project' });
    expect(outcome.result ?? outcome.reason).toBe(expected);
    const s = story();
    s.attempt();
    expect(s.check({ test: SUITE, ...outcome }).class).toBe({ green: 'PASS', red: 'FAIL' }[expected] ?? 'NOT_COUNTED');
  });
});
