// What an old conversation's requests show of its prompt cache.
import { HOUR } from '../base/time.ts';
import type { PastRequest } from '../clients/history.ts';
import type { Tokens } from '../ladder/receipt.ts';
import { totalTokens } from '../ladder/spend.ts';
import type { Upcoming } from '../ladder/steer/course.ts';

/** How long a cache lasts at least, unless it was written for an hour. */
const SHORT_LIFE = 5 * 60_000;

export function pastCache() {
  let last: { at: number; tokens: Tokens } | undefined;
  let hour = false;
  return {
    /** As it stands at `at`. `read` is how much a request of that moment really found there. */
    at(at: string, read = 0): Upcoming['cache'] {
      if (!last) return { tokens: 0, warm: false, hour };
      const tokens = totalTokens(last.tokens);
      // A little is read even from a cold cache: the opening that all of a person's conversations share.
      const warm = Date.parse(at) - last.at < (hour ? HOUR : SHORT_LIFE) || read > tokens / 2;
      return { tokens, warm, hour };
    },
    used({ at, tokens }: PastRequest & { at: string }): void {
      last = { at: Date.parse(at), tokens };
      if (tokens.cache_write + tokens.cache_write_1h > 0) hour = tokens.cache_write_1h > 0;
    },
    compacted(): void {
      last = undefined;
    },
    /** A request's tokens, had it found nothing in the cache. */
    missed(tokens: Tokens): Tokens {
      const written = hour ? 'cache_write_1h' : 'cache_write';
      return { ...tokens, cache_read: 0, [written]: tokens[written] + tokens.cache_read };
    },
  };
}
