// What a cost, and a stop at a limit, mean for the state.
import { addTo, costItem, counted } from './bill.ts';
import type { ReceiptOf } from './receipt.ts';
import { sessionOf } from './seats.ts';
import { addUp } from './spend.ts';
import { agentOf, type Step } from './state.ts';

export function billed({ state: { repo }, task }: Step, receipt: ReceiptOf<'cost'>): void {
  const item = costItem(receipt);
  const { models, unknown, bytes, tail, running, side } = receipt;
  const agent = agentOf(repo, receipt.agent);
  const session = repo.sessions.find(({ id }) => id === (agent ?? receipt).session);
  addTo(task.spend, item);
  if (unknown) task.spend.unknown++;
  for (const it of [agent, session]) if (it) it.spent = (it.spent ?? 0) + counted(item);

  if (item.role === 'main' && session?.meter) {
    const { meter } = session;
    Object.assign(meter, side ? { side: addUp([...(meter.side ?? []), ...models]) } : { task: task.key, bytes, tail });
  }
  if (!agent) return;
  Object.assign(agent, { billedBytes: bytes, tail: tail ?? agent.tail });
  if (running) return;
  // An agent that was cut short frees what it reserved. So does one whose cost can be estimated.
  if (unknown && item.estimate === 0 && (agent.state === 'done' || models.length > 0))
    task.spend.held += agent.reserve_usd ?? 0;
  Object.assign(agent, { owed: false, reserve_usd: undefined });
}

export function halted(
  { state: { repo }, task }: Step,
  { id, session, agent, needs, untold }: ReceiptOf<'halt'>,
): void {
  const limits = [...new Set([...(task.waiting?.limits ?? []), ...needs.limits])];
  task.waiting = { rung: task.waiting?.rung, limits };
  if (untold) sessionOf(repo, session).untold = { id, text: untold };
  for (const it of [sessionOf(repo, session), agentOf(repo, agent)]) if (it) it.haltedOn = task.key;
}
