// The values of options, as people type them.
import { InvalidArgumentError } from 'commander';
import { clip } from '../base/text.ts';
import { localDay } from '../base/time.ts';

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

/** A time ago, or a day, which begins at midnight by this machine's clock. Returns it in ISO form. */
export function since(given: string): string {
  const text = given.trim();
  const daysAgo = ['today', 'yesterday'].indexOf(text.toLowerCase());
  const day =
    daysAgo >= 0 ? localDay(new Date().setDate(new Date().getDate() - daysAgo)) : /^\d{4}-\d\d-\d\d/.exec(text)?.[0];
  // A bare number could be days or hours, and `Date` takes the 30th of February for a day in March.
  const ago = /\d$/.test(text) ? Number.NaN : milliseconds(text) || Number.NaN;
  const time = !day ? Math.max(0, Date.now() - ago) : Date.parse(text.length > 10 ? text : `${day}T00:00`);
  if (Number.isNaN(time) || (day && !new Date(day).toJSON()?.startsWith(day)))
    throw new InvalidArgumentError('Give a time such as 12h or 7d, today, or a date such as 2027-01-31.');
  return new Date(time).toISOString();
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
