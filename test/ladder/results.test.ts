import { describe, expect, test } from 'vitest';
import { NAMED, on, SUITE, story, times } from '../support/story.ts';

describe('a red run that does not count says why', () => {
  test('a criterion that is not a must, which does not use up the claim', () => {
    const s = story();
    const note = 'the criterion is not a must';
    expect(s.claimed('A', { criterion: 'should' })).toEqual({ class: 'NOT_COUNTED', note });
    expect(s.red('A', { criterion: 'must' }).class).toBe('FAIL');
  });

  test('a second run of the same code, and one that began before the claim', () => {
    const s = story();
    s.run('early', { test: SUITE });
    s.claimed('A');
    expect([s.red().note, s.red('A', { run: 'early' }).note]).toEqual([
      'this code has already failed',
      'it began before the last writer ended',
    ]);
  });

  test('a criterion that is not a must still closes a finding by passing', () => {
    const s = on('R0').fails(['A']);
    s.claim();
    expect([s.green({ criterion: 'should' }).class, s.open()]).toEqual(['PASS', []]);
  });

  test("a usage error or a sandbox's refusal has no result, and leaves the claim to the next run", () => {
    const s = on('R0').fails(['A']);
    s.attempt();
    expect(s.check({ test: SUITE, reason: 'USAGE' })).toEqual({ class: 'NOT_COUNTED' });
    expect([s.where(), s.red().move.to]).toEqual(['R0, 1, 0', 'R1']);
  });
});

describe('red tests follow a claim', () => {
  test.each([
    ['begun after it', false, 'one', 'two', 'FAIL'],
    ['begun before it, on the tree that it claims', true, 'one', 'one', 'FAIL'],
    ['begun before it, on another tree', true, 'one', 'two', 'NOT_COUNTED'],
    ['begun before it, outside git', true, undefined, undefined, 'NOT_COUNTED'],
  ])('or not, when %s', (_, early, claimed, tree, expected) => {
    const s = story();
    if (!early) s.claim({ tree: claimed });
    s.run('tests', { test: SUITE, tree });
    if (early) s.claim({ tree: claimed });
    expect(s.red('A', { run: 'tests', tree }).class).toBe(expected);
  });

  test('outside git only in its own folder', () => {
    const s = story();
    s.claim({ tree: undefined });
    expect(s.red('A', { tree: undefined, worktree: '/other' }).class).toBe('NOT_COUNTED');
    expect(s.red('A', { tree: undefined }).class).toBe('FAIL');
  });
});

describe('a verdict', () => {
  test('that does not count says why', () => {
    const s = story();
    s.block();
    expect([s.block(), s.accept(), s.check({ result: 'BLOCK' })]).toEqual(
      ['this code has already failed', 'a BLOCK of the same code outranks it', 'the verdict names nothing to mend'].map(
        (note) => ({ class: 'NOT_COUNTED', note }),
      ),
    );
  });

  test('is read by its result, whatever else it carries', () => {
    const s = story();
    expect(s.check({ result: 'BLOCK', gap: 'docs' }).class).toBe('NOT_COUNTED');
    expect(s.check({ result: 'INCOMPLETE', findings: [{ id: 'a' }] }).class).toBe('NOT_COUNTED');
  });

  test('of BLOCK after an ACCEPT leaves the tests as they now stand', () => {
    const [passed, red] = [story().fails(['T']), story().fails(['T'])];
    for (const s of [passed, red]) s.accept();
    passed.green();
    for (const s of [passed, red]) s.block();
    expect([passed.open(), red.open()]).toEqual([['finding-a 1'], ['T 1', 'finding-a 1']]);
  });

  test('of BLOCK after an ACCEPT keeps a climb that the tests have earned in between', () => {
    const s = story().fails(['T']);
    s.attempt();
    s.accept();
    s.red('T');
    s.block();
    expect(s.where()).toBe('R1, 0, 1');
  });

  test.each(['block', 'red'])('of BLOCK counts the same rounds with an ACCEPT before it, after a %s', (by) => {
    const rounds = (accepted) => {
      const s = story('max_failed_rounds: 9').fails(['A', 'B'], by);
      s.attempt();
      if (accepted) s.accept();
      s.red('T');
      s.block('C');
      return s.status().failed_rounds;
    };
    expect([rounds(false), rounds(true)]).toEqual([3, 3]);
  });

  test('of ACCEPT holds once a later tree or claim is blocked', () => {
    for (const next of ['edit', 'claim']) {
      const s = story().fails(['A', 'A'], 'block');
      s.attempt();
      s.accept();
      s[next]();
      s.block();
      expect(s.where(), next).toBe('R0, 1, 0');
    }
  });

  test('outside git counts once for each claim, and an ACCEPT stands', () => {
    const s = story();
    const block = () => s.check({ result: 'BLOCK', findings: [{ id: 'a' }], tree: undefined });
    s.claim({ tree: undefined });
    expect([block(), block()]).toMatchObject([{ class: 'FAIL', judged: 'R0' }, { class: 'NOT_COUNTED' }]);
    expect(s.check({ result: 'ACCEPT', tree: undefined }).class).toBe('PASS');
    s.claim({ tree: undefined });
    block();
    s.check({ result: 'ACCEPT', tree: undefined });
    block();
    expect(s.open()).toEqual(['a 0']);
  });

  test('of BLOCK takes back an ACCEPT of that code, with the rung and the launches', () => {
    const s = story('', NAMED).fails(['A', 'A', 'A'], 'block');
    s.attempt();
    s.launch({ verdict: 'ACCEPT' });
    expect(s.status()).toMatchObject({ rung: 'R0', review_launches: 0 });
    expect(s.block('B').move).toMatchObject({ to: 'R1', rule: 'undone' });
    expect(s.status()).toMatchObject({ rung: 'R1', review_launches: 1 });
  });

  test('of BLOCK that takes back an ACCEPT restores the failed rounds on the lowest rung too', () => {
    const s = story('', NAMED).fails(['A', 'B', 'C'], 'block');
    s.attempt();
    s.accept();
    expect(s.block('D').move).toMatchObject({ rule: 'rounds', to: 'R1' });
  });

  test('of ACCEPT opens none of the findings that it lists', () => {
    const s = story();
    expect([s.check({ result: 'ACCEPT', findings: [{ id: 'nit' }] }).class, s.open()]).toEqual(['PASS', []]);
  });

  test('counts for nothing if it is missing, and a verdict line will do', () => {
    const s = story();
    for (const text of ['Looks odd in src/a.ts.', 'Verdict: Needs fixes\n\nThe handle in src/a.ts is never closed.'])
      for (const _ of times(2)) {
        expect(s.status().rung).toBe('R0');
        s.attempt();
        s.review(text);
      }
    expect(s.status().rung).toBe('R1');
  });
});

