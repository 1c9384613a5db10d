import type { Charge } from '../ladder/receipt.ts';
import type { Usage } from '../ladder/spend.ts';
import { addUp, costOf, priceOf } from '../ladder/spend.ts';
import type { Table } from '../table/schema.ts';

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
