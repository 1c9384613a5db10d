import { hash } from '../base/hash.ts';
import { clip, some, wordsOf } from '../base/text.ts';
import type { TestCheck } from './covers.ts';
import type { Finding } from './receipt.ts';

/** More than this in one receipt would slow every replay and tell nobody anything. */
export const MAX_FINDINGS = 100;

/** A review's findings have a summary; a test's have none, and two files may each hold a test of one name. */
export function sameFinding(a: Finding, b: Finding): boolean {
  if (a.summary === undefined || b.summary === undefined) {
    if (a.diagnostic || b.diagnostic) return a.id === b.id && sameFile(a.file, b.file);
    const eitherIsWhole = a.file && b.file && (isWholeFile(a) || isWholeFile(b));
    // Go names a test's package after the test, where a cut may fall between the two.
    const cut = !a.file && !b.file && (a.id.endsWith(` > ${b.id}`) || b.id.endsWith(` > ${a.id}`));
    return Boolean(a.id === b.id || eitherIsWhole || cut) && sameFile(a.file, b.file);
  }
  return a.id === b.id || (a.summary !== '' && a.file === b.file && plain(a.summary) === plain(b.summary));
}

/** A runner names only the file when that fails to load, or when a sandbox has lost its output. */
const isWholeFile = ({ id, file }: Finding): boolean => id === file;

const plain = (text: string) => wordsOf(text).join(' ');
export const sameFile = (a?: string, b?: string) => !a || !b || `/${a}`.endsWith(`/${b}`) || `/${b}`.endsWith(`/${a}`);

export const has = (findings: Finding[], finding: Finding): boolean => findings.some((it) => sameFinding(it, finding));

export const checkKey = (test?: TestCheck): string =>
  test ? `${test.runner}\n${test.folder}\n${test.selection}\n${test.filters}` : '';

export function checkName(test?: TestCheck): string {
  if (!test) return 'review';
  const part = test.selection.length > 0 || test.filters.some((it) => !it.startsWith('=')) ? ' (a selection)' : '';
  return `${test.runner}${test.folder === '.' ? '' : ` in ${test.folder}`}${part}`;
}

const CHECKS = { types: 'the type check', lint: 'the lint', build: 'the build' };

/** As the subject of a sentence. */
export function checkTitle({ label, test }: { label?: string; test?: TestCheck }): string {
  if (label) return `the check "${label}"`;
  if (!test) return 'the review';
  const isPlain = !test.kind && test.filters[0]?.startsWith('=');
  return isPlain
    ? `the command ${checkName(test)}`
    : `${test.kind ? CHECKS[test.kind] : 'the tests'} (${checkName(test).replace(/ \((.*)\)$/, ', $1')})`;
}

export const showFinding = ({ id, file }: Finding): string => (file && !id.includes(file) ? `${id} (${file})` : id);

/** A reviewer's finding with no name of its own is named by its words, which read better as they were written. */
export const isUnnamed = ({ id, summary = '' }: Finding) =>
  wordsOf(summary).length > 5 && id.includes(wordsOf(summary).slice(0, 6).join('-'));

export const showFindings = (findings: Finding[], max = 3): string =>
  some(
    findings.map((it) => (isUnnamed(it) ? `"${clip(it.summary ?? '', 160)}"` : clip(showFinding(it), 160))),
    max,
  );

/** A command that is no known runner is a check of its own, covered only by the very same words. */
export const wholeCommand = (runner: string, folder: string, argv: string[]): TestCheck => ({
  runner,
  folder,
  selection: [],
  filters: [`=${hash(argv)}`],
});
