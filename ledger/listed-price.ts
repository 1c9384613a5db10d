import { calcPrice } from '@pydantic/genai-prices';
import { memoized } from '../base/memo.ts';
import type { Tokens } from '../ladder/receipt.ts';

/** For a model that the table has no price for. The library's own copy of its list is used; nothing is fetched. */
export function listedCost(
  model: string,
  { input, output, cache_read, cache_write, cache_write_1h }: Tokens,
): number | undefined {
  const listed = listing(calcPrice, model);
  const usage = {
    input_tokens: input + cache_read + cache_write + cache_write_1h,
    output_tokens: output,
    cache_read_tokens: cache_read,
    cache_write_tokens: cache_write,
  };
  const found = listed && calcPrice(usage, listed.id, { provider: listed.provider });
  // The list has no price for a write that lasts an hour. It costs twice as much as plain input.
  return found ? found.total_price + listed.input * cache_write_1h : undefined;
}

const listing = memoized((price: typeof calcPrice, model) => {
  // A cloud puts its region and vendor in front, and its own version behind.
  const id = model.replace(/^.*[./](?=claude)|-v\d+(:\d+)?$|\[.*/g, '').replace('@', '-');
  const found = price({ input_tokens: 1000 }, id);
  // The library matches by prefix, which would give a new version the price of an old one.
  const version = (name: string) =>
    name
      .replace(/-20\d\d.*|-v\d.*|^.*[./](?=claude)/g, '')
      .match(/\d+/g)
      ?.filter((part) => part !== '0')
      .join();
  if (!found || version(found.model.id) !== version(id)) return undefined;
  return { id, provider: { ...found.provider, models: [found.model] }, input: found.total_price / 1000 };
});
