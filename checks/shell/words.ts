import type { Assignment, HereDoc, Word as ParsedWord, WordPart } from 'unbash';
import { HOLE } from '../../base/shell-words.ts';

export interface Word {
  /** Without its quotes, with a HOLE for each expansion and with its globs as written. */
  text: string;
  /** Whether the program gets exactly `text`. */
  known: boolean;
  source: string;
}

export const literal = (text: string): Word => ({ text, known: !text.includes(HOLE), source: text });

export const knownText = (word: Word | undefined): string | undefined => (word?.known ? word.text : undefined);

export function wordOf(node: ParsedWord | Assignment): Word {
  if (node.type === 'Assignment') {
    const { value, append, index } = node;
    return literal(`${node.name}=${value.type === 'Word' && !append && !index ? wordOf(value).text : HOLE}`);
  }
  const plain = node.parts ? textOf(node.parts) : node.value;
  const text = node.text.startsWith('~') ? plain.replace(/^[^/]*/, HOLE) : plain;
  const glob = node.parts?.some(({ type }) => type === 'Glob' || type === 'ExtendedGlob');
  return { text, known: !glob && !text.includes(HOLE), source: node.text };
}

export function hereText({ body, delimiter }: HereDoc): string {
  if (body.parts) return textOf(body.parts);
  return delimiter?.quoted ? body.text : body.text.replace(/\\([$`\\])/g, '$1');
}

const textOf = (parts: readonly WordPart[]): string => parts.map(partText).join('');

function partText(part: WordPart): string {
  if (part.type === 'DoubleQuoted' || part.type === 'LocaleString') return textOf(part.parts);
  if (part.type === 'ExtendedGlob') return part.text;
  return 'value' in part ? part.value : HOLE;
}

/** The part of a word from an offset on, such as the value in `--model=opus`. */
export function tailOf(word: Word, start: number): Word {
  const text = word.text.slice(start);
  return { text, known: word.known, source: word.known ? text : word.source };
}

/** Shell text that gives the word again. */
export const quoted = (word: Word): string => (word.known ? `'${word.text.replaceAll("'", "'\\''")}'` : word.source);
