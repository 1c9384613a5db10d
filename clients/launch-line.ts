// What reading either client's command line has in common.
import { resolve } from 'node:path';
import type { Env } from '../base/home.ts';
import { HOLE } from '../base/shell-words.ts';
import type { Command } from '../checks/shell/commands.ts';
import { tailOf, type Word } from '../checks/shell/words.ts';

export interface Flag {
  name: string;
  value?: Word;
  /** Where its words stand in the command. */
  at: number[];
}

/** `valued` lists the flags that take a value, each with its spellings: `--model|-m`. */
export function readFlags(
  { words }: Command,
  valued: string[],
): { flags: Flag[]; operands: (Word & { at: number })[] } {
  const spellings = valued.map((entry) => entry.split('|'));
  const flags: Flag[] = [];
  const operands = [];
  for (let at = 1, ended = false; at < words.length; at++) {
    const word = words[at] as Word;
    const [, spelling, joint] = (!ended && /^(--[^=]+|-[^-])(=|)/.exec(word.text)) || [];
    if (word.text === '--' && !ended) ended = true;
    else if (!spelling) operands.push({ ...word, at });
    else {
      const name = spellings.find((all) => all.includes(spelling))?.[0];
      const attached = word.text.length > spelling.length;
      if (!name) flags.push({ name: spelling, at: [at] });
      else if (attached) flags.push({ name, value: tailOf(word, spelling.length + (joint?.length ?? 0)), at: [at] });
      else flags.push({ name, value: words[at + 1], at: [at, ++at] });
    }
  }
  return { flags, operands };
}

/** A value that the shell will fill in keeps a mark in its place, so that it is never taken for a model's name. */
export const isUnknown = (value: string | undefined): boolean => value?.includes(HOLE) ?? false;
export const UNKNOWN = HOLE;

/** The environment and the folder that the command would have. */
export function settingOf(command: Command, cwd: string, env: Env) {
  const assigned = Object.entries(command.env).map(([name, value]) => [name, value ?? HOLE]);
  return {
    env: { ...env, ...Object.fromEntries(assigned) } as Env,
    cwd: command.folder === undefined ? undefined : resolve(cwd, command.folder),
  };
}

/** The same command, without the `dropped` flags and with `added` after the word at `after`. */
export function lineWith({ words, wrappers }: Command, dropped: Flag[], added: string, after = 0): string {
  const gone = new Set(dropped.flatMap(({ at }) => at));
  const rest = words.flatMap(({ source }, at) => (gone.has(at) ? [] : at === after ? [source, added] : [source]));
  return [...(words[0]?.text.startsWith('@') ? wrappers.slice(-1) : []), ...rest].join(' ');
}

export const NOT_KNOWN = 'Its model or effort cannot be known before the line runs.';

/** An unquoted word that the shell fills in, or a list of them, may turn out to hold flags. */
export const mayBeFlag = ({ known, source }: Word): boolean => !known && /^[$`]|^"\$(@|\{.*@)/.test(source);
