// What sub-agents cost before Rungs: read from the clients' own transcripts, one at a time.
import { statSync } from 'node:fs';
import type { Env } from '../base/home.ts';
import { exactly } from '../base/money.ts';
import { clients } from '../clients/index.ts';
import { totalUsd } from '../ladder/bill.ts';
import { roleOf } from '../ladder/gate/roles.ts';
import type { Charge } from '../ladder/receipt.ts';
import { addUp, pricedName } from '../ladder/spend.ts';
import { charges } from '../ledger/prices.ts';
import { compare, locate, lowestRung, modelFor, rungName } from '../table/models.ts';
import type { ClientName } from '../table/names.ts';
import type { Table } from '../table/schema.ts';

interface Group {
  client: ClientName;
  type: string;
  model: string;
  agents: number;
  charges: Charge[];
  /** Where the table would have started those that ran above it, and their tokens at that rung's prices. */
  lower?: { rung: string; agents: number; usd: number; repriced?: number };
}

export type Past = Awaited<ReturnType<typeof readPast>>;

export async function readPast(table: Table, env: Env, since: number, progress: (done: number, total: number) => void) {
  const found = await Promise.all(
    Object.values(clients).map(async (client) => ({ client, past: await client.past() })),
  );
  const files = found.flatMap(({ client, past }) =>
    past.files(env).flatMap((path) => {
      const stats = statSync(path, { throwIfNoEntry: false });
      return stats?.isFile() && stats.mtimeMs >= since ? { client, past, path, size: stats.size } : [];
    }),
  );
  const total = files.reduce((sum, { size }) => sum + size, 0);
  const groups = new Map<string, Group>();
  let [done, agents] = [0, 0];

  for (const { client, past, path, size } of files) {
    const agent = past.agentIn(path);
    const requests = (agent && client.transcripts.usage(path, agent)) ?? [];
    agents += Number(requests.length > 0);
    for (const model of new Set(requests.map((request) => request.model))) {
      const own = requests.filter((request) => request.model === model);
      const role = roleOf(table, { type: agent?.type, name: agent?.name });
      const type = agent?.type ?? role;
      const key = [client.name, type, role, model].join('\n');
      const group = groups.get(key) ?? { client: client.name, type, model, agents: 0, charges: [] };
      const cost = await charges(table, own);
      groups.set(key, Object.assign(group, { agents: group.agents + 1, charges: addUp([...group.charges, ...cost]) }));

      const start = Math.min(lowestRung(table) + Number(role === 'review'), table.rungs.length - 1);
      const spot = locate(table, client.name, role, { model, effort: agent?.effort }, start);
      if (!spot || compare(spot, start) <= 0) continue;
      const cheaper = pricedName(table, client.name, modelFor(table, client.name, role, start).model ?? '');
      const [repriced] = await charges(
        table,
        own.map(({ tokens }) => ({ model: cheaper, tokens })),
      );
      const before = group.lower ?? { agents: 0, usd: 0, repriced: 0 };
      group.lower = {
        rung: rungName(table, start),
        agents: before.agents + 1,
        usd: before.usd + totalUsd(cost),
        repriced: repriced?.usd === undefined ? undefined : (before.repriced ?? 0) + repriced.usd,
      };
    }
    done += size;
    progress(done, total);
  }

  const all = [...groups.values()].sort((a, b) => totalUsd(b.charges) - totalUsd(a.charges));
  const usdOf = (usd: number | undefined) => (usd === undefined ? null : exactly(usd));
  const byModel = addUp(all.flatMap((group) => group.charges));
  return {
    transcripts: files.length,
    bytes: total,
    agents,
    spend_usd: exactly(totalUsd(byModel)),
    by_model: byModel.map(({ model, tokens, usd }) => ({ model, tokens, usd: usdOf(usd) })),
    by_type: all.map(({ client, type, model, agents, charges: [charge] }) => ({
      client,
      type,
      model,
      agents,
      tokens: charge?.tokens,
      usd: usdOf(charge?.usd),
    })),
    placed_lower: all.flatMap(({ client, type, model, lower, charges: [charge] }) =>
      lower
        ? {
            client,
            type,
            model,
            agents: lower.agents,
            rung: lower.rung,
            usd: usdOf(charge?.usd && lower.usd),
            same_tokens_at_that_rung_usd: usdOf(lower.repriced),
          }
        : [],
    ),
  };
}
