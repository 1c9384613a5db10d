// Text from agents and tests stays text: nothing printed here can move the cursor or set a colour.

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

export const printable = (text: string): string => text.replace(CONTROL, '\ufffd');

export const print = (text: string): void => void process.stdout.write(`${printable(text)}\n`);

/** Rungs' own remarks go to standard error, so that they never mix with a command's output or with JSON. */
export const note = (text: string): void => void process.stderr.write(`rungs: ${printable(text)}\n`);

export const oneLine = (text: string): string => printable(text).replace(/[\n\t]/g, ' ');

/** JSON escapes the low control characters by itself, but not the others that a terminal obeys. */
export const toJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent).replace(
    CONTROL,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

export const printJson = (value: unknown, indent?: number): void =>
  void process.stdout.write(`${toJson(value, indent)}\n`);

export function columns(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_, at) => Math.max(...rows.map((row) => row[at]?.length ?? 0)));
  return rows
    .map((row) =>
      row
        .map((cell, at) => cell.padEnd(widths[at] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}
