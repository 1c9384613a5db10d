// A plan's five-hour and weekly windows, as a client last reported them.
import type { ClientName } from '../table/names.ts';
import type { QuotaWindow, ReceiptOf } from './receipt.ts';
import type { Repo, Step } from './state.ts';

const MINUTE = 60_000;

export function quotaRead(repo: Repo, receipt: ReceiptOf<'quota'>): void {
  repo.quota = [...repo.quota.filter(({ client }) => client !== receipt.client), receipt];
}

/** A reading says nothing once its window has begun again. */
export const windowsOf = ({ quota }: Repo, now: number) =>
  quota.flatMap(({ client, at, windows }) =>
    windows.flatMap((it) =>
      (it.resets ? Date.parse(it.resets) : Date.parse(at) + it.minutes * MINUTE) > now ? { client, at, ...it } : [],
    ),
  );

/** Whether a reading is worth a receipt: a window has moved by a whole point. */
export function isNewQuota(repo: Repo, client: ClientName, windows: QuotaWindow[], now: number): boolean {
  const brief = (all: QuotaWindow[]) => all.map(({ minutes, percent }) => [minutes, Math.ceil(percent)]).join();
  const current = windows.filter(({ resets }) => !resets || Date.parse(resets) > now);
  return current.length > 0 && brief(current) !== brief(windowsOf(repo, now).filter((it) => it.client === client));
}

export const windowName = ({ minutes }: QuotaWindow): string =>
  ({ 300: 'five-hour', 10080: 'weekly' })[minutes] ?? `${Math.round(minutes / 60)}-hour`;

/** Why a climb in this client has to wait for a grant, if it has to. */
export function scarcity({ state, table, now }: Step, client: ClientName | undefined): string | undefined {
  const { max_quota_percent: max = Infinity } = table.limits;
  const full = windowsOf(state.repo, now).find((it) => it.client === client && it.percent > max);
  return full && `${Math.ceil(full.percent)}% of the ${windowName(full)} quota is used`;
}
