// Finding known values in a text.
import type { Known } from './known.ts';
import { isRandom } from './looks.ts';
import { type Find, spansOf } from './spans.ts';

/** A piece this long of a generated value gives it away, and is in no other text by chance. */
const PIECE = 10;
const WORDS = /[A-Za-z\d]{10,4000}/g;

function* piecesOf(word: string): Generator<string> {
  const lower = word.toLowerCase();
  for (let at = 0; at + PIECE <= lower.length; at++) yield lower.slice(at, at + PIECE);
}

/** Finds each value, as it is or escaped, and what is left of a generated one that was cut, wrapped or lower-cased. */
export function valueFinder(known: Known[]): Find {
  const forms = new Map<string, Known>();
  for (const secret of known.toSorted((a, b) => Number(a.sure) - Number(b.sure))) {
    const { value } = secret;
    const encoded = encodeURIComponent(Buffer.from(value).toString());
    for (const form of [value, JSON.stringify(value).slice(1, -1), encoded]) forms.set(form, secret);
  }
  const generated = known.flatMap(({ value }) => value.match(WORDS) ?? []).filter(isRandom);
  const pieces = new Set(generated.flatMap((word) => [...piecesOf(word)]));
  function holdsPiece(word: string): boolean {
    for (const piece of piecesOf(word)) if (pieces.has(piece)) return true;
    return false;
  }

  return (text) => {
    const spans = pieces.size > 0 ? spansOf(text, WORDS, { name: 'a piece of a secret' }, holdsPiece) : [];
    for (const [form, { name, sure }] of forms) {
      // A password that is a plain word or number is not found inside a longer one.
      const sort = [/^[a-z]+$/, /^\d+$/].find((it) => it.test(form));
      for (let start = text.indexOf(form); start >= 0; start = text.indexOf(form, start + form.length)) {
        const end = start + form.length;
        const before = text[start - 2] === '\\' ? '' : (text[start - 1] ?? '');
        if (!sort?.test(before) && !sort?.test(text[end] ?? '')) spans.push({ start, end, name, sure });
      }
    }
    return spans;
  };
}
