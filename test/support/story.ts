// Builds receipts for the rules' tests, and replays them as it goes.

import { readVerdict } from '../../checks/verdict.ts';
import { decide } from '../../ladder/gate/decide.ts';
import { receiptSchema } from '../../ladder/receipt.ts';
import { apply } from '../../ladder/replay.ts';
import { stepAt } from '../../ladder/seats.ts';
import { emptyState } from '../../ladder/state.ts';
import { statusOf } from '../../report/status.ts';
import { shippedTable } from './table.ts';

export const SUITE = { runner: 'vitest', folder: '.', selection: [], filters: [] };
const WORKTREE = '/project';

export function story(layer = '', defaults = {}) {
  const table = shippedTable(layer);
  const state = emptyState();
  const receipts = [];
  let [now, serial, code, tests] = [Date.UTC(2027, 0, 1), 0, 0, 0];
  const tree = () => ({ id: `tree-${code}-${tests}`, code: `code-${code}` });

  const it = {
    table,
    state,
    receipts,
    add(draft) {
      const receipt = receiptSchema.parse({
        v: 1,
        id: `r${++serial}`,
        at: new Date(now).toISOString(),
        task: 'main',
        ...defaults,
        ...draft,
      });
      receipts.push(receipt);
      return apply(state, table, receipt);
    },
    wait: (hours) => (now += hours * 3_600_000),
    edit: () => code++,
    editTests: () => tests++,
    claim: (more) =>
      it.add({ kind: 'claim', session: 's', worktree: WORKTREE, branch: 'main', tree: tree().id, ...more }),
    start: (agent = 'w', more) =>
      it.add({
        kind: 'start',
        client: 'claude',
        session: 's',
        role: 'write',
        agent,
        worktree: WORKTREE,
        branch: 'main',
        tree: tree(),
        ...more,
      }),
    stop: (agent = 'w', more) =>
      it.add({ kind: 'stop', agent, outcome: 'done', tree: tree(), rung: it.status().rung, ...more }),
    /** A writer starts, changes the code and ends. */
    attempt(more) {
      it.start();
      it.edit();
      return it.stop('w', more);
    },
    check: (more) =>
      it.add({
        kind: 'check',
        session: 's',
        worktree: WORKTREE,
        source: 'guard',
        tree: tree().id,
        execution: 'COMPLETED',
        reason: 'NONE',
        ...more,
      }),
    red: (names = 'A', more) =>
      it.check({
        test: SUITE,
        result: 'red',
        edited: code + tests > 0,
        findings: [...names].map((id) => ({ id })),
        ...more,
      }),
    green: (more) => it.check({ test: SUITE, result: 'green', ...more }),
    review: (verdict, more) =>
      it.check({ ...readVerdict(typeof verdict === 'string' ? verdict : JSON.stringify(verdict), table), ...more }),
    block: (names = 'A', more) =>
      it.review(
        {
          verdict: 'BLOCK',
          findings: [...names].map((name) => ({ id: `finding-${name}`, summary: `about ${name}` })),
        },
        more,
      ),
    accept: (more) => it.review({ verdict: 'ACCEPT' }, more),
    incomplete: (gap, more) => it.review({ verdict: 'INCOMPLETE', gap }, more),
    /** The suite has been green, so whatever is red later is the work's doing. */
    wasGreen() {
      it.green();
      return it;
    },
    /** One attempt and one failure for each set of findings. */
    fails(rounds, by = 'red') {
      for (const names of rounds) {
        it.attempt();
        it[by](names);
      }
      return it;
    },
    step: (task = 'main', whose) => stepAt(state, table, now, { task, ...whose }),
    status: (key, whose) => statusOf(it.step(key, whose)),
    /** Rung, failures, climbs. */
    where(key, whose) {
      const { rung, failures_at_rung, climbs } = it.status(key, whose);
      return `${rung}, ${failures_at_rung}, ${climbs}`;
    },
    /** A spawn under an opus/high parent, unless `more` says otherwise. */
    decide(asked = {}, more = {}) {
      const implied = asked.model ? asked : { model: 'claude-opus-5-6', effort: 'high' };
      const spawn = {
        client: 'claude',
        door: 'agent',
        depth: 1,
        role: 'write',
        asked,
        implied,
        parentModel: 'claude-opus-5-6',
        tags: {},
        canRewrite: true,
        canAsk: true,
      };
      return decide(it.step(), { ...spawn, ...more });
    },
  };
  return it;
}

export const times = (count, names = 'A') => Array.from({ length: count }, () => names);
