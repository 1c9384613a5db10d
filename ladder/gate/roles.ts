// A spawn's role, from all that is known before it starts.

import { matchesWildcard } from '../../base/patterns.ts';
import { ROLES, type Role } from '../../table/names.ts';
import type { Table } from '../../table/schema.ts';
import { splitName, withoutTags } from './tags.ts';
import { byNoun, byVerb, fromVerb, opening, plain, type Words, withoutFirst } from './wording.ts';

export interface Clues {
  type?: string;
  /** Codex's task name, or a teammate's name. */
  name?: string;
  description?: string;
  prompt?: string;
  definition?: { description?: string; tools?: string[] };
}

/** Further on, a prompt quotes plans and findings, whose verbs are not meant for its reader. */
const OPENING_CHARS = 1000;

export function roleOf(table: Table, clues: Clues): Role {
  const { description = '', prompt = '', definition = {} } = clues;
  const [type, name] = [nameOf(clues.type), nameOf(clues.name)];
  const chosen = matching(table, type) ?? matching(table, name);
  if (chosen) return chosen;

  const words = table.role_words;
  const mayWrite = definition.tools?.some((tool) => edits(words, tool)) ?? true;
  const first = (...signs: (Role | undefined)[]) => signs.find((role) => role && (mayWrite || role !== 'write'));
  const { title, body } = partsOf(description, prompt);
  const asked = first(...requested(words, [name, ...sentencesOf(title)], sentencesOf(body)));
  const purpose = first(
    ...sentencesOf(definition.description ?? '')
      .slice(0, 2)
      .flatMap((it) => described(words, it)),
  );

  const own = first(byNoun(words, type, ['agents']));
  // Explorers and planners are often borrowed for a review.
  if (own) return own !== 'write' && (asked === 'review' || (own === 'read' && purpose === 'review')) ? 'review' : own;
  const verb = byVerb(words, type);
  // "address-review" writes, and so does "design-engineer".
  const usual = first(purpose, verb === 'write' ? verb : undefined, byNoun(words, type), verb);
  // To read is part of planning and of reviewing.
  if (asked === 'read' && usual && usual !== 'write') return usual;
  return asked ?? usual ?? (mayWrite ? 'write' : 'read');
}

/** A prompt may come with the description in front, and a description may be only the prompt's first sentences. */
function partsOf(description: string, prompt: string) {
  const whole = prompt.trimStart().startsWith(description) ? prompt.trimStart() : `${description}\n${prompt}`;
  if (/[.!?](\s|$)|.{100}/.test(description)) return { title: '', body: whole };
  return { title: description, body: whole.startsWith(`${description}\n`) ? whole.slice(description.length) : whole };
}

/** Without its plugin and its tags. */
const nameOf = (name = '') =>
  plain(
    splitName(name.slice(0, OPENING_CHARS))
      .name.replace(/^.*:/, '')
      .replace(/([a-z])([A-Z])/g, '$1 $2'),
  );

const matching = (table: Table, name: string) =>
  ROLES.find((role) => name && table.roles[role].match.some((source) => new RegExp(source, 'i').test(name.trim())));

function edits(words: Words, tool: string): boolean {
  // `Bash(git diff:*)` is still a shell.
  const name = tool.replace(/\(.*/, '').toLowerCase();
  return name === '*' || words.editing_tools.some((pattern) => matchesWildcard(pattern, name));
}

/** Markup, code and paths hold words that say nothing of the work. */
const sentencesOf = (text: string) =>
  withoutTags(text.slice(0, OPENING_CHARS))
    .replace(/```[\s\S]*?(```|$)|<[^<>\n]*>|\[\[\w+\]\]/g, '\n')
    .replace(/`[^`\n]*`|(?<!\S)[^\s/]*\/\S*[\w/]/g, ' ')
    .split(/(?<=[.!?])\s|\n/)
    .filter((sentence) => /[a-z]/i.test(sentence));

const clausesOf = (sentence: string, at = /[,;:—]| - | (?:and|then) /i) => sentence.split(at).map(plain);

/** The signs in a request, strongest first. */
function requested(words: Words, titles: string[], sentences: string[]): (Role | undefined)[] {
  const [start = ''] = sentences;
  // A lone word is a label or part of a list.
  const orders = (all: string[]) => all.filter((clause) => withoutFirst(fromVerb(words, clause)));
  const verbIn = (all: string[]) =>
    orders(all)
      .map((clause) => byVerb(words, clause))
      .find(Boolean);
  const mends = (all: string[]) => all.some((clause) => opening(words.mends, fromVerb(words, clause)));

  const labels = titles.flatMap((title) => clausesOf(title, /[:—]| - /));
  const clauses = sentences.flatMap((sentence) => clausesOf(sentence));
  const lead = verbIn(clausesOf(start, /,|(?<=^\W*\w+\W*):/));
  const titled = labels.map((label) => byTitle(words, label)).find(Boolean);
  const named = labels.map((label) => byNoun(words, label)).find(Boolean);
  const persona = clauses.map((it) => opening(words.before_nouns, it) && byNoun(words, it)).find(Boolean) || undefined;
  const looks = opening(words.first_steps, fromVerb(words, plain(start))) || sentences.some((it) => /\S\?$/.test(it));
  // A pattern that runs only once is not compiled to machine code, which a hook has no time for.
  const forbidden = words.no_changes.some((source) => new RegExp(`^(${source}) $`, 'im').test(clauses.join('\n')));

  const signs: (Role | undefined)[] = [
    titled,
    lead === 'read' ? undefined : lead,
    // Anyone may be addressed as an engineer.
    persona === 'write' ? undefined : persona,
    named,
    verbIn(clauses),
    persona,
    looks ? 'read' : undefined,
  ];
  if (forbidden) return [titled, ...signs.filter((role) => role !== 'write'), 'read'];

  const halves = [...titles, start].flatMap((it) => clausesOf(it, /\b(?:and|then)\b|[&+]/i).slice(1));
  // "Audit log" is a review, until its prompt begins "Implement".
  const writes = lead === 'write' || mends(halves) || (signs.find(Boolean) === 'read' && mends(orders(clauses)));
  return [writes ? 'write' : undefined, ...signs];
}

function byTitle(words: Words, title: string): Role | undefined {
  const rest = withoutFirst(title);
  // "Design review" reviews and "Design the review page" plans. "Fix review comments" has no doubt about its verb.
  const compound = !withoutFirst(rest) && opening([...words.plan.nouns, ...words.read.nouns], title);
  if (compound && byNoun(words, rest) === 'review') return 'review';
  return byVerb(words, title) ?? (opening(words.first_steps, title) ? 'read' : undefined);
}

const described = (words: Words, sentence: string) => [
  byVerb(words, plain(sentence), true),
  byNoun(words, fromVerb(words, plain(sentence))),
];
