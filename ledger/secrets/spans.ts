export interface Span {
  start: number;
  end: number;
  /** Of a variable, a file or a shape. Never a value. */
  name: string;
  /** It can hardly be anything but a secret. */
  sure?: boolean;
}

export type Find = (text: string) => Span[];

/** A pattern that needs context ends in a group named `secret`. */
export function spansOf(
  text: string,
  pattern: RegExp,
  about: Pick<Span, 'name' | 'sure'>,
  holds: (secret: string, match: RegExpExecArray) => boolean = Boolean,
): Span[] {
  const spans: Span[] = [];
  for (const match of text.matchAll(pattern)) {
    const secret = match.groups?.secret ?? match[0];
    const end = match.index + match[0].length;
    if (holds(secret, match)) spans.push({ start: end - secret.length, end, ...about });
  }
  return spans;
}

/** In order, with those that overlap made one. */
export function merged(spans: Span[]): Span[] {
  const all: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = all.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else all.push({ ...span });
  }
  return all;
}
