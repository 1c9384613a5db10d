// What a name, a title or a sentence says about a role. English puts the verb first and the noun that counts last.

import { wordsOf } from '../../base/text.ts';
import { ROLES, type Role } from '../../table/names.ts';
import type { Table } from '../../table/schema.ts';

export type Words = Table['role_words'];
type Kind = keyof Words[Role];

/** Lower-case words, each followed by a space, so that a phrase is found only as whole words. */
export const plain = (text: string): string =>
  wordsOf(text)
    .map((word) => `${word} `)
    .join('');

const opens = (phrase: string, text: string) => text[phrase.length] === ' ' && text.startsWith(phrase);

export const opening = (phrases: string[], text: string): string | undefined =>
  phrases.find((phrase) => opens(phrase, text));

export function fromVerb(words: Words, text: string): string {
  const filler = opening(words.before_verbs, text);
  return filler ? fromVerb(words, text.slice(filler.length + 1)) : text;
}

/**
 * The role of the last of these words before a preposition. Plans and reports are everyday things, so by default
 * they count only where they end the name: "pricing plan", but not "plan picker".
 */
export function byNoun(
  words: Words,
  text: string,
  kinds: Kind[] = ['agents', 'nouns'],
  anywhere: Role[] = ['write', 'review'],
) {
  const ends = (rest: string) => /^(\d|$)/.test(rest) || opening([...words.after_nouns, ...words.titles], rest);
  let found: Role | undefined;
  for (let rest = text; rest && !opening(words.after_nouns, rest); rest = withoutFirst(rest)) {
    for (const role of ROLES) {
      const counts = (noun: string) =>
        opens(noun, rest) && (anywhere.includes(role) || ends(rest.slice(noun.length + 1)));
      if (kinds.some((kind) => words[role][kind].some(counts))) found = role;
    }
  }
  return found;
}

/** The role of the verb that a clause begins with. "Reviews" is a verb only where an agent is `described`. */
export function byVerb(words: Words, clause: string, described = false): Role | undefined {
  const text = fromVerb(words, clause);
  const forms = [
    text,
    ...['$1 ', '$1e '].map((to) => text.replace(/^(\w+)ing /, to)),
    text.replace(/^(\w+)(\w)\2ing /, '$1$2 '),
    ...(described ? [text.replace(/^(\w+)s /, '$1 '), text.replace(/^(\w+)es /, '$1 ')] : []),
    ...(described ? [text.replace(/^(\w+)ies /, '$1y ')] : []),
  ];
  const begins = (verbs: string[]) => forms.some((form) => opening(verbs, form));
  // "Write a plan" plans, but "Write the plan parser" writes.
  const product = begins(words.makes) && byNoun(words, withoutFirst(text), ['nouns'], []);
  return product || ROLES.find((role) => begins(words[role].verbs));
}

export const withoutFirst = (text: string): string => text.slice(text.indexOf(' ') + 1);
