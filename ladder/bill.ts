// Dollars, added up. Every figure that is shown or limited comes from here.
import { exactly } from '../base/money.ts';
import type { Charge, Receipt, ReceiptOf } from './receipt.ts';

/** What one receipt adds. `estimate` stands for what has no price, at the price of its family. */
export interface Item {
  role: ReceiptOf<'cost'>['role'];
  rung?: string;
  usd: number;
  estimate: number;
}

export interface Bill {
  /** Sub-agents, reviews and the clients that Rungs launches. The two maps part it. */
  usd: number;
  byRung: Record<string, number>;
  byRole: Record<string, number>;
  /** Main agents. */
  session: number;
  estimate: number;
  reviewEstimate: number;
  /** What stays reserved for reviews whose cost is unknown. */
  held: number;
  unknown: number;
}

export const emptyBill = (): Bill => ({
  usd: 0,
  byRung: {},
  byRole: {},
  session: 0,
  estimate: 0,
  reviewEstimate: 0,
  held: 0,
  unknown: 0,
});

export const totalUsd = (charges: Charge[]): number => charges.reduce((sum, { usd = 0 }) => sum + usd, 0);

export const estimateOf = (charges: Charge[] = []): number =>
  charges.reduce((sum, { estimate = 0 }) => sum + estimate, 0);

export const costItem = ({ role, rung, models }: ReceiptOf<'cost'>): Item => ({
  role,
  rung,
  usd: totalUsd(models),
  estimate: estimateOf(models),
});

/** A review that ran partly on a model with no price has no `cost_usd`. */
export const reviewItem = ({ rung, cost_usd, models = [] }: ReceiptOf<'check'>): Item => ({
  ...{ role: 'review', rung, usd: cost_usd ?? 0 },
  estimate: cost_usd === undefined ? totalUsd(models) + estimateOf(models) : 0,
});

/** Undefined for a receipt that cannot cost anything. */
export function itemOf(receipt: Receipt): Item | undefined {
  if (receipt.kind === 'cost') return costItem(receipt);
  return receipt.kind === 'check' && receipt.run && !receipt.test ? reviewItem(receipt) : undefined;
}

/** A turn that was cut short may be billed long afterwards. */
export const spentAt = (receipt: Receipt): number =>
  Math.min(Date.parse(receipt.at), (receipt.kind === 'cost' && Date.parse(receipt.tail?.at ?? '')) || Infinity);

export function addTo(bill: Bill, { role, rung = 'none', usd, estimate }: Item): void {
  bill.estimate += estimate;
  if (role === 'review') bill.reviewEstimate += estimate;
  if (role === 'main') bill.session += usd;
  if (role === 'main' || usd === 0) return;
  bill.usd += usd;
  bill.byRole[role] = (bill.byRole[role] ?? 0) + usd;
  bill.byRung[rung] = (bill.byRung[rung] ?? 0) + usd;
}

/** What a limit counts. */
export const counted = ({
  usd,
  estimate,
  session = 0,
}: Pick<Item, 'usd' | 'estimate'> & { session?: number }): number => usd + estimate + session;

/** As JSON has them. */
export const figuresOf = ({ usd, session, estimate, unknown }: Bill) => ({
  total_usd: exactly(usd + session),
  session_usd: exactly(session),
  spend_usd: exactly(usd),
  estimated_usd: exactly(estimate),
  unknown_costs: unknown,
});
