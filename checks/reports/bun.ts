// `bun test`. A test's error comes before its name, and a long run lists the names again at its end.
import { readerOf, shows } from './format.ts';
import { captured, detailAt, type Failure } from './report.ts';

const DURATION = / \[[\d.]+m?s\]$/;
const RAN = /^Ran (\d+) tests? across \d+ files?\./;
const OWN = /^(bun test v\d|Ran \d+ tests? across | ?\d+ fail$)/;

export const readBun = readerOf({
  // A client may trim the space from the first line.
  summary: /^ ?\d+ (pass|fail|skip|todo|filtered out)$/,
  counts(count, lines) {
    const [passed, failed] = [count(/(\d+) pass/), count(/(\d+) fail/)];
    const errors = lines.some((line, at) => /^ \d+ errors?$/.test(line) && / fail$/.test(lines[at - 1] ?? ''));
    const cut = shows(lines, /^ ?\d+ fail$/) && !shows(lines, /^ ?\d+ pass$/);
    return {
      // Only a test that ran calls `expect`.
      passed: cut && failed === 0 ? Number(captured(lines, RAN)[0] ?? 1) : passed,
      failed: Math.max(failed, Number(errors)),
      skipped: count(/(\d+) (?:skip|todo)/),
      uncounted: cut,
    };
  },
  whole(summaries, lines) {
    const [passes = 0, fails = 0] = ['pass', 'fail'].map((word) => summaries.filter((it) => it.endsWith(word)).length);
    return fails > 0 && fails >= passes && (passes > 0 || shows(lines, /^ [1-9]\d* expect\(\) calls$/));
  },
  failures: failuresIn,
  skips: (lines) => [...new Set(captured(lines, /^(?:\(skip\)|\(todo\)|»|✎) (.+)/))],
  red: /^(Bailed out after \d+ failures?|# Unhandled error between tests|\d+ tests failed:)$/,
  none: /^(The following filters did not match any test files|error: regex ".*" matched 0 tests|No tests found!$)/,
  stopped: /^Bailed out after /,
});

const endsMessage = (line: string) => /^( +at |\((pass|fail|skip)\) |[✓✗] |-{20})/.test(line);

function failuresIn(lines: string[]): Failure[] {
  // Many programs print a cross.
  const result = shows(lines, OWN) ? /^(?:\((pass|fail)\)|([✓✗])) (.+)/ : /^\((pass|fail)\) ()(.+)/;
  const failures: Failure[] = [];
  const named = new Set<string>();
  let file: string | undefined;
  let error: number | undefined;
  let recap = false;
  for (const [at, line] of lines.entries()) {
    if (!line) continue;
    const heading = /^(?:::group::)?(\S+[._](?:test|spec)\.[cm]?[jt]sx?):$/.exec(line)?.[1];
    if (heading || /^(bun test v|Ran )\d/.test(line)) [file, error, recap] = [heading, undefined, false];
    if (/^\d+ tests failed:$/.test(line)) [file, recap] = [undefined, true];
    // What the test logged comes before the error that ended it, which stands under its code.
    if (/^(error|\w*Error): /.test(line) && (error === undefined || /^ *\^$/.test(lines[at - 1] ?? ''))) error = at;
    if (line === '# Unhandled error between tests' && file) {
      const start = lines.slice(at, at + 12).findIndex((next) => /^(error|\w*Error): /.test(next));
      failures.push({ name: file, file, detail: start < 0 ? undefined : detailAt(lines, at + start, endsMessage) });
    }
    const [, word, mark, title] = result.exec(line) ?? [];
    if (!title) continue;
    const name = title.replace(DURATION, '');
    if ((word === 'fail' || mark === '✗') && !(recap && named.has(name))) {
      const below = /^ +\^ (this test .*)/.exec(lines[at + 1] ?? '')?.[1];
      failures.push({ name, file, detail: error === undefined ? below : detailAt(lines, error, endsMessage) });
      named.add(name);
    }
    error = undefined;
  }
  return failures;
}
