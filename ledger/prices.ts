import type { Usage } from '../clients/client.ts';
import { addUp, costOf, priceOf } from '../ladder/bill.ts';
import type { Table } from '../ladder/table.ts';
import type { Charge } from './receipt.ts';

/** Each request at the price of the model that really ran, added up by model. */
export async function charges(table: Table, requests: Usage[]): Promise<Charge[]> {
  const prices = new Map(
    [...new Set(requests.map(({ model }) => model))].map((model) => [model, priceOf(table, model)]),
  );
  const listed = [...prices.values()].includes(undefined) ? await import('./listed-price.ts') : undefined;
  return addUp(
    requests.map(({ model, tokens, usd }) => {
      const price = prices.get(model);
      return { model, tokens, usd: usd ?? (price ? costOf(price, tokens) : listed?.listedCost(model, tokens)) };
    }),
  );
}
