// Signs that someone is at work on a test. Prompts are not stored, so what they name is kept as hashes.
import { hash } from '../base/hash.ts';
import { wordsOf } from '../base/text.ts';
import type { Table } from '../table/schema.ts';
import type { Finding } from './receipt.ts';

/** Stands for whichever tests are failing. */
export const ANY_TEST = 'any';

const MAX_CHARS = 100_000;
const MAX_FILES = 20;

/** A test must be among `known` to be recognised by its name. A test file is recognised before its first red run. */
export function mentionsIn(prompt: string, known: Finding[], { test_files, at_work }: Table): string[] {
  const [testFile, aside] = [new RegExp(test_files), new RegExp(at_work.asides, 'i')];
  const sentences = prompt
    .slice(0, MAX_CHARS)
    .split(/\n|(?<=[.!?])\s/)
    .filter((sentence) => !aside.test(sentence));
  const files = sentences
    .flatMap((sentence) => sentence.split(/[^\w./-]+/))
    .map((word) => word.replace(/\.+$/, ''))
    .filter((word) => word.length < 300 && /\.\w+$/.test(word) && testFile.test(word));
  const lines = sentences.map((sentence) => ` ${plain(sentence)} `);
  const names = [
    ...files.slice(0, MAX_FILES).map((file) => plain(lastPart(file))),
    ...known.flatMap(namesOf).filter((name) => lines.some((line) => line.includes(` ${name} `))),
  ];
  const requests = at_work.requests.map((source) => new RegExp(source));
  // "Fix test/sum.js" asks for one file.
  const prose = sentences.map((sentence) => plain(sentence.replace(/(?<!\S)[^\s/]*\/\S*/g, 'path')));
  const asksForAny = prose.some((line) => requests.some((request) => request.test(line)));
  return [...[...new Set(names)].map((name) => hash(name)), ...(asksForAny ? [ANY_TEST] : [])];
}

export const isMentioned = (mentions: string[], finding: Finding): boolean =>
  mentions.length > 0 && (mentions.includes(ANY_TEST) || namesOf(finding).some((it) => mentions.includes(hash(it))));

/** What a red run's receipt says of whether anyone is at work on its findings. */
export function signsOf(
  findings: Finding[],
  { aimed, edited, prompts = '' }: { aimed: boolean; edited: string[]; prompts?: string },
  table: Table,
) {
  const mentions = aimed ? [ANY_TEST] : mentionsIn(prompts, findings, table);
  const touched = findings.flatMap((finding, at) => (isTouched(edited, finding) ? at : []));
  return {
    edited: edited.length > 0 || undefined,
    mentions: mentions.length > 0 ? mentions : undefined,
    touched: touched.length > 0 ? touched : undefined,
  };
}

/** Whether one of the edited files is the test's own, or the file that it is named after. */
function isTouched(edited: string[], { id, file }: Finding): boolean {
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

const namesOf = ({ id, file = '' }: Finding) =>
  [id.split(/ > | › |::/).at(-1) ?? id, lastPart(file)].map(plain).filter(Boolean);

/** `sum` for `sum.js`, `test/sum.test.js` and `test_sum.py` alike. A name that any folder may hold keeps its path. */
function subjectOf(path: string): string {
  const stem = lastPart(path)
    .replace(/\..*/, '')
    .replace(/^test_|_(test|spec)$/, '');
  return /^(index|main|mod|lib|tests?|__init__|)$/.test(stem) ? path.replace(/(\.(test|spec))?\.\w+$/, '') : stem;
}
