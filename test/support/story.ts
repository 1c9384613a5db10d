// Builds receipts for the rules' tests, and replays them as it goes.

import { readVerdict } from '../../checks/verdict.ts';
import { decide } from '../../ladder/gate/decide.ts';
import { knownRed } from '../../ladder/known.ts';
import { mentionsIn } from '../../ladder/mentions.ts';
import { receiptSchema } from '../../ladder/receipt.ts';
import { apply } from '../../ladder/replay.ts';
import { stepAt } from '../../ladder/seats.ts';
import { agentOf, emptyState } from '../../ladder/state.ts';
import { statusOf } from '../../report/status.ts';
import { rungName } from '../../table/models.ts';
import { shippedTable } from './table.ts';

export const SUITE = { runner: 'vitest', folder: '.', selection: [], filters: [] };
export const PYTEST = { test: { ...SUITE, runner: 'pytest' } };
export const REVIEW = { role: 'review', reserve_usd: 5 };
export const NEEDS = { rung: 'R5', limits: [] };
export const NAMED = { named: true };
export const NO_TREE = { tree: undefined };
const WORKTREE = '/project';
/** The session and worktree that every event has, unless it says otherwise. */
export const HERE = { session: 's', worktree: WORKTREE };

const tables = new Map();

export function story(layer = '', defaults = {}) {
  const table = tables.get(layer) ?? shippedTable(layer);
  tables.set(layer, table);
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
    spawn: (more) =>
      it.add({
        ...{ kind: 'spawn', client: 'claude', ...HERE, call: 'c', door: 'agent', depth: 1, role: 'write' },
        ...{ mode: 'enforce', action: 'pass', rule: 'no-model', trace: [], ...more },
      }),
    /** A spawn with this prompt, which takes no slot. */
    prompt: (text, more) =>
      it.spawn({ door: 'shell', mentions: mentionsIn(text, knownRed(state.repo.known), table), ...more }),
    link: (spawn, agent) => it.add({ kind: 'link', spawn, agent }),
    agent: (id) => agentOf(state.repo, id),
    run: (id, more) => it.add({ kind: 'run', id, ...HERE, source: 'guard', ...more }),
    grant: (more) => it.add({ kind: 'grant', via: 'terminal', limits: [], ...more }),
    waive: (id, more) => it.add({ kind: 'waive', finding: { id }, reason: 'flaky', ...more }),
    told: (more) => it.add({ kind: 'told', ...HERE, ...more }),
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
      it.add({
        kind: 'stop',
        agent,
        outcome: 'done',
        tree: tree(),
        rung: rungName(table, it.step().job.position.rung),
        ...more,
      }),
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
    /** A claim of the code as it is, then a red run. */
    claimed(names, more) {
      it.claim();
      return it.red(names, more);
    },
    /** The main agent changes the code and runs the tests, which are red. */
    turn(names, more) {
      it.edit();
      return it.red(names, more);
    },
    /** One attempt for each gap, which a review then names. */
    stalls: (gaps = times(3, 'no docs')) =>
      gaps.map((gap) => {
        it.attempt();
        return it.incomplete(gap);
      }),
    /** A guarded review, from its launch to its verdict. */
    launch(verdict, more) {
      const run = `run-${++serial}`;
      it.run(run, { reserve_usd: 5, ...more });
      return it.review({ cost_usd: 0, ...verdict }, { run, ...more });
    },
    /** Each open finding, with its failures in a row. */
    open: (key, whose) => it.status(key, whose).open_findings.map(({ id, failures }) => `${id} ${failures}`),
    step: (task = 'main', whose) => stepAt(state, table, now, { task, ...whose }),
    status: (key, whose) => statusOf(it.step(key, whose)),
    /** Rung, failures, climbs. */
    where(key, whose) {
      const { rung, failures_at_rung, climbs } = it.status(key, whose);
      return `${rung}, ${failures_at_rung}, ${climbs}`;
    },
    /** A spawn under an opus/high parent, unless `more` says otherwise. */
    decide(asked = {}, more = {}, step = it.step()) {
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
      return decide(step, { ...spawn, ...more });
    },
  };
  return it;
}

export const times = (count, names = 'A') => Array.from({ length: count }, () => names);

/** A job that has climbed to this rung on one test. */
export const on = (rung, ...terms) =>
  story(...terms)
    .wasGreen()
    .fails(times({ R0: 0, R1: 2, R2: 4, R3: 6, R5: 8 }[rung]));
