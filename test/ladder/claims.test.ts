import { describe, expect, test } from 'vitest';
import { HERE, NAMED, NO_TREE, on, PYTEST, story, times } from '../support/story.ts';

describe('a claim', () => {
  test('is made when a writer ends normally with the code changed', () => {
    const claims = [
      ['edit', 'done'],
      ['edit', 'error'],
      ['edit', 'lost'],
      ['editTests', 'done'],
      [undefined, 'done'],
    ].map(([change, outcome]) => {
      const s = story();
      s.start();
      s[change]?.();
      return s.stop('w', { outcome }).claim === true;
    });
    expect(claims).toEqual([true, false, false, false, false]);
  });

  test('is not made by a reviewer or a reader, or twice for one end', () => {
    const s = story();
    s.start('r', { role: 'review' });
    s.attempt();
    expect([s.stop('r').claim, s.stop('w').claim]).toEqual([undefined, undefined]);
  });

  test('is one for writers that overlap, when the last ends, even if that one is lost', () => {
    const s = story();
    for (const agent of 'abcd') s.start(agent);
    s.edit();
    const ends = [s.stop('a'), s.stop('b'), s.stop('c'), s.stop('d', { outcome: 'lost', tree: undefined })];
    expect(ends.map(({ claim }) => claim)).toEqual([undefined, undefined, undefined, true]);
  });

  test("takes the writer's own last run only if it left that tree", () => {
    const classes = [false, true].map((editsAfter) => {
      const s = story();
      s.start();
      s.edit();
      s.red();
      if (editsAfter) s.edit();
      return s.stop().class;
    });
    expect(classes).toEqual(['FAIL', undefined]);
  });

  test('from work begun on a lower rung does not count against the higher one', () => {
    const s = story('', NAMED).wasGreen();
    const places = ['/a', '/b', '/c', '/d'];
    for (const worktree of places) s.start(worktree, { worktree });
    for (const worktree of places) {
      s.edit();
      s.red('A', { worktree });
      s.stop(worktree, { rung: undefined });
    }
    expect(s.where()).toBe('R1, 0, 1');
  });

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
    s.green({ session: undefined });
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
    const s = story('', NAMED);
    const tasks = { a: 'login', b: 'cart', c: 'cart', idle: 'docs' };
    for (const id of 'abc') s.start(id, { task: tasks[id] });
    s.edit();
    s.start('idle', { task: 'docs' });
    for (const [id, key] of Object.entries(tasks)) s.stop(id, { task: key });
    expect(['login', 'cart', 'docs'].map((task) => s.red('A', { task }).class)).toEqual([
      'FAIL',
      'FAIL',
      'NOT_COUNTED',
    ]);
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

  test('is made once outside git by a writer that was given up for lost and ends well', () => {
    const s = story();
    s.start('w', NO_TREE);
    s.stop('w', { ...NO_TREE, outcome: 'lost' });
    expect(s.stop('w', NO_TREE)).toEqual({ claim: true });
  });

  test('that nobody has checked is taken over by a writer that was at work then', () => {
    const s = story();
    s.start();
    s.claim();
    s.edit();
    expect([s.stop('w', { rung: 'R2' }), s.red()]).toEqual([{}, { class: 'FAIL', judged: 'R2' }]);
  });

  test("takes the red one of the writer's last runs, or else its pass", () => {
    const ends = (...runs) => {
      const s = story();
      s.start();
      s.edit();
      for (const run of runs) s[run](...(run === 'green' ? [PYTEST] : []));
      return s.stop();
    };
    expect(ends('green', 'red')).toEqual({ claim: true, class: 'FAIL', judged: 'R0' });
    expect(ends('green')).toEqual({ claim: true, class: 'PASS', judged: 'R0' });
  });
});

describe('what an agent did outranks its role', () => {
  test('a reader that wrote makes a claim, and a writer that did not makes none', () => {
    const [reader, writer] = [story(), story()];
    reader.start('w', { role: 'read' });
    expect([reader, writer].map((s) => s.attempt({ wrote: s === reader }).claim)).toEqual([true, undefined]);
  });

  test.each([
    ['write', { idle: ['other'] }],
    ['read', {}],
  ])('a live agent to %s that changed nothing hides no result', (role, idle) => {
    const s = on('R0');
    s.start('other', { role });
    for (const _ of times(2)) {
      expect(s.attempt(idle).claim).toBe(true);
      s.red('A', idle);
    }
    expect(s.where()).toBe('R1, 0, 1');
  });

  test('a writer that starts before the tests, and has changed nothing, holds up no claim', () => {
    const s = story();
    s.start();
    s.edit();
    s.start('next');
    expect([s.stop().claim, s.red().class]).toEqual([undefined, 'FAIL']);
  });

  test('a writer that ends having written nothing frees the claim that waited for it', () => {
    const s = story();
    s.start('idle');
    expect([s.attempt().claim, s.stop('idle', { wrote: false }).claim]).toEqual([undefined, true]);
  });
});

test('writers that overlap are one author, on the rung of the last to start', () => {
  const s = on('R0');
  for (const _ of times(2)) {
    for (const type of ['mason', 'joiner']) s.start(type, { type });
    s.edit();
    s.stop('joiner', { rung: 'R1' });
    s.stop('mason', { rung: 'R0' });
    s.red();
  }
  const rule = (type) => s.decide({}, { type, defined: true, implied: { model: 'haiku' } }).rule;
  expect([s.where(), ...['mason', 'joiner', 'painter'].map(rule)]).toEqual([
    'R2, 0, 1',
    'no-model',
    'no-model',
    'cheaper',
  ]);
});

test('writers of two sessions that overlap make a claim each', () => {
  const s = story();
  for (const session of 'st') s.start(session, { session });
  s.edit();
  for (const session of 'st') s.stop(session);
  expect([...'st'].map((session) => s.block('A', { session }).judged)).toEqual(['R0', 'R0']);
  expect([...'st'].map((session) => s.step('main', { ...HERE, session }).job.rounds[0].made)).toEqual([
    'claim',
    'claim',
  ]);
});

test('a reader that ends leaves no trace on the next round', () => {
  const s = on('R0').fails(['A']);
  s.start('r', { role: 'read' });
  s.edit();
  s.stop('r');
  expect(s.red().class).toBe('FAIL');
});

test("a claim's own account reaches the briefing", () => {
  const s = story();
  s.claim({ log: 'said.txt' });
  s.red();
  expect(s.step().job.position.failures).toMatchObject([{ said: 'said.txt' }]);
});
