import { calcPrice } from '@pydantic/genai-prices';
import type { Tokens } from '../ladder/receipt.ts';

/** For a model that the table has no price for. The library's own copy of its list is used; nothing is fetched. */
export function listedCost(
  model: string,
  { input, output, cache_read, cache_write, cache_write_1h }: Tokens,
): number | undefined {
  const id = model.replace(/\[.*/, '');
  const written = cache_write + cache_write_1h;
  const usage = {
    input_tokens: input + cache_read + written,
    output_tokens: output,
    cache_read_tokens: cache_read,
    cache_write_tokens: written,
  };
  const found = calcPrice(usage, id);
  // The library matches by prefix, which would give a new version the price of an old one.
  const version = (name: string) =>
    name
      .replace(/[-@]20\d\d.*|-v\d.*|^.*[./](?=claude)/g, '')
      .match(/\d+/g)
      ?.filter((part) => part !== '0')
      .join();
  return found && version(found.model.id) === version(id) ? found.total_price : undefined;
}
