// The little of YAML that people put at the top of an agent or a skill. A parser would cost more than the rest of the hook.
import { readBytes, readText } from '../../base/files.ts';

const HEAD = /^\uFEFF?---[ \t]*\r?\n([\s\S]*?)^---/my;
/** Holds nearly any front matter, and spares reading the long prompt behind it. */
const HEAD_BYTES = 8192;

/** A value comes as one line, and a list with commas between its items. */
export function frontMatter(path: string): (key: string) => string | undefined {
  const headOf = (text = '') => new RegExp(HEAD).exec(text)?.[1];
  const head = headOf(readBytes(path, 0, HEAD_BYTES).toString()) ?? headOf(readText(path)) ?? '';
  return (key) => {
    const entry = new RegExp(`^["']?${key}["']?[ \\t]*:(.*(?:\\r?\\n(?:[ \\t#-].*|(?=\\r?\\n)))*)`, 'm');
    return flatten(entry.exec(head)?.[1] ?? '') || undefined;
  };
}

function flatten(value: string): string {
  const text = value.trim();
  const quoted = /^"((?:[^"\\]|\\.)*)"|^'((?:[^']|'')*)'/s.exec(text);
  if (quoted)
    return oneLine(quoted[1]?.replace(/\\n/g, ' ').replace(/\\(.)/g, '$1') ?? quoted[2]?.replaceAll("''", "'"));
  if (/^[|>]/.test(text)) return oneLine(text.replace(/.*/, ''));
  return oneLine(
    text
      .replace(/(?<!\S)#.*/g, '')
      .trim()
      .replace(/^- /, '')
      .replace(/\n[ \t]*- /g, ', '),
  );
}

const oneLine = (text = '') => text.replace(/\s+/g, ' ').trim();

/** `Read, Bash(git diff, git log)`, `Read Grep` or `["Read"]`. */
export const listIn = (value: string): string[] => value.match(/[^\s,[\]"'(]+(\([^)]*\))?/g) ?? [];
