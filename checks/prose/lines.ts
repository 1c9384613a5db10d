// A report in Markdown, as the lines that its author says in their own voice.

export interface Line {
  /** Without Markdown, emoji or a list's marker. */
  text: string;
  indent: number;
  item: boolean;
  /** A heading's depth. A line that only names what follows it is deeper than any heading. */
  level?: number;
  /** A tick or a cross on it, or a ticked box. */
  mark?: string;
  /** It begins a paragraph. */
  opens: boolean;
}

/** These bound the work of every pattern, whatever the text. */
const MAX_LINES = 3000;
const MAX_LINE = 600;
export const TITLE = 7;

export function linesOf(report: string): Line[] {
  const lines: Line[] = [];
  let fence: string | undefined;
  let opens = true;
  // Some reports come wrapped in the fence that their template stood in.
  for (const whole of report.replace(/^\s*```(markdown|md)\b/, '').split(/\r?\n/)) {
    const raw = whole.slice(0, MAX_LINE);
    const ticks = /^\s*(`{3,}(?!.*`)|~{3,})/.exec(raw)?.[1];
    const quoted = fence || ticks || /^\s*(>|([-*+] )?\[ \])/.test(raw);
    if (ticks) fence = fence ? (ticks.startsWith(fence) ? undefined : fence) : ticks;
    const line: Line | undefined = quoted || !/[\p{L}✅❌]/u.test(raw) ? undefined : lineOf(raw, opens);
    if (line && lines.push(line) > 2 * MAX_LINES) lines.splice(0, MAX_LINES);
    opens = !line || line.level !== undefined;
  }
  return lines.slice(-MAX_LINES);
}

function lineOf(raw: string, opens: boolean): Line {
  const [, margin = '', hashes, marker, rest = ''] = /^(\s*)(?:(#{1,6}) |([-*+•]|\d+[.)]) )?(.*)/s.exec(raw) ?? [];
  const text = rest
    .replace(/~~[^~]*~~|^\[x\]/gi, '')
    .replace(/\[([^[\]]*)\]\([^()]*\)/g, '$1')
    .replace(
      /[*`\p{Extended_Pictographic}✓✗]|\uFE0F|(?<![\w/])_+(?=[a-z][^_/]*_+(?![\w./]))|(?<=[a-z.:])_+(?![\w./])/giu,
      '',
    )
    // A table's row of two cells is a label and its value.
    .replace(/^\|([^|]*)\|([^|]*)\|\s*$/, '$1:$2')
    .replace(/\s+/g, ' ')
    .replace(' :', ':')
    .trim();
  const titles = !marker && (/^\*\*[^*]+\*\*:?\s*$/.test(rest) || /^[^.:]{1,40}:$/.test(text));
  return {
    text,
    indent: margin.replaceAll('\t', '    ').length,
    item: Boolean(marker) || rest.startsWith('|'),
    level: hashes?.length ?? (titles ? TITLE : undefined),
    mark: /[❌✗]/.test(rest) ? '❌' : /[✅✓✔]|^\[x\]/i.test(rest) ? '✅' : undefined,
    opens,
  };
}
