// What stands in a secret's place. Nothing is read or compiled until there is text to mask.
import { hash } from '../../base/hash.ts';
import { finderOf, type Where } from './find.ts';
import { type Find, merged, spansOf } from './spans.ts';

export type Mask = (text: string) => string;

const MARKS = /\[secret(?:#[\da-f]{8})?\]/g;
const MAX_REMEMBERED = 10_000;
const MAX_REMEMBERED_CHARS = 1000;

/** For the ledger, where two tests that differ only in a secret must stay two. */
export const stored = (where: Where): Mask =>
  masker(where, (secret) => (secret.match(MARKS)?.[0] === secret ? secret : `[secret#${hash(secret).slice(0, 8)}]`));

/** For all that leaves. It drops the ledger's hashes too, since a weak password can be guessed from its hash. */
export const outgoing = (where: Where, find?: Find): Mask => masker(where, () => '[secret]', find);

function masker(where: Where, mark: Mask, find?: Find): Mask {
  // A ledger repeats the same few names many times.
  const seen = new Map<string, string>();
  function mask(text: string): string {
    find ??= finderOf(where);
    let [masked, done] = ['', 0];
    for (const { start, end } of merged([...find(text), ...spansOf(text, MARKS, { name: 'mark' })])) {
      masked += text.slice(done, start) + text.slice(start, end).replace(/[^\r\n]+/g, mark);
      done = end;
    }
    return masked + text.slice(done);
  }
  return (text) => {
    const masked = seen.get(text) ?? (text && mask(text));
    if (seen.size < MAX_REMEMBERED && text.length < MAX_REMEMBERED_CHARS) seen.set(text, masked);
    return masked;
  };
}
