// Signs that someone is at work on a test. Prompts are not stored, so what they name is kept as hashes.
import { hash } from '../base/hash.ts';
import { wordsOf } from '../base/text.ts';
import type { Table } from '../table/schema.ts';
import { sameFile } from './findings.ts';
import type { Finding } from './receipt.ts';

/** Stands for whichever tests are failing. */
export const ANY_TEST = 'any';
const ANY_DIAGNOSTIC = 'any-diagnostic';

const MAX_CHARS = 100_000;
const MAX_FILES = 20;

/** Marks the name of a test that a prompt tells the agent to leave alone. */
const NOT = '!';
const REFERS_BACK = /^(?=.{0,80}$).*\b(it|they|them|that|those)\b/i;

/** A test must be among `known` to be recognised by its name. A test file is recognised before its first red run. */
export function mentionsIn(prompt: string, known: Finding[], table: Table): string[] {
  const all = prompt.slice(0, MAX_CHARS).split(/\n|(?<=[.!?])\s/);
  const named = (sentences: string[]) => [...testsIn(sentences, known, table), ...anyTestIn(sentences, table)];
  // Most prompts name no test, and each pattern that is compiled costs a hook time.
  if (named(all).length === 0) return [];

  const [aside, dismissal] = [new RegExp(table.at_work.asides, 'i'), new RegExp(table.at_work.dismissals, 'i')];
  const isDismissed = (sentence: string, at: number) =>
    dismissal.test(sentence) || [dismissal, REFERS_BACK].every((it) => it.test(all[at + 1] ?? ''));
  return [
    ...named(all.filter((sentence, at) => !aside.test(sentence) && !isDismissed(sentence, at))),
    ...testsIn(all.filter(isDismissed), known, table).map((name) => NOT + name),
  ];
}

function anyTestIn(sentences: string[], { at_work }: Table): string[] {
  // "Fix test/sum.js" asks for one file.
  const prose = sentences.map((sentence) => plain(sentence.replace(/(?<!\S)[^\s/]*\/\S*/g, 'path'))).join('\n');
  const asks = (request: string) => new RegExp(request, 'm').test(prose);
  const mayAsk = /type|lint|build|compil|tsc|clippy|mypy/.test(prose);
  return [
    ...(at_work.requests.some(asks) ? [ANY_TEST] : []),
    ...(mayAsk && asks(at_work.diagnostics) ? [ANY_DIAGNOSTIC] : []),
  ];
}

function testsIn(sentences: string[], known: Finding[], { test_files }: Table): string[] {
  const testFile = new RegExp(test_files);
  const files = sentences
    .flatMap((sentence) => sentence.split(/[^\w./-]+/))
    .map((word) => word.replace(/\.+$/, ''))
    .filter((word) => word.length < 300 && /\.\w+$/.test(word) && testFile.test(word));
  const lines = sentences.map((sentence) => ` ${plain(sentence)} `);
  const names = [
    ...files.slice(0, MAX_FILES).map((file) => plain(lastPart(file))),
    ...known.flatMap(namesOf).filter((name) => lines.some((line) => line.includes(` ${name} `))),
  ];
  return [...new Set(names)].map((name) => hash(name));
}

export function isMentioned(mentions: string[], finding: Finding): boolean {
  const has = (mark: string) => namesOf(finding).some((name) => mentions.includes(mark + hash(name)));
  return (
    mentions.length > 0 && (has('') || (mentions.includes(finding.diagnostic ? ANY_DIAGNOSTIC : ANY_TEST) && !has(NOT)))
  );
}

/** What a red run's receipt says of whether anyone is at work on its findings. */
export function signsOf(
  findings: Finding[],
  { aimed, edited, prompts = '' }: { aimed: boolean; edited: string[]; prompts?: string },
  table: Table,
) {
  const any = [ANY_TEST, ...(findings.some(({ diagnostic }) => diagnostic) ? [ANY_DIAGNOSTIC] : [])];
  const mentions = [...new Set([...mentionsIn(prompts, findings, table), ...(aimed ? any : [])])];
  const touched = findings.flatMap((finding, at) => (isTouched(edited, finding) ? at : []));
  return {
    edited: edited.length > 0 || undefined,
    mentions: mentions.length > 0 ? mentions : undefined,
    touched: touched.length > 0 ? touched : undefined,
  };
}

/** Whether one of the edited files is the test's own, or the file that it is named after. */
function isTouched(edited: string[], { id, file, diagnostic }: Finding): boolean {
  if (diagnostic) return Boolean(file) && edited.some((path) => sameFile(path, file));
  if (file) return edited.some((path) => subjectOf(path) === subjectOf(file));
  // Go names a test's package, and Rust its modules.
  const [inPackage = ''] = id.split(' > ');
  const modules = id.split('::').slice(0, -1);
  return edited.some((path) =>
    path.endsWith('_test.go')
      ? inPackage.endsWith(`/${path.replace(/\/[^/]*$/, '')}`)
      : modules.includes(subjectOf(path)),
  );
}

const plain = (text: string) => wordsOf(text).join(' ');
const lastPart = (path: string) => path.slice(path.lastIndexOf('/') + 1);

/** A suite counts where it is named after a piece of code, like `parseQuery`. A plain word may be anyone's. */
function namesOf({ id, file = '' }: Finding): string[] {
  const parts = id.split(/ > | › |::/);
  const suites = parts.filter((part) => /^[\w.#]*[a-z][A-Z]\w*(\(\))?$/.test(part));
  return [parts.at(-1) ?? id, ...suites, lastPart(file)].map(plain).filter(Boolean);
}

/** `sum` for `sum.js`, `test/sum.test.js` and `test_sum.py` alike. A name that any folder may hold keeps its path. */
function subjectOf(path: string): string {
  const stem = lastPart(path)
    .replace(/\..*/, '')
    .replace(/^test_|_(test|spec)$/, '');
  return /^(index|main|mod|lib|tests?|__init__|)$/.test(stem) ? path.replace(/(\.(test|spec))?\.\w+$/, '') : stem;
}
