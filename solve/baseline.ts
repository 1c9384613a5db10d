// How the checks stand before the work begins.

import { resolve } from 'node:path';
import { plural } from '../base/text.ts';
import type { Guarded } from '../guard/admission.ts';
import { argvOf, type Verified, verify } from '../guard/verify.ts';
import type { Counts } from '../ladder/receipt.ts';
import { emptyState } from '../ladder/state.ts';
import { readLog } from '../ledger/logs.ts';
import { readNote } from '../ledger/notes.ts';
import { rehearsal } from '../ledger/rehearsal.ts';
import { environmentFor } from '../ledger/secrets.ts';
import type { Launcher } from './launcher.ts';
import type { Plan } from './plan.ts';

/** By criterion. One that shares another's command has no entry of its own. */
export type Baseline = Record<
  string,
  { ran: boolean; failed: boolean; empty: boolean; counts?: Counts; red: string[]; report?: string }
>;

/** A must that cannot run, which says nothing about the work. */
export class CannotRun extends Error {}

/** The project's own test command runs where the project begins, and the others where the person stands. */
export async function runCriteria(launcher: Launcher, { criteria, standIn }: Plan) {
  const { ref, timeoutMs, place } = launcher;
  const terms = { ref, timeoutMs, env: environmentFor(launcher, 'check') };
  const apart = criteria.filter(({ id }) => id === standIn?.id);
  const here = await verify(
    launcher,
    criteria.filter((it) => !apart.includes(it)),
    terms,
  );
  launcher.signal.throwIfAborted();
  const above = { ...launcher, place: { ...place, cwd: resolve(place.cwd, standIn?.folder ?? '.') } };
  const there = await verify(above, apart, terms);
  launcher.signal.throwIfAborted();
  return {
    results: [...here.results, ...there.results],
    runs: [...here.runs, ...there.runs],
    failed: here.failed || there.failed,
  };
}

/** It is nobody's attempt, so it leaves no receipt. `missing` are the lines of red output that speak of something absent. */
export async function takeBaseline(launcher: Launcher, plan: Plan): Promise<{ baseline: Baseline; missing: string[] }> {
  const commands = plan.criteria.filter(({ verify }) => verify).length;
  if (commands > 0) launcher.say(`running ${plural(commands, 'check')} before the work begins`);
  const state = emptyState();
  state.repo.waived = structuredClone((await launcher.ledger.read()).state.repo.waived);
  const ledger = rehearsal(launcher, { state, now: Date.now() }, []);
  const { results, runs } = await runCriteria({ ...launcher, ledger }, plan);

  for (const result of results) {
    const { id, verify, priority, status, reason, log } = result;
    if (verify) launcher.say(`before the work, ${id}: ${status} (${reason})`);
    if (priority === 'must' && verify && cannotRun(launcher, result, runs))
      throw new CannotRun(
        `The check \`${verify}\` cannot run here, so nothing was spent: ${reason}${log && status === 'FAILED' ? `. Its output is in ${log}` : ''}\nInstall or activate what it needs, or name other checks with --criteria.`,
      );
  }
  const absent = new RegExp(launcher.table.solve.missing, 'i');
  return {
    baseline: Object.fromEntries(
      runs.map(({ final: { label, result, reason, counts, findings = [], log } }) => [
        label,
        {
          ran: Boolean(result),
          failed: results.some(({ id, status }) => id === label && status === 'FAILED'),
          empty: reason === 'NO_TESTS',
          counts,
          red: findings.map(({ id }) => id),
          report: log && readNote(log)?.report,
        },
      ]),
    ),
    missing: results
      .flatMap(({ status, log }) => (status !== 'PASSED' && log ? (readLog(log, 1 << 20) ?? '').split('\n') : []))
      .filter((line) => absent.test(line)),
  };
}

/** A script that is named by its path may be one that the writer is to make. */
function cannotRun(launcher: Launcher, { id, verify }: Verified, runs: Guarded[]): boolean {
  const argv = argvOf(launcher, verify);
  if (!Array.isArray(argv)) return true;
  const exit = runs.find(({ final }) => final.label === id)?.final.exit;
  return exit === 127 && !argv.some((word, at) => (at === 0 ? /^[^/].*\//.test(word) : /\.sh$/.test(word)));
}
