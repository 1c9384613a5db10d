// Reads what ended agents have used from their transcripts.
import { clients } from '../clients/index.ts';
import { agentOf } from '../ladder/agents.ts';
import { beyond } from '../ladder/bill.ts';
import { hash } from '../ladder/text.ts';
import type { Context } from '../ledger/context.ts';
import { charges } from '../ledger/prices.ts';

/** Bills each agent that is owed, and `also` one whose end has been reported again. Each request is billed once. */
export async function bill({ ledger, table }: Context, also?: { agent: string; transcript?: string }): Promise<void> {
  const due = (await ledger.read()).state.repo.agents.filter(({ owed, agent }) => owed || agent === also?.agent);
  for (const known of due) {
    const transcript = (known.agent === also?.agent && also.transcript) || known.transcript;
    const requests = transcript ? clients[known.client].transcripts.usage(transcript, known) : undefined;
    const total = await charges(table, requests ?? []);
    await ledger.update(({ state, add }) => {
      const {
        task,
        agent,
        session,
        role,
        rung,
        starts,
        owed,
        billed,
        state: end,
      } = agentOf(state.repo, known.agent) ?? known;
      const models = beyond(total, billed);
      if (!owed && models.length === 0) return;
      // An agent that ended well has made a request, so finding none means that the transcript could not be read.
      const unknown =
        models.some(({ usd }) => usd === undefined) || (total.length === 0 && (end === 'done' || !requests));
      add({
        id: hash('cost', session, agent, starts, end, total),
        kind: 'cost',
        task,
        agent,
        role,
        rung,
        models,
        unknown: unknown || undefined,
      });
    });
  }
}
