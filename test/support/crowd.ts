// Ledgers made up of the rules' own stories, at chosen times.
import { join } from 'node:path';
import { ANY_TEST } from '../../ladder/mentions.ts';
import { seed } from './ledger.ts';
import { story } from './story.ts';

let serial = 0;

/** A story in a repository of this world that begins some hours ago. Each has a session of its own. */
export function workIn(world, task, hoursAgo, more = {}) {
  const n = ++serial;
  const s = story('', { task, mentions: [ANY_TEST] });
  s.wait((Date.now() - s.step().now) / 3_600_000 - hoursAgo);
  const { add } = s;
  s.add = (draft) => {
    s.wait(0.002);
    const own = { session: draft.session && `s${n}`, agent: draft.agent && `${draft.agent}${n}` };
    const id = `${n.toString(16).padStart(4, '0')}${s.receipts.length.toString(16).padStart(4, '0')}`;
    return add({ id, ...draft, ...own, worktree: draft.worktree && world.cwd, branch: draft.branch && task, ...more });
  };
  s.step = (
    (step) =>
    (key = task) =>
      step(key)
  )(s.step);
  const tokens = { input: 1000, output: 1000, cache_read: 0, cache_write: 0, cache_write_1h: 0 };
  const spends = (usd, model, who = { agent: 'w', role: 'write' }) =>
    s.add({ kind: 'cost', session: 's', worktree: '.', ...who, models: [{ model, tokens, usd }] });
  /** A writer on the job's rung, with its cost. */
  function writes(usd) {
    const model = s.step().job.position.rung > 0 ? 'claude-opus-5-6' : 'claude-sonnet-5-6';
    s.start('w', { type: 'general-purpose' });
    s.edit();
    s.stop('w', { ran: { model, effort: 'medium' } });
    spends(usd, model);
  }
  const fails = (id) => s.red('', { findings: [{ id, file: 'test/cart.test.ts' }] });
  return Object.assign(s, { spends, writes, failsOn: fails });
}

export const seedAll = (world, stories) =>
  seed(
    world,
    stories.flatMap(({ receipts }) => receipts).sort((a, b) => a.at.localeCompare(b.at)),
  );

function otherRepository(world, name) {
  const cwd = join(world.home, name);
  world.git('init', '-qb', 'main', cwd);
  return { ...world, cwd };
}

const TOPICS = ['fix/rounding', 'feat/coupon-codes', 'chore/update-dependencies-and-the-lock-file', 'fix/timezone'];

/** 200 tasks in three repositories, each with a climb: one waits, two are stuck, and the oldest is from last month. */
export function crowd(world) {
  const places = [world, otherRepository(world, 'billing-service'), otherRepository(world, 'docs')];
  for (const [at, place] of places.entries()) {
    const stories = [];
    for (let n = at; n < 200; n += 3) {
      const s = workIn(place, `${TOPICS[n % 4]}-${n}`, n < 3 ? 0.3 : n * 4);
      s.spends(0.5 + (n % 7) / 3, 'claude-opus-5-6', { role: 'main' });
      for (let round = 0; round < (n === 1 ? 8 : 3); round++) {
        s.writes(0.2 + round / 4);
        if (n < 3 || round < 2) s.failsOn('cart > applies a coupon before the tax');
        else s.green();
      }
      const resets = new Date(Date.now() + 3_600_000).toISOString();
      const windows = [
        { minutes: 300, percent: 62, resets },
        { minutes: 10_080, percent: 18 },
      ];
      if (n === 0) s.add({ kind: 'quota', client: 'claude', windows });
      stories.push(s);
    }
    seedAll(place, stories);
  }
}
