// The values of options, as people type them.
import { InvalidArgumentError } from 'commander';
import { clip } from '../base/text.ts';

const UNITS: Record<string, number> = { ms: 1, '': 1e3, s: 1e3, m: 6e4, min: 6e4, h: 36e5, d: 864e5, w: 6048e5 };

function milliseconds(text: string): number {
  const [, number = '', unit = ''] = /^\s*(\d+\.?\d*|\.\d+)\s*([a-z]*)\s*$/i.exec(text) ?? [];
  return Number(number) * Number(UNITS[unit.toLowerCase()]);
}

/** In milliseconds. */
export function duration(text: string): number {
  const ms = milliseconds(text);
  if (!(ms > 0)) throw new InvalidArgumentError('Give a time above zero, such as 90, 90s, 5m, 2h or 7d.');
  return ms;
}

/** A time ago, or a date. Returns it in ISO form. */
export function since(text: string): string {
  const date = /^\s*\d{4}-\d\d-\d\d/.test(text)
    ? Date.parse(text.trim())
    : Math.max(0, Date.now() - (milliseconds(text) || Number.NaN));
  if (Number.isNaN(date))
    throw new InvalidArgumentError('Give a time such as 12h or 7d, or a date such as 2027-01-31.');
  return new Date(date).toISOString();
}

export function whole(text: string): number {
  if (!/^\s*[1-9]\d*\s*$/.test(text)) throw new InvalidArgumentError('Give a whole number above zero.');
  return Number(text);
}

/** Several, parted by commas. */
export const someOf = (known: readonly string[]) => (text: string) => {
  const words = text
    .toLowerCase()
    .split(',')
    .map((word) => word.trim());
  if (!words.every((word) => known.includes(word))) throw new InvalidArgumentError(`Choose from ${known.join(', ')}.`);
  return words;
};

export function usd(text: string): number {
  const amount = Number(/^\s*\$?(\d+\.?\d*|\.\d+)\s*$/.exec(text)?.[1]);
  if (!(amount > 0)) throw new InvalidArgumentError('Give dollars above zero, such as 2 or 2.50.');
  return amount;
}

export function reason(text: string): string {
  if (!text.trim()) throw new InvalidArgumentError('It is empty. Give a few words.');
  return clip(text.trim(), 500);
}
