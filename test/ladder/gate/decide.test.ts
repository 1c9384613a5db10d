import { describe, expect, test } from 'vitest';
import { NAMED, on, story, times } from '../../support/story.ts';
import { above, choice, reader, reviewer, summary, under } from './spawns.ts';

const fork = { fork: true };
const codex = { client: 'codex', parentModel: 'gpt-6.2-sol', canAsk: false };

test.each([
  ['R0', '', {}, 'rewrite no-model sonnet/medium'],
  ['R2', '', {}, 'pass on-rung opus/high'],
  ['R0', '', under('claude-fable-5-2/max'), 'rewrite no-model sonnet/medium'],
  ['R1', 'mystery-9', {}, 'rewrite unknown-model opus/medium'],
  ['R0', 'sonnet/medium', {}, 'pass on-rung sonnet/medium'],
  ['R2', 'opus', {}, 'rewrite on-rung opus/high'],
  ['R0', 'opus/high', {}, 'rewrite above-rung sonnet/medium'],
  ['R0', 'sonnet/max', {}, 'rewrite above-rung sonnet/medium'],
  ['R0', 'opus', { tags: { above: 'asked for' } }, 'ask needs-grant opus/medium'],
  ['R1', 'sonnet', {}, 'deny below-rung opus/medium'],
  ['R2', 'opus/medium', {}, 'deny below-rung opus/high'],
  ['R1', 'haiku', {}, 'deny below-rung opus/medium'],
  ['R1', 'sonnet', { tags: { below: 'a typo' } }, 'pass below-with-reason'],
  ['R0', 'opus/max', {}, 'deny review-only sonnet/medium'],
  ['R0', 'fable/high', { tags: { above: 'please' } }, 'deny review-only sonnet/medium'],
  ['R0', 'fable', {}, 'ask needs-grant fable/medium'],
  ['R5', '', {}, 'ask needs-grant fable/medium'],
  ['R0', '', reviewer, 'rewrite no-model opus/medium'],
  ['R0', 'opus/max', reviewer, 'rewrite above-rung opus/medium'],
  ['R0', 'sonnet', reviewer, 'pass cheaper'],
  ['R1', 'sonnet', reviewer, 'deny below-rung opus/medium'],
  ['R5', 'opus/max', reviewer, 'pass on-rung opus/max'],
  ['R2', '', under('opus/medium'), 'rewrite no-model opus/high'],
  ['R3', '', reader, 'rewrite reader-cap sonnet/medium'],
  ['R3', 'fable', reader, 'rewrite reader-cap sonnet/medium'],
  ['R3', 'haiku', reader, 'pass cheaper'],
  ['R5', '', { ...reader, ...under('claude-haiku-5-5/medium') }, 'pass cheaper'],
  ['R0', 'haiku', {}, 'pass cheaper'],
  ['R0', 'sonnet/low', {}, 'pass cheaper'],
  ['R0', '', under('claude-haiku-5-5/medium'), 'pass cheaper'],
  ['R1', '', under('claude-haiku-5-5/medium'), 'rewrite no-model opus/medium'],
  ['R0', '', fork, 'pass fork'],
  ['R1', '', fork, 'deny fork opus/medium'],
  ['R2', '', fork, 'pass fork'],
  ['R0', '', { door: 'resume', ...under('claude-sonnet-5-6/medium') }, 'pass resume'],
  ['R1', '', { door: 'resume', ...under('claude-sonnet-5-6/medium') }, 'deny resume opus/medium'],
  ['R1', 'fable', { parentModel: 'glm-5' }, 'pass foreign-provider'],
  ['R0', '', { canRewrite: false }, 'deny retry-on-rung sonnet/medium'],
  ['R0', 'sonnet', { canRewrite: false, ...under('sonnet/medium') }, 'pass on-rung sonnet/medium'],
  ['R0', 'sonnet', { canRewrite: false, ...under('sonnet/high') }, 'deny retry-on-rung sonnet/medium'],
  ['R5', '', { canRewrite: false }, 'deny retry-on-rung fable/medium'],
  ['R0', 'gpt-6.1-sol', codex, 'rewrite above-rung gpt-6.1-terra/medium'],
  ['R0', 'gpt-5.6-terra', codex, 'pass on-rung'],
  ['R0', 'gpt-6.3-astra', codex, 'deny needs-grant gpt-6.3-astra/medium'],
  ['R0', '', { ...codex, pinned: choice('gpt-6.2-sol') }, 'deny pinned-model gpt-6.1-terra/medium'],
  ['R1', '', { ...codex, pinned: choice('gpt-6.2-sol') }, 'rewrite no-model gpt-6.2-sol/medium'],
  ['R0', '', { ...codex, parentModel: 'gpt-oss:20b' }, 'pass foreign-provider'],
])('on %s, a spawn of "%s" with %j: %s', (rung, asked, more, expected) => {
  expect(summary(on(rung).decide(choice(asked), more))).toBe(expected);
});

