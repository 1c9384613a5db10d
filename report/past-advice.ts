// The one next step that a person's own figures support.
import type { Table } from '../table/schema.ts';
import type { PastSummary } from './past-summary.ts';

export interface Advice {
  step: 'ladder' | 'enforce' | 'warn' | 'report' | 'nothing';
  why: string;
  /** What to run. */
  command?: string;
}

/** A cheaper model may take more turns, so a small difference in price is no reason to move. The main agent risks more. */
const WORTH = { usd: 5, enforce: 0.05, ladder: 0.2 };

export function adviceFor(
  {
    total_usd: total,
    estimated_usd,
    repriced,
    stuck,
  }: Pick<PastSummary, 'total_usd' | 'estimated_usd' | 'repriced' | 'stuck'>,
  { mode, session }: Pick<Table, 'mode' | 'session'>,
): Advice {
  const isWorth = (usd: number, share: number) => usd >= WORTH.usd && usd >= share * total;
  const isEnforced = mode === 'enforce';
  if (isWorth(repriced.enforce_usd - repriced.ladder_usd, WORTH.ladder) && !(isEnforced && session === 'ladder'))
    return {
      step: 'ladder',
      why: 'Your main agent is where the price differs most. Try it on the ladder for a week, and judge its work.',
      command: 'rungs install --mode enforce --session ladder',
    };
  if (isEnforced)
    return {
      step: 'report',
      why: 'You are in enforce mode already. See what it has done in one of your repositories.',
      command: 'rungs report',
    };
  if (isWorth(total - repriced.enforce_usd, WORTH.enforce))
    return {
      step: 'enforce',
      why: 'Your sub-agents run on dearer models than the ladder starts them on. Try it for a week, and judge their work.',
      command: 'rungs install --mode enforce',
    };
  if (stuck.length > 0)
    return {
      step: 'warn',
      why: 'The prices differ little, but agents got stuck. In warn mode Rungs tells you when that happens, and changes nothing.',
      command: 'rungs install',
    };
  if (total <= estimated_usd || total === 0)
    return {
      step: 'nothing',
      why: 'Most of your requests have no known price, so these figures support no step. Add your models under `prices` in ~/.rungs/tiers.yaml, and run this again.',
    };
  return {
    step: 'nothing',
    why: `Rungs has little to offer you: it saw no agent stuck, and the ladder changes these prices by too small a sum or share to be worth a risk. It can still stop an agent at a limit.`,
  };
}
