// Models that have just failed to answer, and what the person has been told only once.
import { keepLatest } from '../base/lists.ts';
import type { ClientName } from '../table/names.ts';
import type { ReceiptOf } from './receipt.ts';
import { type Agent, agentOf, type Outage, type Repo } from './state.ts';

/** After this long, the model is tried again. */
export const OUTAGE_MS = 10 * 60_000;

const MAX_SAID = 100;
const MAX_OUTAGES = 16;

export const outagesOf = (repo: Repo, client: ClientName, now: number): Outage[] =>
  repo.outages.filter((it) => it.client === client && Math.abs(now - Date.parse(it.at)) < OUTAGE_MS);

/** The name under which the person is told of it. It stays the same until the model has answered again. */
export const outageName = ({ client, model }: Pick<Outage, 'client' | 'model'>): string => `${client} lacks ${model}`;

export function wasSaid(repo: Repo, name: string): void {
  repo.said = keepLatest(repo.said, name, MAX_SAID, (it) => it === name);
}

export function wentOut(repo: Repo, outage: ReceiptOf<'outage'>): void {
  repo.outages = keepLatest(repo.outages, outage, MAX_OUTAGES, (it) => outageName(it) === outageName(outage));
  const agent = agentOf(repo, outage.agent);
  if (agent && outage.runs) agent.decided = outage.runs;
}

/** An agent has ended well. Only one that began after an outage shows that it is over. */
export function answered(repo: Repo, { client, decided, at }: Agent): void {
  const over = repo.outages.find((it) => it.client === client && it.model === decided?.model && it.at < at);
  if (!over) return;
  repo.outages = repo.outages.filter((it) => it !== over);
  repo.said = repo.said.filter((name) => name !== outageName(over));
}
