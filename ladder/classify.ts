// Budget classes: how much a piece of work may start with.

import { wordsOf } from '../base/text.ts';
import { COMPLEXITIES, type Complexity, KINDS, type Kind } from '../table/names.ts';
import type { Table } from '../table/schema.ts';

export interface Class {
  complexity: Complexity;
  work: Kind;
  /** `default` when nothing has said. */
  source: 'flag' | 'tag' | 'guess' | 'escalate_cmd' | 'default';
  /** The words that a guess rests on. */
  because?: string;
}

/** Someone asked for it in so many words. */
export const isChosen = ({ source }: Class): boolean => source === 'flag' || source === 'tag';

export const CLASS_NAMES = [...COMPLEXITIES, ...KINDS];
export const DEFAULT_CLASS: Class = { complexity: 'standard', work: 'task', source: 'default' };

/** A complexity, a kind, or one of each, as in `simple,debug`. Undefined for any other word. */
export function namedClass(name: string, source: Class['source']): Class | undefined {
  const words = wordsOf(name);
  const [complexity, work] = [COMPLEXITIES.find((it) => words.includes(it)), KINDS.find((it) => words.includes(it))];
  const known = [complexity, work].filter(Boolean).length;
  return known > 0 && known === words.length
    ? { complexity: complexity ?? 'standard', work: work ?? 'task', source }
    : undefined;
}

/** Undefined without a strong signal. */
export function classify({ classifier }: Table, text: string): Class | undefined {
  const words = wordsOf(text.slice(0, 2000));
  const stems = ` ${words.map(stem).join(' ')} `;
  const findAll = (phrases: string[], at: 'includes' | 'startsWith' = 'includes') =>
    phrases.filter((phrase) => stems[at](` ${wordsOf(phrase).map(stem).join(' ')} `));
  const find = (...terms: Parameters<typeof findAll>) => findAll(...terms)[0];

  const [risky, broken] = [find(classifier.critical), find(classifier.debug)];
  // "Can you fix it?" and "Find out why, and fix it" ask for work.
  const asksForWork = find(classifier.requests) && !find(classifier.how_to, 'startsWith');
  // An inquiry changes nothing and a trivial change may go unreviewed, so one word is too little for either.
  const question = !asksForWork && text.trim().endsWith('?') ? find(classifier.questions, 'startsWith') : undefined;
  const chores = !question && !broken && words.length <= classifier.short_words ? findAll(classifier.trivial) : [];
  const signs = [...chores, ...findAll(classifier.prose)];
  const mechanical = chores.length > 0 && signs.length > 1 ? signs.join(', ') : undefined;

  const because = risky ?? question ?? mechanical ?? broken;
  if (!because) return undefined;
  const complexity = risky ? 'critical' : mechanical ? 'trivial' : 'standard';
  return { complexity, work: question ? 'inquiry' : broken ? 'debug' : 'task', source: 'guess', because };
}

/** Undoes inflection only. A stemmer that also strips "-ization" would take an author for authorization. */
const stem = (word: string) =>
  word.length <= 3
    ? word
    : word
        .replace(/ie[sd]$/, 'y')
        .replace(/(?<=...)(ing|ed|es|(?<!s)s)$/, '')
        .replace(/e$/, '')
        .replace(/ck$/, 'c')
        .replace(/(.)\1$/, '$1');

export const showClass = ({ complexity, work, source, because }: Class): string =>
  `${complexity} ${work} (${{ flag: 'from --class', tag: 'from its tag', guess: `a guess, from "${because}"`, escalate_cmd: 'chosen by escalate_cmd', default: 'the default' }[source]})`;

/** What a class buys. The table's own lists are a ceiling. */
export function profileOf(table: Table, { complexity, work }: Class) {
  const { start, attempts = Infinity, checks } = table.classes[complexity];
  const allowed = work === 'inquiry' ? [] : table.solve.checks;
  return {
    start,
    attempts: Math.min(attempts, table.failures_per_rung),
    allowed,
    checks: checks.filter((check) => allowed.includes(check)),
  };
}
