// How the checks stand before the work begins.

import { plural } from '../base/text.ts';
import type { Guarded } from '../guard/admission.ts';
import { argvOf, type Verified, verify } from '../guard/verify.ts';
import type { Counts } from '../ladder/receipt.ts';
import { emptyState } from '../ladder/state.ts';
import { readLog } from '../ledger/logs.ts';
import { rehearsal } from '../ledger/rehearsal.ts';
import { environmentFor } from '../ledger/secrets.ts';
import type { Launcher } from './launcher.ts';
import type { Plan } from './plan.ts';

/** By criterion. One that shares another's command has no entry of its own. */
export type Baseline = Record<string, { ran: boolean; empty: boolean; counts?: Counts; red: string[] }>;

/** A must that cannot run, which says nothing about the work. */
export class CannotRun extends Error {}

export const runCriteria = (launcher: Launcher, { criteria }: Plan) =>
  verify(launcher, criteria, {
    ref: launcher.ref,
    timeoutMs: launcher.timeoutMs,
    env: environmentFor(launcher, 'check'),
  });

/** It is nobody's attempt, so it leaves no receipt. `missing` are the lines of red output that speak of something absent. */
export async function takeBaseline(launcher: Launcher, plan: Plan): Promise<{ baseline: Baseline; missing: string[] }> {
  const commands = plan.criteria.filter(({ verify }) => verify).length;
  if (commands > 0) launcher.say(`running ${plural(commands, 'check')} before the work begins`);
  const ledger = rehearsal(launcher, { state: emptyState(), now: Date.now() }, []);
  const { results, runs } = await runCriteria({ ...launcher, ledger }, plan);
  launcher.signal.throwIfAborted();

  for (const result of results) {
    const { id, verify, priority, status, reason, log } = result;
    if (verify) launcher.say(`before the work, ${id}: ${status} (${reason})`);
    if (priority === 'must' && verify && cannotRun(launcher, result, runs))
      throw new CannotRun(
        `The check \`${verify}\` cannot run here, so nothing was spent: ${reason}${log ? `. Its output is in ${log}` : ''}\nInstall what it needs, or name other checks with --criteria.`,
      );
  }
  if (results.some(({ id, status }) => id === plan.standIn && status === 'FAILED'))
    launcher.say(
      'those tests must pass too. If they are no part of the goal, stop now, and waive them or give --criteria',
    );
  const absent = new RegExp(launcher.table.solve.missing, 'i');
  return {
    baseline: Object.fromEntries(
      runs.map(({ final: { label, result, reason, counts, findings = [] } }) => [
        label,
        { ran: Boolean(result), empty: reason === 'NO_TESTS', counts, red: findings.map(({ id }) => id) },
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
