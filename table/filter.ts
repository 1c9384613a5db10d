// Keeps Node from starting for a shell command that has nothing to do with Rungs. It may start Node needlessly, but
// must never miss a check.
import { appendFileSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf, makePrivateFolder } from '../base/files.ts';
import { parseJson } from '../base/json.ts';
import { discard } from '../base/sealed.ts';
import { programOf, quote } from '../base/shell-words.ts';
import type { Table } from './schema.ts';
import { signsGlob, signsPattern, viewersPattern } from './signs.ts';

const [FILTER, SIGNS, LEARNED] = ['filter.sh', 'signs.sh', 'learned.sh'];
export const FILTER_NAMES = [FILTER, SIGNS, LEARNED];

/** Each one is tried on every shell command. */
const MAX_LEARNED = 32;
const MAX_LEARNED_LENGTH = 200;

/** Each block holds its lines twice, so that the script can tell damage without starting a program. */
const BLOCKS = /^(?:twice '([^']*)' '\1'\n)*$/;
const LINE = /^runs [\w@:./+=* -]+(?= && )/gm;

/** Adds a table's command patterns. A sound file is only appended to, so two projects that do this at once lose nothing. */
export function refreshFilter(home: string, commands: string[]): void {
  const file = join(home, 'cache', FILTER);
  const text = textOf(file);
  const known = new Set(text.match(LINE));
  const isSound = BLOCKS.test(text);
  // Other projects' patterns are saved from whichever copy of them is left.
  const fresh = [...new Set([...known, ...commands.map(lineFor)])].filter((line) => !isSound || !known.has(line));
  if (!isSound) discard(file);
  if (fresh.length === 0) return;
  makePrivateFolder(dirname(file));
  appendFileSync(file, blockOf(fresh), { mode: 0o600 });
}

/** Adds the patterns of commands that have proved to be checks, in place of the oldest. With none, it mends the file. */
export function refreshLearned(home: string, commands: string[]): void {
  const fresh = commands.map(lineFor).filter((line) => line.length <= MAX_LEARNED_LENGTH && /^runs \S*\w/.test(line));
  const known = learnedLines(home).filter((line) => !fresh.includes(line));
  const lines = [...new Set([...known, ...fresh])].slice(-MAX_LEARNED);
  replace(join(home, 'cache', LEARNED), lines.length > 0 ? blockOf(lines) : '');
}

export const learnedCommands = (home: string): string[] => learnedLines(home).map((line) => line.slice('runs '.length));

const learnedLines = (home: string): string[] => [...new Set(textOf(join(home, 'cache', LEARNED)).match(LINE))];

/** One file serves every project, so their signs add up. The viewers are those of the latest table. */
export function refreshSigns(home: string, { output_signs, viewers }: Pick<Table, 'output_signs' | 'viewers'>): void {
  const file = join(home, 'cache', SIGNS);
  const known = parseJson(/^# (\[.*\]) \1\n/.exec(textOf(file))?.[1] ?? '');
  const signs = [...new Set([...(Array.isArray(known) ? known.map(String) : []), ...output_signs])];
  const list = JSON.stringify(signs);
  const patterns = [signsGlob(signs), signsPattern(signs), viewersPattern(viewers)].map(quote).join(' ');
  replace(file, `# ${list} ${list}\npatterns ${patterns} ${patterns}\n`);
}

function blockOf(lines: string[]): string {
  const text = `'\n${lines.map((line) => `${line} && exit\n`).join('')}'`;
  return `twice ${text} ${text}\n`;
}

/** In one step, since a script that found the file empty would miss a check. */
function replace(file: string, text: string): void {
  if (textOf(file) === text) return;
  makePrivateFolder(dirname(file));
  writeFileSync(`${file}.${process.pid}`, text, { mode: 0o600 });
  renameSync(`${file}.${process.pid}`, file);
}

function textOf(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') discard(file);
    return '';
  }
}

/** Whatever the shell or JSON could read another way becomes a wildcard, so no table can put code in the file. */
function lineFor(command: string): string {
  const [first = '', ...rest] = command.trim().split(/\s+/);
  const words = [programOf(first) ?? '*', ...rest.map((word) => word.replace(/^\.\//, ''))];
  return `runs ${words.map((word) => word.replace(/[^\w@:./+=-]+/g, '*')).join(' ')}`;
}
