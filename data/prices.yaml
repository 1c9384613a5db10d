# Dollars per million tokens, by model id. A model that is not here is looked up in @pydantic/genai-prices, and if it is
# not there either, its cost is shown as unknown. A prompt of over `long.above` tokens multiplies the prices.
# Claude's are Claude Code's own. The GPT prices are second-hand: check them against your contract.
prices:
  claude-haiku-5-5: { input: 0.1, output: 0.5, cache_read: 0.01, cache_write: 0.125, cache_write_1h: 0.2, long: { above: 100000, input: 5, output: 5 } }
  claude-sonnet-5-6: { input: 2, output: 10, cache_read: 0.1, cache_write: 2.5, cache_write_1h: 4 }
  claude-opus-5-6: { input: 4, output: 20, cache_read: 0.2, cache_write: 5, cache_write_1h: 8 }
  claude-fable-5-2: { input: 8, output: 40, cache_read: 0.2, cache_write: 10, cache_write_1h: 16 }
  gpt-6.2-astra: { input: 8, output: 40, cache_read: 0.4, long: &long { above: 272000, input: 2, output: 1.5 } }
  gpt-6.2-sol: { input: 2, output: 10, cache_read: 0.1, long: *long }
  gpt-6.1-sol: { input: 2, output: 10, cache_read: 0.1, long: *long }
  gpt-6.1-terra: { input: 1, output: 5, cache_read: 0.05, long: *long }
  gpt-6-astra: { input: 10, output: 50, cache_read: 1, long: *long }
  gpt-6-sol: { input: 2, output: 10, cache_read: 0.2, long: *long }
  gpt-6-luna: { input: 0.1, output: 0.5, cache_read: 0.01, long: *long }
  gpt-5.6-sol: { input: 4, output: 20, cache_read: 0.4 }
  gpt-5.6-terra: { input: 2, output: 12, cache_read: 0.2 }
  gpt-5.6-luna: { input: 0.2, output: 1.2, cache_read: 0.02 }
  gpt-5.5: { input: 5, output: 30, cache_read: 0.5 }

# What a request costs on top: factors for a fast tier and for inference held to one region, and dollars for a web
# search. A price may have a `fast` of its own.
surcharges: { fast: 2, one_region: 1.1, web_search: 0.01 }
