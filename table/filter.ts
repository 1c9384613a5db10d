// Keeps Node from starting for a shell command that has nothing to do with Rungs. It may start Node needlessly, but
// must never miss a check.
import { appendFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { makePrivateFolder, readText } from '../base/files.ts';
import { programOf } from '../base/shell-words.ts';

export const FILTER_NAME = 'filter.sh';
const FILE = `cache/${FILTER_NAME}`;

/** Adds a table's command patterns. The file is only appended to, so two projects that do this at once lose nothing. */
export function refreshFilter(home: string, commands: string[]): void {
  const file = join(home, FILE);
  const known = new Set(readText(file)?.split('\n'));
  const fresh = [...new Set(commands.map(lineFor))].filter((line) => !known.has(line));
  if (fresh.length === 0) return;
  makePrivateFolder(dirname(file));
  appendFileSync(file, `\n${fresh.join('\n')}\n`, { mode: 0o600 });
}

/** Whatever the shell or JSON could read another way becomes a wildcard, so no table can put code in the file. */
function lineFor(command: string): string {
  const [first = '', ...rest] = command.trim().split(/\s+/);
  const words = [programOf(first) ?? '*', ...rest.map((word) => word.replace(/^\.\//, ''))];
  return `runs ${words.map((word) => word.replace(/[^\w@:./+=-]+/g, '*')).join(' ')} && return`;
}