test.each(['claude-opus-9-1', 'OPUS', 'opus[1m]', 'us.anthropic.claude-opus-5-6-v1:0', 'claude-opus-5-6@20261101'])(
  '%s finds its rung',
  (model) => expect(on('R1').decide({ model })).toMatchObject({ rule: 'on-rung', rung: 'R1' }),
);

describe('a grant', () => {
  test('lets the spawn run as asked, for 12 hours or until it is revoked', () => {
    for (const end of [(s) => s.wait(12), (s) => s.add({ kind: 'revoke' })]) {
      const s = story('', { named: true });
      s.grant(s.decide({ model: 'fable' }).needs);
      expect(summary(s.decide({ model: 'fable' }))).toBe('rewrite granted fable/medium');
      end(s);
      expect(s.decide({ model: 'fable' }).action).toBe('ask');
    }
  });

  test('covers one task and only what it showed', () => {
    const s = story();
    s.grant({ rung: 'R5', limits: [], task: 'other' });
    s.grant({ rung: 'R1', limits: [] });
    expect(summary(s.decide({ model: 'opus' }, above))).toBe('rewrite granted opus/medium');
    expect(
      [s.decide({ model: 'opus', effort: 'high' }, above), s.decide({ model: 'fable' })].map(
        ({ needs }) => needs?.rung,
      ),
    ).toEqual(['R2', 'R5']);
  });

  test('renews the climb limit, which stops writers and not reviewers', () => {
    const s = on('R2', 'limits: { max_rung_climbs: 1 }');
    expect(s.decide().needs).toEqual({ limits: ['max_rung_climbs'] });
    expect(s.decide({}, reviewer).needs).toBeUndefined();
    s.grant(s.decide().needs);
    expect(s.fails(times(2)).decide().needs).toBeUndefined();
    expect(s.fails(times(2)).decide().needs).toEqual({ rung: 'R5', limits: ['max_rung_climbs'] });
  });

  test.each([
    ['max_review_launches', 8, 0.1],
    ['max_total_review_usd', 3, 19],
  ])('renews %s, which stops reviews and not writers', (limit, allowed, cost_usd) => {
    const s = story('', NAMED);
    const reviewsUntilStopped = () => {
      let count = 0;
      for (; !s.decide({}, reviewer).needs; count++) s.launch({ verdict: 'INCOMPLETE', gap: `gap ${count}`, cost_usd });
      return count;
    };
    expect(reviewsUntilStopped()).toBe(allowed);
    expect(s.status().blocked_by).toBe(limit);
    expect(s.decide().needs).toBeUndefined();
    s.grant(s.decide({}, reviewer).needs);
    expect(reviewsUntilStopped()).toBe(allowed);
  });
});

test('role and rung beats rung, which beats role', () => {
  const s = story(
    'rungs: { R0: { effort: null } }\nroles:\n  write: { effort: high }\n  plan: { effort: high }\n  read: { effort: low, claude: opus }\n  review: { effort: low, rungs: { r1: { claude: sonnet } } }',
  );
  expect([{}, reader, reviewer].map((role) => summary(s.decide({}, role)))).toEqual([
    'rewrite no-model sonnet/high',
    'rewrite reader-cap sonnet/low',
    'rewrite no-model sonnet/medium',
  ]);
});
