import { describe, expect, test } from 'vitest';
import { HERE, NO_TREE, on, PYTEST, story, times } from '../support/story.ts';

/** A test is open, and one attempt at it has failed. */
const failing = (...terms) => on('R0', ...terms).fails(['A']);

describe('changed code begins a round, which is an attempt only if an agent made it', () => {
  test.each([
    ['the main agent', () => {}, {}, 'FAIL'],
    ['a live writer', (s) => s.start(), {}, 'FAIL'],
    ['a person', () => {}, { session: undefined }, 'NOT_COUNTED'],
    ["another session's writer", (s) => s.start('w', { session: 'other' }), {}, 'NOT_COUNTED'],
    ['a writer that failed', (s) => s.attempt({ outcome: 'error' }), {}, 'NOT_COUNTED'],
    ['a writer that was lost', (s) => [s.start(), s.stop('w', { outcome: 'lost' })], {}, 'NOT_COUNTED'],
    ['a writer that changed only tests', (s) => [s.start(), s.editTests(), s.stop()], {}, 'NOT_COUNTED'],
    ['the main agent, after a writer that changed nothing', (s) => [s.start(), s.stop()], {}, 'FAIL'],
    ['the main agent, after a writer that only read', (s) => s.attempt({ wrote: false, outcome: 'error' }), {}, 'FAIL'],
    ['an undone change', (s) => s.turn('A', { session: undefined }), { tree: 'tree-1-0' }, 'NOT_COUNTED'],
  ])('%s', (_, events, run, expected) => {
    const s = failing();
    events(s);
    expect(s.turn('A', run).class).toBe(expected);
  });

  test('a change that nobody claimed excuses only one round', () => {
    const s = failing();
    s.attempt({ outcome: 'error' });
    expect([s.red().class, s.turn('A').class]).toEqual(['NOT_COUNTED', 'FAIL']);
  });

  test('a change that the tests themselves made begins none', () => {
    const s = failing();
    expect([s.turn('A', { before: 'tree-1-0' }).class, s.red().class]).toEqual(['NOT_COUNTED', 'NOT_COUNTED']);
  });

  test('a claim waits for its check, even if the code has changed since', () => {
    const s = on('R0');
    s.attempt({ rung: 'R2' });
    expect([s.turn('A'), s.red().class]).toEqual([{ class: 'FAIL', judged: 'R2' }, 'NOT_COUNTED']);
    expect(s.where()).toBe('R0, 1, 0');
  });

  test('outside git, a pass after a failure shows that there was a change', () => {
    const s = story();
    s.claim(NO_TREE);
    s.green({ ...NO_TREE, ...PYTEST });
    s.block('A', NO_TREE);
    expect([s.accept(NO_TREE).class, s.open()]).toEqual(['PASS', []]);
    s.claim(NO_TREE);
    s.green({ ...NO_TREE, ...PYTEST });
    s.green({ ...NO_TREE, ...PYTEST });
    expect(s.red('A', NO_TREE).class).toBe('FAIL');
  });
});

describe("a round's author", () => {
  function writer(s, more) {
    s.spawn({ id: 'spawn', rung: 'R1' });
    s.link('spawn', 'w');
    s.start('w', more);
  }

  test('is the live writer, and its reviewer is one rung above', () => {
    const s = failing();
    writer(s);
    expect([s.turn('A', { main: 'R3' }).judged, s.status().reviewer_rung]).toEqual(['R1', 'R2']);
  });

  test('is any agent that has been live since the last round and runs the tests itself', () => {
    const s = failing();
    writer(s, { role: 'read' });
    expect(s.turn('B', { agent: 'w', main: 'R3' }).class).toBe('NOT_COUNTED');
    expect(s.status().reviewer_rung).toBe('R4');
    expect(s.turn('B', { agent: 'w' }).judged).toBe('R1');
    s.edit();
    expect(s.block('A', { agent: 'w' }).judged).toBe('R3');
  });

  test('is the main agent on the rung that it was last seen on, and a person changes no reviewer', () => {
    const s = failing();
    s.spawn({ main: 'R2' });
    expect(s.turn('A').judged).toBe('R2');
    s.turn('A', { session: undefined });
    expect(s.status().reviewer_rung).toBe('R3');
  });

  test('that began before a climb does not count on the new rung', () => {
    const s = failing();
    s.start();
    const classes = times(3).map(() => s.turn('A').class);
    expect([classes, s.where()]).toEqual([['FAIL', 'NOT_COUNTED', 'NOT_COUNTED'], 'R1, 0, 1']);
  });
});

