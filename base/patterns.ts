/** `*` stands for anything. */
export function matchesWildcard(pattern: string, text: string): boolean {
  if (!pattern.includes('*')) return text === pattern;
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