describe("a round's reviews are merged into one", () => {
  test('so two reviewers that each repeat their own BLOCK are no progress', () => {
    const s = story();
    for (const _ of times(2)) {
      s.attempt();
      s.block('A');
      s.block('B');
    }
    expect(s.where()).toBe('R1, 0, 1');
  });

  test('with each finding once, up to 100, however often a verdict is repeated', () => {
    const s = story();
    s.block('AD');
    for (const at of times(20).keys()) s.block('BC', { log: `${at}.txt` });
    s.block('AB');
    expect(s.open().sort()).toEqual(['finding-a 1', 'finding-b 1', 'finding-c 1', 'finding-d 1']);
    s.check({ result: 'BLOCK', findings: times(100).map((_, at) => ({ id: `f${at}` })) });
    expect(s.open()).toHaveLength(100);
  });

  test.each([
    ['a.ts', 'r s t', 'R1'],
    ['b.ts', 'r s t', 'R0'],
    ['a.ts', 'r s t u', 'R0'],
  ])('and a comment is matched by its file and its words: %s, %s', (file, words, rung) => {
    const s = story();
    const shared = [...'abcdefghijklmnopq'].join(' ');
    for (const finding of [
      { id: '1', file: 'a.ts', summary: `${shared} x y z` },
      { id: '2', file, summary: `${shared} ${words}` },
    ]) {
      s.attempt();
      s.check({ result: 'BLOCK', findings: [finding] });
    }
    expect(s.status().rung).toBe(rung);
  });
});

describe('a result judges the author of its round', () => {
  test("once, and on the job's rung if the author's is unknown", () => {
    const s = on('R1');
    s.attempt({ rung: 'R3' });
    expect([s.green().judged, s.green().judged]).toEqual(['R3', undefined]);
    expect(on('R1').claimed('B').judged).toBe('R1');
  });

  test('if it is an attempt: a pass in mid-turn is one only when it is reviewed', () => {
    const judged = (pass, more) => story()[pass]({ main: 'R2', ...more }).judged;
    expect([judged('green'), judged('accept'), judged('accept', { session: undefined })]).toEqual([
      undefined,
      'R2',
      undefined,
    ]);
  });
});

test('a red run whose receipt lists no findings is named after its check, and a criterion puts it to work', () => {
  const s = story();
  const red = (more) => s.check({ test: SUITE, result: 'red', ...more });
  red();
  s.claim();
  expect([red().class, red({ criterion: 'must' }).class, s.open()]).toEqual(['NOT_COUNTED', 'FAIL', ['vitest 1']]);
});
