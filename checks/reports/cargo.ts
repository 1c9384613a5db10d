// `cargo test`, which prints a summary for each binary, and `cargo nextest run`.
import { captured, detailAt, distinct, type Failure, labelled, type Reader, reportOf, total } from './report.ts';

export const readCargo: Reader = (lines) =>
  // Nextest repeats what a failing test's binary printed.
  readNextest(lines)?.failed ? undefined : readLibtest(lines);

const RESULT = /^test result: (?:ok|FAILED)\. (?=\d+ passed; )/;
/** Also all that is left of an earlier binary's failure, in a tail that has only green summaries. */
const RED = /^error: ((doc)?test failed, to rerun pass |\d+ targets? failed:$)/;

const readLibtest: Reader = (lines) => {
  const results = labelled(lines, RESULT);
  const passed = total(results, 'passed');
  const failed = Math.max(total(results, 'failed'), Number(lines.some((line) => RED.test(line))));
  const read = {
    passed,
    failed,
    failures: withMessages(distinct(failuresIn(lines)), lines),
    skipped: total(results, 'ignored'),
    skips: captured(lines, /^test (.+?)(?: - should panic)? \.\.\. ignored\b/).map(stable),
    incomplete: isIncomplete(lines),
  };
  if (results.length === 0) return reportOf({ ...read, uncounted: true }, false);
  const started = lines.filter((line) => /^running \d+ tests?$/.test(line)).length;
  // The last binary often has no tests, so a tail is no proof that none ran.
  const first = lines.find((line) => /^ +(Finished|Running|Doc-tests) /.test(line));
  const cut = started < results.length || (first !== undefined && !first.includes('Finished'));
  return reportOf(read, started <= results.length && (passed > 0 || !cut));
};

/** Without --no-fail-fast, which ends with a count of targets, the binaries after a red one do not run. */
const isIncomplete = (lines: string[]) =>
  lines.some((line) => /^(error: could not compile | {2}process didn't exit successfully: .*signal: )/.test(line)) ||
  (lines.some((line) => line.startsWith('error: test failed, to rerun ')) &&
    !lines.some((line) => /^error: \d+ targets? failed:$/.test(line)));

/** A test's panic or error follows whatever it printed. Nextest indents it, and --nocapture prints it at once. */
function withMessages(failures: Failure[], lines: string[]): Failure[] {
  if (failures.length === 0) return failures;
  const messages = new Map<string | undefined, string | undefined>();
  let test: string | undefined;
  for (const [at, line] of lines.entries()) {
    const heading = /^(?:\d+\. )?---- (.+) stdout ----$/.exec(line)?.[1] ?? STATUS.exec(line)?.[2];
    if (heading || line === 'failures:') test = heading && lastWord(stable(heading));
    const thread = /\bthread '([^']+)' (?:\(\d+\) )?panicked at \S+:$/.exec(line)?.[1];
    const ends = (next: string) => /^ *($|stack backtrace:|note: run with |test .* \.\.\. |FAILED$)/.test(next);
    if (thread) messages.set(thread === 'main' ? test : thread, detailAt(lines, at + 1, ends));
    if (/^ *(Error: |note: test did not panic)/.test(line)) messages.set(test, line.trim());
  }
  return failures.map((it) => ({ ...it, message: messages.get(lastWord(it.name)) }));
}

const lastWord = (name: string) => name.split(' ').at(-1);

function failuresIn(lines: string[]): Failure[] {
  const names: string[] = [];
  const details = new Map<string, string | undefined>();
  let buildError: string | undefined;
  for (const [at, line] of lines.entries()) {
    if (!line) continue;
    const [, live] = /^test (.+?)(?: - should panic)? \.\.\. FAILED$/.exec(line) ?? [];
    if (live) names.push(live);
    if (line.startsWith('test result: FAILED. ')) for (const name of listAbove(lines, at - 1)) names.push(name);
    // rtk numbers the failures.
    const [, numbered, shown] = /^(\d+\. )?---- (.+) stdout ----$/.exec(line) ?? [];
    if (numbered && shown) names.push(shown);
    if (shown) details.set(stable(shown), messageAt(lines, at + 1));
    if (/^error(\[E\d+\])?: /.test(line)) buildError ??= detailAt(lines, at, (next) => next === '');
    const [, crate] = /^error: could not compile `([^`]+)`/.exec(line) ?? [];
    // A binary that crashed has no summary.
    const [, target] = /^error: test failed, to rerun pass `(.+)`$/.exec(line) ?? [];
    const whole = crate ?? (lines[at + 2] === 'Caused by:' ? target : undefined);
    if (!whole) continue;
    names.push(whole);
    details.set(whole, crate ? buildError : detailAt(lines, at + 3, (next) => !next.startsWith(' ')));
  }
  return names.map(stable).map((name) => ({ name, detail: details.get(name) }));
}

/** A doc test is named by its line, which any edit above it moves. */
const stable = (name: string) => name.replace(/ (- )?\(line \d+\).*/, '');

function listAbove(lines: string[], end: number): string[] {
  let start = end;
  while (/^ {4}\S/.test(lines[start - 1] ?? '')) start--;
  return lines.slice(start, end).map((line) => line.trim());
}

const messageAt = (lines: string[], start: number) =>
  detailAt(lines, start, (next) =>
    /^((\d+\. )?---- |test result: |failures:$|stack backtrace:|note: run with )/.test(next),
  );

const STATUS = /^ +(TRY \d+ )?(?:FAIL|LEAK-FAIL|TIMEOUT|TMT|ABORT|SIG[A-Z]+) \[ *[\d.]+s\] (?:\([ \d/─]+\) )?(.+)/;
const SUMMARY = /^ +Summary \[ *[\d.]+s\] (?=[\d/]+ tests? run: )/;

export const readNextest: Reader = (lines) => {
  const summaries = labelled(lines, SUMMARY);
  const recap = lines.findLastIndex((line) => SUMMARY.test(line));
  const failures = lines.flatMap((line, at) => {
    const [, retried, name] = STATUS.exec(line) ?? [];
    // Above the summary, a try may be followed by one that passes.
    return name && (!retried || (recap >= 0 && at > recap)) ? [{ name }] : [];
  });
  const counted = total(summaries, 'failed') + total(summaries, 'timed out') + total(summaries, 'exec failed');
  const failed = Math.max(counted, Number(lines.includes('error: test run failed')));
  // `2/5 tests run` is a run that was stopped.
  const whole = summaries.length > 0 && summaries.every((summary) => /^\d+ /.test(summary));
  return reportOf(
    {
      passed: total(summaries, 'passed'),
      failed,
      failures: withMessages(distinct(failures), lines),
      unrun: total(summaries, 'skipped'),
      skips: captured(lines, /^ +SKIP \[ *\] (?:\([ \d/─]+\) )?(.+)/),
      incomplete: !whole,
      uncounted: summaries.length === 0,
    },
    whole,
  );
};
