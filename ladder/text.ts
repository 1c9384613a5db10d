/** Lower-case words with no punctuation. Any character beyond ASCII counts as a letter, bar general punctuation. */
export const wordsOf = (text: string): string[] =>
  text.toLowerCase().match(/[a-z0-9\u00c0-\u1fff\u3040-\uffff]+/g) ?? [];

/** Dice similarity of two texts' words, from 0 to 1. */
export function similarity(a: string, b: string): number {
  const [left, right] = [new Set(wordsOf(a)), new Set(wordsOf(b))];
  const shared = [...left].filter((word) => right.has(word)).length;
  return (2 * shared) / (left.size + right.size || 1);
}

/** A 64-bit name for some values. Not cryptographic: loading node:crypto would cost a hook more than its decision. */
export function hash(...values: unknown[]): string {
  const text = JSON.stringify(values);
  let [a, b] = [0x811c9dc5, 0x2545f491];
  for (let at = 0; at < text.length; at++) {
    a = Math.imul(a ^ text.charCodeAt(at), 0x01000193);
    b = Math.imul(b ^ a ^ (b >>> 15), 0x85ebca6b);
  }
  return [b ^ (b >>> 13), a ^ (a >>> 16)].map((half) => (half >>> 0).toString(16).padStart(8, '0')).join('');
}

export const clip = (text: string, max: number): string => (text.length > max ? `${text.slice(0, max - 1)}…` : text);

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** Without the dust that adding binary fractions leaves. */
export const exactly = (usd: number): number => Number(usd.toFixed(8));

export const dollars = (usd: number): string => `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;

/** The first few of a list, and how many more there are. */
export const some = (items: string[], max = 5): string =>
  items.slice(0, max).join(', ') + (items.length > max ? ` and ${items.length - max} more` : '');

/** One word of a POSIX shell line. */
export const quote = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

export const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** `*` stands for anything. */
export function matchesWildcard(pattern: string, text: string): boolean {
  const [start = '', ...rest] = pattern.split('*');
  const end = rest.pop();
  if (end === undefined || !text.startsWith(start)) return text === pattern;
  const at = rest.reduce(
    (from, part) => (text.includes(part, from) ? text.indexOf(part, from) + part.length : Infinity),
    start.length,
  );
  return at <= text.length - end.length && text.endsWith(end);
}

/** The source of a regular expression that matches this text. */
export const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

export function ago(at: string, now: number): string {
  const seconds = Math.max(0, Math.round((now - Date.parse(at)) / 1000));
  return `${seconds < 120 ? `${seconds} s` : seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`} ago`;
}

export const HOUR = 3_600_000;
