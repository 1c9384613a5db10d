import { parse } from 'unbash';
import { knownText, wordOf } from './words.ts';

/** The words of a line that means the same with no shell: no pipe, list, redirect, variable, substitution or glob. */
export function plainWords(line: string): string[] | undefined {
  const { commands, errors } = parse(line);
  const [statement, ...more] = commands;
  const node = statement?.command;
  if (errors?.length || more.length > 0 || node?.type !== 'Command' || !node.name) return undefined;
  if (statement?.background || node.prefix.length > 0 || node.args.length !== node.suffix.length) return undefined;
  const words = [node.name, ...node.args].map(wordOf);
  const expands = words.some(({ source }) => /[*?]|^~/.test(source.replace(/'[^']*'|"[^"]*"|\\./g, '-')));
  const texts = words.flatMap((word) => knownText(word) ?? []);
  return expands || texts.length < words.length ? undefined : texts;
}
