// Keeps Node from starting for a shell command that has nothing to do with Rungs. It may start Node needlessly, but
// must never miss a check.
import { appendFileSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { makePrivateFolder } from '../base/files.ts';
import { discard } from '../base/sealed.ts';
import { programOf } from '../base/shell-words.ts';

export const FILTER_NAME = 'filter.sh';

/** Each block holds its lines twice, so that the script can tell damage without starting a program. */
const BLOCKS = /^(?:twice '([^']*)' '\1'\n)*$/;
const LINE = /^runs [\w@:./+=* -]+(?= && )/gm;

/** Adds a table's command patterns. A sound file is only appended to, so two projects that do this at once lose nothing. */
export function refreshFilter(home: string, commands: string[]): void {
  const file = join(home, 'cache', FILTER_NAME);
  const text = textOf(file);
  const known = new Set(text.match(LINE));
  const isSound = BLOCKS.test(text);
  // Other projects' patterns are saved from whichever copy of them is left.
  const fresh = [...new Set([...known, ...commands.map(lineFor)])].filter((line) => !isSound || !known.has(line));
  if (!isSound) discard(file);
  if (fresh.length === 0) return;
  const lines = `'\n${fresh.map((line) => `${line} && exit\n`).join('')}'`;
  makePrivateFolder(dirname(file));
  appendFileSync(file, `twice ${lines} ${lines}\n`, { mode: 0o600 });
}

function textOf(file: string): string {
  try {
    return readFileSync(file, 'latin1');
  } catch {
    discard(file);
    return '';
  }
}

/** Whatever the shell or JSON could read another way becomes a wildcard, so no table can put code in the file. */
function lineFor(command: string): string {
  const [first = '', ...rest] = command.trim().split(/\s+/);
  const words = [programOf(first) ?? '*', ...rest.map((word) => word.replace(/^\.\//, ''))];
  return `runs ${words.map((word) => word.replace(/[^\w@:./+=-]+/g, '*')).join(' ')}`;
}
