/** Lower-case words with no punctuation. Any character beyond ASCII counts as a letter, bar general punctuation. */
export const wordsOf = (text: string): string[] =>
  text.toLowerCase().match(/[a-z0-9\u00c0-\u1fff\u3040-\uffff]+/g) ?? [];

/** Dice similarity of two texts' words, from 0 to 1. */
export function similarity(a: string, b: string): number {
  const [left, right] = [new Set(wordsOf(a)), new Set(wordsOf(b))];
  const shared = [...left].filter((word) => right.has(word)).length;
  return (2 * shared) / (left.size + right.size || 1);
}

export const clip = (text: string, max: number): string => (text.length > max ? `${text.slice(0, max - 1)}…` : text);

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** The first few of a list, and how many more there are. */
export const some = (items: string[], max = 5): string =>
  items.slice(0, max).join(', ') + (items.length > max ? ` and ${items.length - max} more` : '');
