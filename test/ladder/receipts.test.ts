import { describe, expect, test } from 'vitest';
import { apply, hasSeen, rulesId } from '../../ladder/replay.ts';
import { story } from '../support/story.ts';

describe('a replay', () => {
  test('counts an event that is delivered twice once, for at least 1,000 receipts', () => {
    const s = story();
    s.claim();
    const [claim] = s.receipts;
    expect(apply(s.state, s.table, claim)).toEqual({});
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
    s.fails(['A', 'A']);
    expect(s.where('main', { session: 'other' })).toBe('R1, 0, 1');
  });
});
