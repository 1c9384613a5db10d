// The limits that stop an agent while it runs.
import { dollars, exactly } from '../base/money.ts';
import { BUDGETS, type Budget } from '../table/names.ts';
import { approveCommand } from './gate/messages.ts';
import { usage, usedOf } from './limits.ts';
import type { Step } from './state.ts';

/** From here on the person hears of a limit. */
const NEAR = 0.8;

export interface Standing {
  limit: Budget;
  used: number;
  max: number;
  passed: boolean;
  /** `used` counts from a person's last approval. */
  renewed: boolean;
  /** The same for as long as the same allowance lasts. */
  allowance: string;
}

/** The limits that the step's agent is near or past. `unbilled` is what it has spent that no receipt has yet. */
export function budgetsNear(step: Step, unbilled: number): Standing[] {
  const { table, task, seat, agent } = step;
  const owners = {
    max_agent_usd: agent,
    max_session_usd: seat?.session,
    max_task_usd: task.key,
    max_day_usd: step.periods?.().day.from,
    max_week_usd: step.periods?.().week.from,
  };
  return BUDGETS.flatMap((limit) => {
    const max = table.limits[limit];
    if (max === undefined || owners[limit] === undefined) return [];
    const billed = usedOf(step, limit);
    const used = exactly(billed + unbilled);
    const allowance = [limit, owners[limit], max, (usage(step, limit) - billed).toFixed(4)].join(' ');
    return used >= NEAR * max
      ? { limit, used, max, passed: used >= max, renewed: exactly(usage(step, limit) - billed) > 0, allowance }
      : [];
  });
}

const WHOSE: Record<Budget, string> = {
  max_agent_usd: 'This sub-agent has spent',
  max_session_usd: 'This session has spent',
  max_task_usd: 'This task has spent',
  max_day_usd: "Today's work in all repositories has cost",
  max_week_usd: "This week's work in all repositories has cost",
};

const fact = ({ limit, used, max, renewed }: Standing) =>
  `${WHOSE[limit]} ${dollars(used)}${renewed ? ' since the last approval' : ''}, and ${limit} is ${dollars(max)}.`;

export function budgetNotice({ table }: Step, it: Standing): string {
  if (table.mode === 'warn')
    return `Rungs (warn mode): ${fact(it)} Enforce would ${it.passed ? 'have stopped it' : 'stop it at the limit'}.`;
  return `Rungs: ${fact(it)} At the limit it will be stopped, with its work left in place.`;
}

/** It is the agent's last word, so its parent or the person reads it. `hasPrompt` if the client has `/rungs`. */
export function haltNotice({ task, agent }: Step, passed: Standing[], rungs: string, hasPrompt: boolean): string {
  const command = `\`${approveCommand(rungs, task.key)}\` in a terminal${hasPrompt ? ', or /rungs approve,' : ''}`;
  return [
    `Rungs has stopped ${agent ? 'a sub-agent' : 'the agent'}.`,
    ...passed.map(fact),
    'Its work so far is left in place.',
    agent
      ? `Do not start another for the same work. To go on, the person runs ${command} for a fresh allowance, and you then resume this one.`
      : `To go on, run ${command} for a fresh allowance, and then tell the agent to continue.`,
  ].join(' ');
}
