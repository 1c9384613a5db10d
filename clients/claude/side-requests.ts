// What Claude Code has counted for a session and written to none of its transcripts: compactions, titles, summaries.
import { join } from 'node:path';
import { count, fields } from '../../base/json.ts';
import { addUp, beyond, totalTokens, type Usage, withAdvisors } from '../../ladder/spend.ts';
import { familyOf } from '../../table/models.ts';
import type { Table } from '../../table/schema.ts';
import { lastLine, requestsIn, transcriptsUnder } from '../transcript-lines.ts';
import { requestIn } from './transcript.ts';

export function sideRequests(transcript: string, table: Table): Usage[] {
  const state = lastLine(transcript, '"type":"cost-state"', ({ type }) => type === 'cost-state', 1 << 18);
  const counted = Object.entries(fields(state?.modelUsage)).map(([model, used]) => ({ model, tokens: tokensIn(used) }));
  if (counted.length === 0) return [];
  const files = [transcript, ...transcriptsUnder(join(transcript.replace(/\.jsonl$/, ''), 'subagents'))];
  const written = new Map(files.flatMap((file) => [...requestsIn(file, /"usage":/, requestIn)]));

  // The two lists may name one model in two ways, and a name that shows no family cannot be matched.
  const family = (model: string) => familyOf(table, 'claude', model);
  const byFamily = (all: Usage[]) => addUp(all.map(({ model, tokens }) => ({ model: family(model), tokens })));
  const [all, seen] = [byFamily(counted), byFamily(withAdvisors([...written.values()]))];
  if (!seen.every(({ model }) => all.some((it) => it.model === model))) return [];
  // The client may not tell the two kinds of write apart, so they are compared as one.
  const merged = (it: Usage) => ({
    ...it,
    tokens: { ...it.tokens, cache_write: it.tokens.cache_write + it.tokens.cache_write_1h, cache_write_1h: 0 },
  });
  return beyond(all.map(merged), seen.map(merged)).map(({ model, tokens }) => {
    const [most] = counted
      .filter((it) => family(it.model) === model)
      .sort((a, b) => totalTokens(b.tokens) - totalTokens(a.tokens));
    return { model: most?.model.replace(/\[.*/, '') ?? model, tokens, summed: true };
  });
}

function tokensIn(used: unknown): Usage['tokens'] {
  const { inputTokens, outputTokens, cacheReadInputTokens, cacheCreationInputTokens } = fields(used);
  return {
    input: count(inputTokens),
    output: count(outputTokens),
    cache_read: count(cacheReadInputTokens),
    cache_write: count(cacheCreationInputTokens),
    cache_write_1h: 0,
  };
}