test("while writers' changes overlap nothing counts, and the last to end makes one claim", () => {
  const s = failing();
  for (const id of 'ab') s.start(id);
  const notes = [s.turn('A'), s.block(), s.incomplete('docs'), s.edit() && s.green()];
  s.stop('a');
  expect([...notes, s.turn('A')].map(({ note }) => note)).toEqual(times(5, 'several writers are at work'));
  expect(s.open()).toEqual(['A 1']);
  expect(s.stop('b')).toMatchObject({ claim: true, class: 'FAIL', move: { to: 'R1' } });
});

describe('a round belongs to the worktree where the command ran', () => {
  const LANE = { worktree: '/lane', edited: true };
  const inLane = (s) => s.where('main', { session: 's', worktree: '/lane' });

  test('a writer that runs its tests there makes its claim there', () => {
    const s = story();
    for (const tree of ['one', 'two']) {
      s.start();
      s.red('A', { ...LANE, tree, agent: 'w' });
      expect(s.stop('w', { tree: { id: tree, code: tree } })).toMatchObject({ claim: true, class: 'FAIL' });
    }
    expect([inLane(s), s.where('main', HERE)]).toEqual(['R1, 0, 1', 'R0, 0, 0']);
  });

  test.each([
    ['has no edits', {}, { edited: false }],
    ['is only read', { role: 'read' }, {}],
  ])('and none if that worktree %s', (_, agent, run) => {
    const s = story();
    s.start('w', agent);
    s.red('A', { ...LANE, tree: 'one', agent: 'w', ...run });
    expect(s.stop('w', { tree: { id: 'one', code: 'code-0' } }).claim).toBeUndefined();
  });

  test('a writer that left its own worktree unchanged has claimed the change that the next check finds there', () => {
    const s = story();
    const idle = () => [s.start(), s.stop('w', { rung: 'R2' })];
    idle();
    expect(s.red('A', { ...LANE, tree: 'one' })).toEqual({ class: 'FAIL', judged: 'R2' });
    expect(s.red('A', { ...LANE, tree: 'two' }).class).toBe('NOT_COUNTED');
    idle();
    expect(s.red('A', { worktree: '/clean', tree: 'clean', edited: false }).class).toBe('NOT_COUNTED');
    idle();
    expect(s.red('A', { ...LANE, tree: 'committed', edited: false }).move.to).toBe('R3');
    idle();
    expect(s.turn('B').class).toBe('NOT_COUNTED');
  });
});

describe('a live writer', () => {
  test('has edited the code, whatever git says, and begins a round after a claim that nobody checked', () => {
    const s = failing();
    s.attempt({ rung: 'R3' });
    s.start('next');
    expect(s.turn('A', { edited: false })).toMatchObject({ class: 'FAIL', judged: 'R0' });
  });

  test('that tests another worktree, and leaves it as it was last checked, claims nothing', () => {
    const s = story();
    const lane = { worktree: '/lane', tree: 'one', edited: true };
    s.red('A', lane);
    s.start();
    s.red('A', { ...lane, agent: 'w' });
    expect(s.stop('w', { tree: { id: 'one', code: 'one' } }).claim).toBeUndefined();
  });

  test('that tests its own worktree still makes no claim for tests alone', () => {
    const s = story();
    s.start();
    s.editTests();
    s.red('A', { agent: 'w' });
    expect(s.stop().claim).toBeUndefined();
  });

  test('is the author, and not an earlier one that left its own worktree unchanged', () => {
    const s = on('R0');
    s.start('away', { worktree: '/other' });
    s.stop('away');
    s.start();
    expect(s.turn('A').class).toBe('NOT_COUNTED');
  });
});
