import { describe, expect, test } from 'vitest';
import { classReceipt } from '../../ladder/classes.ts';
import { apply, hasSeen, rulesId } from '../../ladder/replay.ts';
import { SUITE, story, times } from '../support/story.ts';

const PYTEST = { test: { ...SUITE, runner: 'pytest' } };
const open = (s, key?) => s.status(key).open_findings.map(({ id, failures }) => `${id} ${failures}`);
const task = (s, key?) => s.step(key).task;
const run = (s, id, more?) => s.add({ kind: 'run', id, worktree: '/project', source: 'guard', ...more });
const grant = (s, more) => s.add({ kind: 'grant', via: 'terminal', limits: [], ...more });
const waive = (s, id) => s.add({ kind: 'waive', finding: { id }, reason: 'flaky' });
const refused = (s) => s.check({ execution: 'NOT_STARTED', needs: { rung: 'R6', limits: [] } });
const stalls = (s, count = 3) => times(count).map(() => s.incomplete('no docs'));
/** A claim, then a red run. */
function round(s, names, more?) {
  s.claim();
  return s.red(names, more);
}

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

describe('a failure', () => {
  test.each([
    ['AB', 'A', 'PROGRESS'],
    ['AB', 'AB', 'FAIL'],
    ['ABC', 'AD', 'FAIL'],
  ])('on %s and then on %s is %s', (first, second, expected) =>
    expect(round(story().fails([first]), second).class).toBe(expected),
  );

  test('is progress when one of two files that failed to load is left', () => {
    const s = story();
    const files = (...names) => ({ findings: names.map((file) => ({ id: file, file })) });
    round(s, '', files('a.test.ts', 'b.test.ts'));
    expect(round(s, '', files('a.test.ts')).class).toBe('PROGRESS');
  });

  test("repeats only within its own check, and leaves another check's findings open", () => {
    const s = story();
    round(s, 'AB');
    expect(round(s, 'A', PYTEST).class).toBe('FAIL');
    expect(open(s)).toEqual(['A 1', 'B 1', 'A 1']);
  });

  test("keeps the check's output, the writer's account and the rung for the briefing", () => {
    const s = story();
    s.attempt({ log: 'said.txt', rung: 'R2' });
    expect(s.red('A', { log: 'run.txt' }).judged).toBe('R2');
    expect(s.block().judged).toBe('R2');
    expect(task(s).ladder.failures).toMatchObject([
      { rung: 'R0', log: 'run.txt', said: 'said.txt' },
      { rung: 'R0', said: 'said.txt' },
    ]);
  });

  test("or a pass judges the latest claim, on the task's rung if its author is unknown", () => {
    const s = story().fails(['A', 'A']);
    s.attempt({ rung: 'R3' });
    s.claim({ worktree: '/b', tree: 'b' });
    s.claim({ worktree: '/c', tree: 'c' });
    expect([s.green().judged, s.green().judged]).toEqual(['R3', undefined]);
    expect(s.accept().judged).toBe('R1');
    expect(story().accept().judged).toBeUndefined();
  });
});

describe('a red run that does not count says why', () => {
  test('before any claim, in an attempt, and a second time', () => {
    const s = story();
    s.start('away', { worktree: '/other' });
    expect(s.red().note).toBe('no fix has been claimed');
    s.start();
    expect(s.red().note).toBe('a writer is at work');
    s.edit();
    s.stop();
    s.red();
    expect(s.red().note).toBe('no new claim');
  });

  test('a criterion that is not a must, which does not use up the claim', () => {
    const s = story();
    const note = 'the criterion is not a must';
    expect(round(s, 'A', { criterion: 'should' })).toEqual({ class: 'NOT_COUNTED', note });
    expect(s.red('A', { criterion: 'must' }).class).toBe('FAIL');
  });

  test('a check that was green in its first run after the claim', () => {
    const s = story();
    s.claim();
    s.green();
    expect(s.red()).toEqual({ class: 'NOT_COUNTED', note: 'no new claim' });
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
    run(s, 'tests', { test: SUITE, tree });
    if (early) s.claim({ tree: claimed });
    expect(s.red('A', { run: 'tests', tree }).class).toBe(expected);
  });

  test('outside git only in its own folder', () => {
    const s = story();
    s.claim({ tree: undefined });
    expect(s.red('A', { tree: undefined, worktree: '/other' }).class).toBe('NOT_COUNTED');
    expect(s.red('A', { tree: undefined }).class).toBe('FAIL');
  });

  test('until a writer starts in that worktree, whatever reviewers and other worktrees do', () => {
    const [s, interrupted] = [story(), story()];
    s.claim();
    s.start('r', { role: 'review' });
    s.start('away', { worktree: '/other' });
    s.claim({ worktree: '/third', tree: 'third' });
    interrupted.claim({ worktree: '/other', tree: 'other' });
    interrupted.claim();
    interrupted.start();
    expect([s.red().class, interrupted.red().class]).toEqual(['FAIL', 'NOT_COUNTED']);
  });

  test('and match the last failure only if their output was cut short and names nothing new', () => {
    const [s, fresh] = [story().fails(['AB']), story()];
    round(s, 'AC', { partial: true });
    expect(open(s)).toEqual(['A 0', 'C 0']);
    fresh.red('AB');
    round(fresh, '');
    expect(open(fresh)).toEqual(['A 1', 'B 1']);
  });
});

