// Holds a launched writer to the limits, whether or not hooks are installed in its client.
import { exactly } from '../base/money.ts';
import { estimateOf, totalUsd } from '../ladder/bill.ts';
import { budgetsNear } from '../ladder/budgets.ts';
import { usedOf } from '../ladder/limits.ts';
import type { Usage } from '../ladder/spend.ts';
import { stepOf } from '../ledger/context.ts';
import type { View } from '../ledger/ledger.ts';
import { charges } from '../ledger/prices.ts';
import { BUDGETS, type Budget } from '../table/names.ts';
import type { Launcher } from './launcher.ts';

const TICK_MS = 200;

/** A launch is an agent, and a session of its own. */
export const launchStep = (launcher: Launcher, view: View, id: string) => ({
  ...stepOf(launcher, view, { ...launcher.ref, session: id, worktree: launcher.place.worktree }),
  agent: id,
});

/** For a client that stops by itself at a sum. Undefined if no limit is set. */
export async function dollarsLeft(launcher: Launcher, id: string): Promise<number | undefined> {
  const step = launchStep(launcher, await launcher.ledger.read(), id);
  const left = Math.min(...BUDGETS.map((limit) => (step.table.limits[limit] ?? Infinity) - usedOf(step, limit)));
  return left < Infinity ? Math.max(exactly(left), 0.01) : undefined;
}

/** With what the launch has used so far, which no receipt has yet. */
export async function budgetsPassed(launcher: Launcher, id: string, usage: Usage[] = []): Promise<Budget[]> {
  const models = await charges(launcher.table, usage);
  const step = launchStep(launcher, await launcher.ledger.read(), id);
  return budgetsNear(step, totalUsd(models) + estimateOf(models)).flatMap((it) => (it.passed ? it.limit : []));
}

/** For a client that reports as it goes. `usage` is asked after it has printed, and gives nothing once it is done. */
export function watchSpending(launcher: Launcher, id: string, usage: () => Usage[] | undefined) {
  const passed = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  async function look() {
    timer = undefined;
    const used = usage();
    if (used && (await budgetsPassed(launcher, id, used)).length > 0) passed.abort();
  }
  return {
    signal: passed.signal,
    printed() {
      // A fault in reading the ledger is reported when the writer's end is recorded.
      timer ??= setTimeout(() => look().catch(() => {}), TICK_MS);
    },
    close: () => clearTimeout(timer),
  };
}
