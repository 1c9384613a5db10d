import fc from 'fast-check';
import { expect, test } from 'vitest';
import { apply } from '../../ladder/replay.ts';
import { emptyState } from '../../ladder/state.ts';
import { anyStory } from '../support/any-story.ts';

const SEED = 20_270_102;
const plain = ({ repo, tasks }) => JSON.parse(JSON.stringify({ repo, tasks: [...tasks] }));

function replay(table, receipts, state = emptyState()) {
  for (const receipt of structuredClone(receipts)) apply(state, table, receipt);
  return state;
}

test('replay is deterministic, also from a state that went through JSON', () => {
  const rungs = new Set();
  fc.assert(
    fc.property(anyStory, fc.nat(), (s, cut) => {
      const { table, receipts } = s;
      const at = cut % (receipts.length + 1);
      const { repo, tasks } = plain(replay(table, receipts.slice(0, at)));
      expect(plain(replay(table, receipts))).toEqual(plain(s.state));
      expect(plain(replay(table, receipts.slice(at), { repo, tasks: new Map(tasks) }))).toEqual(plain(s.state));
      rungs.add(s.status().rung);
    }),
    { seed: SEED, numRuns: 300 },
  );
  expect([...rungs]).toEqual(expect.arrayContaining(['R0', 'R1', 'R2']));
});

test('delivering any events twice, at any later time, changes nothing', () => {
  fc.assert(
    fc.property(anyStory, fc.array(fc.tuple(fc.nat(), fc.nat()), { minLength: 1 }), (s, repeats) => {
      const receipts = [...s.receipts];
      for (const [which, delay] of repeats) {
        const at = which % receipts.length;
        receipts.splice(at + 1 + (delay % (receipts.length - at)), 0, receipts[at]);
      }
      expect(plain(replay(s.table, receipts))).toEqual(plain(s.state));
    }),
    { seed: SEED, numRuns: 300 },
  );
});
