// What a run of `solve` has to tell.
import { exactly } from '../base/money.ts';
import type { Verified } from '../guard/verify.ts';
import { isClimb, type Move } from '../ladder/position.ts';
import type { Finding } from '../ladder/receipt.ts';
import type { Halt, Launcher } from './launcher.ts';
import type { Plan } from './plan.ts';
import type { Written } from './write.ts';

export interface Round {
  why: string;
  /** Absent when the round only checks what an interrupted run left. */
  writer?: Omit<Written, 'effect' | 'said' | 'work'>;
  /** What was wrong with the work, if not its criteria or its review. */
  fault?: string;
  criteria: Verified[];
  reviews: {
    client: string;
    model: string;
    rung?: string;
    verdict: string;
    findings?: Finding[];
    gap?: string;
    cost_usd: number | null;
  }[];
  moves: Move[];
}

export interface Ending {
  outcome: 'passed' | 'answered' | 'failed' | Halt['halt'];
  why: string;
  answer?: string;
}

/** Work that has passed, on its way to a pull request. */
export interface Delivery {
  branch: string;
  commit: string;
  title: string;
  body: string;
  pull_request?: string;
}

export type Report = ReturnType<typeof reportOf> &
  Partial<Pick<Delivery, 'branch' | 'title' | 'pull_request'>> & {
    files?: string[];
    patch?: string;
    /** Files that the run wrote and that are no part of its change, and the folder that they were moved to. */
    left_out?: string[];
    left_out_in?: string;
  };

export function reportOf({ ref }: Pick<Launcher, 'ref'>, plan: Plan | undefined, ending: Ending, rounds: Round[] = []) {
  const costs = rounds.flatMap(({ writer, reviews }) =>
    [...(writer ? [writer] : []), ...reviews].map(({ cost_usd }) => cost_usd),
  );
  return {
    task: ref.task,
    class: plan?.class,
    ...ending,
    rounds: rounds.map((round, at) => ({ round: at + 1, rung: round.writer?.rung, ...round })),
    climbs: rounds.flatMap(({ moves }) => moves).filter(({ rule }) => isClimb(rule)).length,
    cost_usd: exactly(costs.reduce((sum: number, usd) => sum + (usd ?? 0), 0)),
    unknown_costs: costs.filter((usd) => usd === null).length,
  };
}
