import { hash } from '../base/hash.ts';
import { wordsOf } from '../base/text.ts';
import type { CheckKind } from '../table/names.ts';
import type { Finding } from './receipt.ts';

/** What makes two test runs the same check. */
export interface TestCheck {
  runner: string;
  /** Absent for tests, and for a command that may run any. */
  kind?: CheckKind;
  /** Relative to the worktree's top, which is `.`. */
  folder: string;
  /** Sorted paths, globs and ids, relative to `folder`. Empty for the whole suite. */
  selection: string[];
  /** Sorted, and whatever else narrows the run. */
  filters: string[];
  /** If every filter picks tests by name: the names, any one of which will do. */
  names?: string[];
}

/** Whether a green run included every test that another run did. In doubt, it did not. */
export function covers(passed: TestCheck, failed: TestCheck): boolean {
  if (passed.runner !== failed.runner || passed.folder !== failed.folder) return false;
  if (passed.filters.length > 0 && passed.filters.join('\0') !== failed.filters.join('\0')) return false;
  if (passed.selection.length === 0) return true;
  return (
    failed.selection.length > 0 &&
    failed.selection.every((part) => passed.selection.some((whole) => holds(whole, part)))
  );
}

/** Whether a run included one test, which is known to be a part of each of `checks`. In doubt, it did not. */
export function ranTest(run: TestCheck, test: Finding & { checks: TestCheck[] }): boolean {
  return test.checks.some((check) => {
    if (covers(run, check)) return true;
    const isItsTool = run.runner === test.diagnostic && hidesRunner(check);
    const isWhole = run.folder === check.folder && run.selection.length + run.filters.length === 0;
    if (isItsTool && isWhole) return true;
    const everywhere = { ...run, filters: [] };
    // To lint a file says nothing of its tests, nor to test it of its types.
    const isFit = test.diagnostic ? isItsTool || (run.kind && run.kind === check.kind) : !run.kind;
    const alike = run.runner === check.runner || (isFit && [run, check].some(hidesRunner));
    const isReached = () =>
      covers(everywhere, check) || (alike && placesOf(test, check).some(isSelectedBy(run, check)));
    return (run.filters.length === 0 || isNamedBy(run, test)) && isReached();
  });
}

/** A script, a build tool's goal or an unknown command may start any runner. */
export const hidesRunner = ({ runner, filters }: TestCheck) =>
  runner.includes(':') || filters.some((it) => it.startsWith('='));

function isNamedBy({ names = [] }: TestCheck, { id, file }: Finding): boolean {
  // With no file, a name begins with its package.
  const words = wordsOf(file ? id : id.replace(/^.*? > /, '')).map(maskWord);
  return names.some((name) => name.split(' ').every((word) => words.includes(word)));
}

/** Where a test may be, from the worktree's top. Of a Go package's import path, any tail may be its folder. */
function placesOf({ id, file }: Finding, { folder, runner }: TestCheck): string[] {
  if (file) return [`${file.startsWith(`${folder}/`) ? file : within(folder, file)}::${id}`];
  const parts = runner === 'go' ? (id.split(' > ')[0]?.split('/') ?? []) : [];
  return parts.map((_, at) => within(folder, `${parts.slice(at).join('/')}/test.go`));
}

/** These run every file whose path holds an operand, such as `cart` for `test/cart.test.ts`. */
const MATCH_ANYWHERE = ['vitest', 'jest'];

const isSelectedBy =
  ({ runner, folder, selection }: TestCheck, check: TestCheck) =>
  (place: string) => {
    const path = mask(place);
    const [file = ''] = path.split('::');
    const anywhere = MATCH_ANYWHERE.includes(runner) && folder === check.folder;
    return selection.some((part) => holds(within(mask(folder), part), path) || (anywhere && file.includes(part)));
  };

const within = (folder: string, path: string) => (folder === '.' ? path : `${folder}/${path}`);

function holds(whole: string, part: string): boolean {
  if (part === whole || ['/', '::', '['].some((mark) => part.startsWith(whole + mark))) return true;
  if (/^:\d+$/.test(part.slice(whole.length)) && part.startsWith(whole)) return true;
  const [file = ''] = part.split('::');
  // One glob may match another's text and yet fewer files.
  return whole.includes('*') && !file.includes('*') && globPattern(whole).test(file);
}

const WILDCARDS: Record<string, string> = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*' };

function globPattern(glob: string): RegExp {
  const source = glob.replace(/\*\*\/|\*\*?|[^\w/]/g, (token) => WILDCARDS[token] ?? `\\${token}`);
  return new RegExp(`^${source}(?:/|$)`);
}

/** A command's arguments are not stored. Hashing each word keeps the shape of paths, which coverage needs. */
export const masked = ({ selection, filters, names, ...test }: TestCheck): TestCheck => ({
  ...test,
  selection: selection.map(mask),
  filters: filters.map(shortHash),
  ...(names && { names: names.map((name) => wordsOf(name).map(maskWord).join(' ')) }),
});

const mask = (text: string) => text.replace(/[^\s/.:*?{},[\]]+/g, maskWord);

const shortHash = (text: string) => hash(text).slice(0, 8);

/** A number stays a number and nothing else becomes one, so that `a.rb:12` is a line of `a.rb` and `a:unit` is not of `a`. */
const maskWord = (word: string) =>
  /\D/.test(word) ? `w${shortHash(word)}` : `${Number.parseInt(shortHash(word), 16)}`;
