import { describe, expect, test } from 'vitest';
import { SUITE, story, times } from '../support/story.ts';

const PYTEST = { test: { ...SUITE, runner: 'pytest' } };
const open = (s, key?) => s.status(key).open_findings.map(({ id, failures }) => `${id} ${failures}`);
const task = (s, key?) => s.step(key).task;
const run = (s, id, more?) => s.add({ kind: 'run', id, worktree: '/project', source: 'guard', ...more });
const stalls = (s, count = 3) => times(count).map(() => s.incomplete('no docs'));
/** A claim, then a red run. */
function round(s, names, more?) {
  s.claim();
  return s.red(names, more);
}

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

  test.each(['block', 'red'])('of BLOCK counts the same rounds with an ACCEPT before it, after a %s', (by) => {
    const rounds = (accepted) => {
      const s = story('max_failed_rounds: 9').fails(['A', 'B'], by);
      s.attempt();
      if (accepted) s.accept();
      s.red('T');
      s.block('C');
      return s.status().failed_rounds;
    };
    expect([rounds(false), rounds(true)]).toEqual([4, 4]);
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
