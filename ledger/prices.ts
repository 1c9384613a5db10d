import type { Charge } from '../ladder/receipt.ts';
import { addUp, costOf, familyPrice, priceOf, type Usage, withAdvisors } from '../ladder/spend.ts';
import type { Table } from '../table/schema.ts';

export type Pricer = (request: Usage) => Charge;

/** Prices requests on these models. The long public list is loaded only if the table lacks one of them. */
export async function pricerFor(table: Table, models: Iterable<string>): Promise<Pricer> {
  const prices = new Map([...new Set(models)].map((model) => [model, priceOf(table, model)]));
  const listed = [...prices.values()].includes(undefined) ? await import('./listed-price.ts') : undefined;
  const { fast, one_region, web_search } = table.surcharges;
  return (request) => {
    const { model, tokens, searches = 0, summed } = request;
    const price = prices.get(model);
    const factor = (request.fast ? (price?.fast ?? fast) : 1) * (request.inRegion ? one_region : 1);
    const inFull = (usd?: number) => (usd === undefined ? undefined : usd * factor + searches * web_search);
    const at = (it = price) => it && costOf(summed ? { ...it, long: undefined } : it, tokens);
    const usd = request.usd ?? inFull(at() ?? listed?.listedCost(model, tokens));
    return usd === undefined
      ? { model, tokens, estimate: inFull(at(familyPrice(table, model))) }
      : { model, tokens, usd };
  };
}

/** Each request at the price of the model that really ran, added up by model. */
export async function charges(table: Table, requests: Usage[]): Promise<Charge[]> {
  const all = withAdvisors(requests);
  return addUp(
    all.map(
      await pricerFor(
        table,
        all.map(({ model }) => model),
      ),
    ),
  );
}
