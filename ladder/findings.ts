import { hash } from '../base/hash.ts';
import { clip, some, wordsOf } from '../base/text.ts';
import type { Table } from '../table/schema.ts';
import type { TestCheck } from './covers.ts';
import type { Finding } from './receipt.ts';
import type { Task } from './state.ts';

/** More than this in one receipt would slow every replay and tell nobody anything. */
export const MAX_FINDINGS = 100;

/** A review's findings have a summary; a test's have none, and two files may each hold a test of one name. */
export function sameFinding(a: Finding, b: Finding): boolean {
  if (a.summary === undefined || b.summary === undefined) {
    const eitherIsWhole = a.file && b.file && (isWholeFile(a) || isWholeFile(b));
    return Boolean(a.id === b.id || eitherIsWhole) && sameFile(a.file, b.file);
  }
  return a.id === b.id || (a.summary !== '' && a.file === b.file && plain(a.summary) === plain(b.summary));
}

/** A runner names only the file when that fails to load, or when a sandbox has lost its output. */
export const isWholeFile = ({ id, file }: Finding): boolean => id === file;

const plain = (text: string) => wordsOf(text).join(' ');
const sameFile = (a?: string, b?: string) => !a || !b || `/${a}`.endsWith(`/${b}`) || `/${b}`.endsWith(`/${a}`);

export const has = (findings: Finding[], finding: Finding): boolean => findings.some((it) => sameFinding(it, finding));

export const checkKey = (test?: TestCheck): string =>
  test ? `${test.runner}\n${test.folder}\n${test.selection}\n${test.filters}` : '';

export function checkName(test?: TestCheck): string {
  if (!test) return 'review';
  const part = test.selection.length > 0 || test.filters.some((it) => !it.startsWith('=')) ? ' (a selection)' : '';
  return `${test.runner}${test.folder === '.' ? '' : ` in ${test.folder}`}${part}`;
}

export const showFinding = ({ id, file }: Finding): string => (file && !id.includes(file) ? `${id} (${file})` : id);

export const showFindings = (findings: Finding[]): string =>
  some(
    findings.map((it) => clip(showFinding(it), 160)),
    3,
  );

/** A command that is no known runner is a check of its own, covered only by the very same words. */
export const wholeCommand = (runner: string, folder: string, argv: string[]): TestCheck => ({
  runner,
  folder,
  selection: [],
  filters: [`=${hash(argv)}`],
});

/** A command's arguments are not stored. Hashing each word keeps the shape of paths, which coverage needs. */
export function masked(test: TestCheck): TestCheck {
  const mask = (text: string) => text.replace(/[^\s/.:*?{},[\]]+/g, maskWord);
  return { ...test, selection: test.selection.map(mask), filters: test.filters.map(shortHash) };
}

const shortHash = (text: string) => hash(text).slice(0, 8);

/** A number stays a number and nothing else becomes one, so that `a.rb:12` is a line of `a.rb` and `a:unit` is not of `a`. */
const maskWord = (word: string) =>
  /\D/.test(word) ? `w${shortHash(word)}` : `${Number.parseInt(shortHash(word), 16)}`;

/**
 * What a prompt names, as hashes, since prompts are not stored. A test must already be known to be recognised by its
 * name; a test file is recognised even if its first red run is yet to come.
 */
export function mentionsIn(prompt: string, task: Task, table: Table): string[] {
  const text = prompt.slice(0, 100_000);
  const testFile = new RegExp(table.test_files);
  const files = text
    .split(/[^\w./-]+/)
    .map((word) => word.replace(/\.+$/, ''))
    .filter((word) => word.length < 300 && /\.\w+$/.test(word) && testFile.test(word));
  const names = task.baseline.flatMap(({ findings }) => findings.flatMap(namesOf));
  const words = names.length > 0 ? ` ${plain(text)} ` : '';
  const found = [
    ...files.slice(0, 20).map((file) => plain(lastPart(file))),
    ...names.filter((name) => words.includes(` ${name} `)),
  ];
  return [...new Set(found)].map((name) => hash(name));
}

export function mention(task: Task, hashes: string[]): void {
  task.mentions = [...new Set([...task.mentions, ...hashes])].slice(-2 * MAX_FINDINGS);
}

export const isMentioned = (task: Task, finding: Finding): boolean =>
  [finding.id, ...namesOf(finding)].some((name) => task.mentions.includes(hash(name)));

const lastPart = (path: string) => path.slice(path.lastIndexOf('/') + 1);

const namesOf = ({ id, file = '' }: Finding) =>
  [id.split(/ > | › |::/).at(-1) ?? id, lastPart(file)].map(plain).filter(Boolean);