describe('tests that were red before the work began', () => {
  function old(names = 'A') {
    const s = story();
    s.red(names);
    return s;
  }

  test('stop counting after one climb', () =>
    expect(round(old().fails(['A', 'A']), 'A')).toMatchObject({
      class: 'NOT_COUNTED',
      note: 'these tests were red before the work began',
    }));

  test('use up their climb only when they alone caused it', () => {
    expect(old().fails(['AB', 'AC', 'A', 'A']).status().rung).toBe('R1');
    expect(old().fails(['AB', 'AB', 'A', 'A', 'A']).status().rung).toBe('R2');
    expect(old('ABCD').fails(['AE', 'BF', 'CG', 'DH', 'A', 'A']).status().rung).toBe('R2');
    expect(old('AB').fails(['AC', 'BD', 'AC', 'BD', 'A', 'A']).status().rung).toBe('R2');
  });

  test('count in full when a criterion runs them', () => {
    const s = old();
    for (const _ of times(4)) round(s, 'A', { criterion: 'must' });
    expect(s.status().rung).toBe('R2');
  });

  test('are known for each check, until that check passes', () => {
    const [kept, passed] = [old(), old()];
    kept.red('B', PYTEST);
    passed.green();
    const other = old();
    other.green(PYTEST);
    expect([kept, other, passed].map((s) => s.fails(times(4)).status().rung)).toEqual(['R1', 'R1', 'R2']);
  });

  test('are those of the latest run before a writer started', () => {
    const [rerun, during] = [old(), old('B')];
    rerun.red('B');
    during.start();
    during.red('A');
    during.edit();
    during.stop();
    expect([rerun, during].map((s) => s.fails(times(4)).status().rung)).toEqual(['R2', 'R2']);
  });

  test('include what the first writer saw before its change, and survive its own last run', () => {
    for (const seenBy of ['writer', 'parent']) {
      const s = story();
      if (seenBy === 'parent') s.red();
      s.start();
      if (seenBy === 'writer') s.red();
      s.edit();
      s.red();
      s.stop();
      expect(s.fails(times(3)).status().rung, seenBy).toBe('R1');
    }
  });

  test('do not include one that first failed after a claim', () => {
    const s = story().fails(['A']);
    s.red();
    expect(s.fails(times(3)).status().rung).toBe('R2');
  });
});

describe('a waiver', () => {
  test('closes that finding alone, and holds until its own check passes', () => {
    const s = story();
    round(s, 'C', PYTEST);
    round(s, 'AB');
    waive(s, 'A');
    expect(open(s)).toEqual(['C 1', 'B 1']);
    s.green(PYTEST);
    expect(round(s, 'A').note).toBe('only waived tests failed');
    expect(open(s)).toEqual([]);
  });

  test('may name a test that was red before the work, and sets aside none that was never seen', () => {
    const s = story();
    s.red('A');
    for (const id of 'AB') waive(s, id);
    round(s, 'AB');
    expect(open(s)).toEqual(['B 1']);
  });
});

