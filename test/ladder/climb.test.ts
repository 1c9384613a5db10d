import { describe, expect, test } from 'vitest';
import { NAMED, on, story, times } from '../support/story.ts';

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
  ])('%s', (_, rounds, where) => expect(story().wasGreen().fails(rounds, by).where()).toBe(where));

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
    expect(story().wasGreen().fails(times(8), by).status()).toMatchObject({
      blocked_by: 'max_rung_climbs',
      needs_approval: true,
      waiting_for: ['R5', 'max_rung_climbs'],
    });
    expect(story().wasGreen().fails(times(6), by).status()).toMatchObject({
      rung: 'R3',
      blocked_by: null,
      needs_approval: false,
    });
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
    expect(s.stalls(gaps).map((effect) => effect.class)).toEqual(['PROGRESS', 'STALL', 'STALL']);
    expect(s.where()).toBe('R1, 0, 1');
    expect(s.stalls([gaps[0]])[0].move).toBeUndefined();
  });

  test('is broken by another gap or by a BLOCK, and is off at zero', () => {
    const [other, blocked, off] = [story(), story(), story('stalled_rounds: 0')];
    other.stalls([gaps[0], gaps[1], 'The docs are missing', gaps[2]]);
    off.stalls([...gaps, ...gaps]);
    blocked.stalls(gaps.slice(0, 2));
    blocked.fails(['A'], 'block').stalls([gaps[2]]);
    expect([other, blocked, off].map((s) => s.status().rung)).toEqual(['R0', 'R0', 'R0']);
  });

  test('is not cleared by green tests, only by an ACCEPT', () => {
    const s = story();
    s.stalls(gaps);
    s.green();
    expect(s.status().rung).toBe('R1');
    s.attempt();
    s.accept();
    expect(s.where()).toBe('R0, 0, 0');
  });

  test('is not three reviewers of one attempt', () => {
    const s = story();
    s.attempt();
    expect(gaps.map((gap) => s.incomplete(gap).class)).toEqual(times(3, 'PROGRESS'));
    expect(s.where()).toBe('R0, 0, 0');
  });

  test('names the same gap at a similarity of exactly 0.85', () => {
    const shared = [...'abcdefghijklmnopq'].join(' ');
    expect(story().stalls([`${shared} r s t`, `${shared} x y z`])[1].class).toBe('STALL');
  });

  test('needs one gap throughout, whatever other reviewers name', () => {
    const given = (...rounds) => {
      const s = story();
      for (const round of rounds) {
        s.attempt();
        for (const gap of round) s.incomplete(gap);
      }
      return s.status();
    };
    expect(given(['docs', 'tests'], ['docs', 'types'], ['types']).rung).toBe('R0');
    expect(given(['docs', 'tests'], ['docs', 'types'], ['docs'])).toMatchObject({ rung: 'R1', gap: 'docs' });
  });

  test('names each gap that was repeated', () => {
    const s = story('stalled_rounds: 2');
    for (const _ of times(2)) {
      s.attempt();
      s.incomplete('docs');
      s.incomplete('tests');
    }
    expect(s.step().job.position.reason.why).toBe('2 reviews in a row named the same gap: docs; tests');
  });

  test('counts afresh on the next rung, and not for an author below it', () => {
    const [s, low] = [story(), story()];
    expect(
      s
        .stalls(times(6, 'docs'))
        .map(({ move }) => move?.to)
        .join(),
    ).toBe(',,R1,,,R2');
    low.stalls();
    for (const _ of times(3)) {
      low.attempt({ rung: 'R0' });
      expect(low.incomplete('no docs').class).toBe('NOT_COUNTED');
    }
    expect(
      low
        .stalls()
        .map(({ move }) => move?.to)
        .join(),
    ).toBe(',,R2');
  });
});

describe('Rounds', () => {
  test.each(['red', 'block'])('needs a finding that has come back, unless the task is named: %s', (by) => {
    const given = (rounds, terms) =>
      story('', terms)
        .wasGreen()
        .fails([...rounds], by)
        .where();
    expect([given('ABCDEF'), given('ABCD', NAMED), given('ABC', NAMED)]).toEqual(['R0, 1, 0', 'R1, 0, 1', 'R0, 1, 0']);
    expect([given('ABAC'), given('ABCDEA')]).toEqual(['R1, 0, 1', 'R1, 0, 1']);
    expect([given('ABABCDEF'), given('ABABCDEA')]).toEqual(['R1, 1, 1', 'R1, 1, 1']);
  });

  test('climbs on a failure, and not on the progress after it', () => {
    const s = story('max_failed_rounds: 2').wasGreen().fails(['A', 'BC']);
    s.claim(NAMED);
    expect([s.red('B').class, s.where()]).toEqual(['PROGRESS', 'R0, 1, 0']);
  });

  test('takes a test that was open before its first failure to have come back', () => {
    const s = story().wasGreen();
    s.turn('A');
    expect(s.fails([...'ABCD']).where()).toBe('R1, 0, 1');
  });
});

describe("an author's own rung", () => {
  function twice(s, rung) {
    for (const _ of times(2)) {
      s.attempt({ rung });
      s.red();
    }
    return s.where();
  }

  test.each([
    ['R2', 'R3, 0, 1'],
    ['R3', 'R5, 0, 1'],
    ['R4', 'R5, 0, 1'],
    ['R5', 'R5, 0, 1'],
  ])('of %s lifts the job to the rung above it, as one climb', (rung, where) =>
    expect(twice(on('R0'), rung)).toBe(where),
  );

  test("below the job's cannot lift it further, and an unknown one can", () => {
    const s = on('R1');
    expect([twice(s, 'R0'), s.status().failed_rounds]).toEqual(['R1, 0, 1', 0]);
    expect(s.red().note).toBe('this work is from below the rung that the job has climbed to');
    for (const _ of times(2)) s.claimed('A');
    expect(s.where()).toBe('R2, 0, 2');
  });

  test('below the job leaves the failures on its rung as they are', () => {
    const s = on('R1').fails(['BA']);
    s.attempt({ rung: 'R0' });
    s.red('CBA');
    expect(s.open()).toEqual(['C 0', 'B 1', 'A 1']);
  });
});

describe('a stuck main agent', () => {
  function stuck(main, s = on('R0')) {
    for (const _ of times(3)) s.turn('A', { main });
    return s;
  }

  test.each([
    ['R0', 'R1', null],
    ['R2', 'R3', null],
    ['R3', 'R3', 'R5'],
    ['R5', 'R3', 'R5'],
  ])('on %s lifts the job to %s, and the person is offered %s', (main, rung, offered_rung) =>
    expect(stuck(main).status()).toMatchObject({ rung, offered_rung, climbs: 1, needs_approval: false }),
  );

  test('is offered the top without a climb, and writers go there once it is granted', () => {
    const s = stuck('R3', on('R3'));
    expect(s.status()).toMatchObject({ rung: 'R3', climbs: 3, offered_rung: 'R5' });
    expect(s.decide().rung).toBe('R3');
    s.grant({ rung: 'R5' });
    expect(s.decide()).toMatchObject({ action: 'rewrite', rung: 'R5' });
  });

  test('is offered nothing at the top', () => {
    expect(stuck('R5', on('R5')).status()).toMatchObject({ rung: 'R5', offered_rung: null, failures_at_rung: 3 });
  });
});
