// The values of options, as people type them.
import { InvalidArgumentError } from 'commander';
import { clip } from '../ladder/text.ts';

const UNITS: Record<string, number> = { ms: 1, '': 1e3, s: 1e3, m: 6e4, min: 6e4, h: 36e5, d: 864e5, w: 6048e5 };

/** In milliseconds. */
export function duration(text: string): number {
  const [, number = '', unit = ''] = /^\s*(\d+\.?\d*|\.\d+)\s*([a-z]*)\s*$/i.exec(text) ?? [];
  const ms = Number(number) * Number(UNITS[unit.toLowerCase()]);
  if (!(ms > 0)) throw new InvalidArgumentError('Give a time above zero, such as 90, 90s, 5m, 2h or 7d.');
  return ms;
}

export function usd(text: string): number {
  const amount = Number(/^\s*\$?(\d+\.?\d*|\.\d+)\s*$/.exec(text)?.[1]);
  if (!(amount > 0)) throw new InvalidArgumentError('Give dollars above zero, such as 2 or 2.50.');
  return amount;
}

export function reason(text: string): string {
  if (!text.trim()) throw new InvalidArgumentError('It is empty. Give a few words.');
  return clip(text.trim(), 500);
}