describe('a claim', () => {
  test('outside git takes the writer at its word, as it does when either tree is unknown', () => {
    for (const [before, after] of [
      [{ tree: undefined }, { tree: undefined }],
      [{ tree: undefined }],
      [{}, { tree: undefined }],
    ]) {
      const s = story();
      s.start('w', before);
      expect(s.stop('w', after)).toEqual({ claim: true });
    }
  });

  test('is made by a writer that Rungs launched, even on an unchanged tree', () => {
    const s = story();
    s.start('other', { task: 'other' });
    s.start();
    s.edit();
    s.stop('other', { task: 'other' });
    expect(s.stop('w', { launched: true, tree: { id: 'tree-0-0', code: 'code-0' } }).claim).toBe(true);
    s.start();
    expect(s.stop('w', { launched: true }).claim).toBe(true);
  });

  test('is not made when overlapping writers leave the code as they found it', () => {
    const s = story();
    s.start('a');
    s.edit();
    s.start('b');
    s.stop('a');
    expect(s.stop('b', { tree: { id: 'tree-0-0', code: 'code-0' } }).claim).toBeUndefined();
  });

  test('is made once for each task whose writers changed the code', () => {
    const s = story();
    const tasks = { a: 'login', b: 'cart', c: 'cart', idle: 'docs' };
    for (const id of 'abc') s.start(id, { task: tasks[id] });
    s.edit();
    s.start('idle', { task: 'docs' });
    s.red('A', { task: 'login' });
    for (const [id, key] of Object.entries(tasks)) s.stop(id, { task: key });
    expect(['login', 'cart', 'docs'].map((key) => task(s, key).claimCount)).toEqual([1, 1, 0]);
    expect([open(s, 'login'), open(s, 'cart')]).toEqual([['A 1'], []]);
  });

  test('does not wait for a writer in another worktree, or for a reviewer', () => {
    const s = story();
    s.start('away', { worktree: '/other' });
    s.start('r', { role: 'review' });
    s.start();
    s.edit();
    s.red();
    expect(s.stop()).toMatchObject({ claim: true, class: 'FAIL' });
  });

  test("takes no run for the writer's own where the tree is unknown", () => {
    const s = story();
    s.start('w', { tree: undefined });
    s.red('A', { tree: undefined });
    expect(s.stop('w', { tree: undefined })).toEqual({ claim: true });
  });

  test('closes only the findings that nobody has checked within three claims', () => {
    const s = story().fails(['AB']);
    s.claim();
    s.green(PYTEST);
    s.start();
    s.red('A');
    s.claim();
    expect(s.claim()).toEqual({ claim: true });
    expect(open(s)).toEqual(['A 1']);
  });

  test('that closes a stale finding still reports the climb that its own run caused', () => {
    const s = story();
    round(s, 'P', PYTEST);
    s.claim();
    round(s, 'A');
    s.start();
    s.edit();
    s.red();
    expect(s.stop().move).toMatchObject({ rule: 'repeat', to: 'R1' });
    expect(open(s)).toEqual(['A 0']);
  });

  test('closes a gap that nobody has named again within three claims', () => {
    const s = story();
    s.claim();
    stalls(s);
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

describe('a verdict', () => {
  test('that does not count says why', () => {
    const s = story();
    s.block();
    expect([s.block(), s.accept(), s.check({ result: 'BLOCK' })]).toEqual(
      ['this tree has already failed', 'a BLOCK of this tree outranks it', 'the verdict names nothing to mend'].map(
        (note) => ({ class: 'NOT_COUNTED', note }),
      ),
    );
  });

  test('is read by its result, whatever else it carries', () => {
    const s = story();
    expect(s.check({ result: 'BLOCK', gap: 'docs' }).class).toBe('NOT_COUNTED');
    expect(s.check({ result: 'INCOMPLETE', findings: [{ id: 'a' }] }).class).toBe('NOT_COUNTED');
  });

  test('that blocks a tree again adds its new findings, up to 100, without counting them', () => {
    const s = story().fails(['T']);
    s.block('A');
    s.block('AB');
    expect(open(s)).toEqual(['T 1', 'finding-a 1', 'finding-b 0']);
    s.check({ result: 'BLOCK', findings: times(100).map((_, at) => ({ id: `f${at}` })) });
    expect(open(s)).toHaveLength(101);
  });

  test('blocks each tree once, in whatever order they are reviewed', () => {
    const s = story();
    const block = (tree) => s.check({ result: 'BLOCK', findings: [{ id: tree }], tree }).class;
    expect(['a', 'b', ...times(25, 'b'), 'a'].map(block).filter((it) => it === 'FAIL')).toHaveLength(2);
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
    expect(open(s)).toEqual(['a 0']);
  });

  test('of a tree that nobody claimed counts on the new rung', () => {
    const s = story().fails(['A', 'A']);
    s.edit();
    expect(s.block()).toEqual({ class: 'FAIL' });
  });

  test('of BLOCK takes back every ACCEPT of that tree: the launches, the findings and the news', () => {
    const s = story().fails(['A', 'A', 'A'], 'block');
    s.attempt();
    for (const id of 'ab') run(s, id);
    s.accept();
    expect(s.status()).toMatchObject({ rung: 'R0', review_launches: 0 });
    run(s, 'c');
    s.accept();
    run(s, 'd');
    s.block('B');
    expect(s.status()).toMatchObject({ rung: 'R1', review_launches: 3 });
    expect([task(s).news, task(s).accepted]).toEqual([undefined, undefined]);
  });

  test('of BLOCK after an ACCEPT leaves the tests as they now stand', () => {
    const [passed, red] = [story().fails(['T']), story().fails(['T'])];
    for (const s of [passed, red]) s.accept();
    passed.green();
    for (const s of [passed, red]) s.block();
    expect([open(passed), open(red)]).toEqual([['finding-a 1'], ['T 1', 'finding-a 1']]);
  });

  test('of BLOCK after an ACCEPT keeps a climb that the tests have earned in between', () => {
    const s = story().fails(['T']);
    s.attempt();
    s.accept();
    s.red('T');
    s.block();
    expect(s.where()).toBe('R1, 0, 1');
    expect(task(s).news).toMatchObject({ to: 'R1' });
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

  test('of INCOMPLETE names the same gap at a similarity of exactly 0.85', () => {
    const s = story();
    const shared = [...'abcdefghijklmnopq'].join(' ');
    s.incomplete(`${shared} r s t`);
    expect(s.incomplete(`${shared} x y z`).class).toBe('STALL');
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
