// Colour and width, for the views that a person reads in a terminal.
import { styleText } from 'node:util';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { printable } from './output.ts';

const { stdout, env } = process;
const COLOURS = { bad: 'red', good: 'green', person: 'yellow', here: 'blue', faint: 'dim', strong: 'bold' } as const;

/** Makes text safe, then colours it if a terminal wants that. */
export function paint(tone: keyof typeof COLOURS | '', text: string): string {
  const wanted = stdout.isTTY && !env.NO_COLOR && env.TERM !== 'dumb';
  return tone && wanted ? styleText(COLOURS[tone], printable(text)) : printable(text);
}

/** Painted cells in columns. In a terminal the last one wraps under itself, or if there is no room, under the row. */
export function printRows(rows: string[][]): void {
  const widths = (rows[0] ?? [])
    .slice(0, -1)
    .map((_, at) => rows.reduce((most, row) => Math.max(most, stringWidth(row[at] ?? '')), 0));
  const room = (stdout.isTTY && stdout.columns) || Infinity;
  const lines = rows.flatMap((row) => {
    const head = row
      .slice(0, -1)
      .map((cell, at) => cell + ' '.repeat((widths[at] ?? 0) - stringWidth(cell) + 2))
      .join('');
    const indent = stringWidth(head);
    const last = row.at(-1) ?? '';
    if (room === Infinity || indent + stringWidth(last) <= room) return (head + last).trimEnd();
    if (room - indent < 20) return wrapAnsi(row.filter(Boolean).join('  '), room, { hard: true });
    return head + wrapAnsi(last, room - indent, { hard: true }).replaceAll('\n', `\n${' '.repeat(indent)}`);
  });
  stdout.write(`${lines.join('\n')}\n`);
}

/** On standard error, and only in a terminal. */
export function progressBar(): (done: number, total: number) => void {
  let shown = -1;
  return (done, total) => {
    const percent = Math.floor((100 * done) / (total || 1));
    if (!process.stderr.isTTY || percent === shown) return;
    shown = percent;
    const cells = Math.max(4, Math.min(30, process.stderr.columns - 20));
    const bar = `${'#'.repeat((cells * percent) / 100).padEnd(cells, '.')} ${percent}% of ${Math.ceil(total / 1e6)} MB`;
    process.stderr.write(`\r${done < total ? bar : `${' '.repeat(bar.length)}\r`}`);
  };
}
