// What a finished check shows, whether the guard ran it or a client did.

import { clip } from '../base/text.ts';
import { hidesRunner, type TestCheck } from '../ladder/covers.ts';
import { has, MAX_FINDINGS } from '../ladder/findings.ts';
import type { Draft, Finding } from '../ladder/receipt.ts';
import { type Diagnosis, type Diagnostic, readDiagnostics } from './diagnostics/index.ts';
import { howOf, howOfOutput } from './how.ts';
import { linesOf } from './lines.ts';
import { combined, type Failure, type Report, readReports } from './reports/index.ts';
import { sum } from './reports/report.ts';
import { endsInRefusal, isRefused, type ReadSource } from './sandbox.ts';

export type TestOutcome = Pick<
  Draft<'check'>,
  'execution' | 'reason' | 'exit' | 'result' | 'findings' | 'partial' | 'counts' | 'skipped' | 'how' | 'minor'
>;

interface Ended {
  exit?: number;
  output: string;
  interrupted?: boolean;
  endLost?: boolean;
  /** Runners print some paths in full, and a finding must be the same in every worktree. */
  worktree: string;
  test?: TestCheck;
  /** Whether a zero, or another exit status, is the runner's own. */
  trust: { zero: boolean; nonzero: boolean };
  /** Give this only for a command that may have run in a sandbox which forbids sockets, and outside the guard. */
  source?: ReadSource;
  /** Patterns of what a tool says when it was called wrongly. */
  usage?: string[];
}

/** What the readers found of one check. */
export interface Shown {
  report?: Report;
  diagnoses: Diagnosis[];
}

export function shownIn(output: string): Shown {
  const lines = linesOf(output);
  return { report: combined(readReports(lines)), diagnoses: readDiagnostics(lines) };
}

/** What shells and `timeout` exit with when the command did not run to its end. */
const CUT_SHORT: Record<number, string> = {
  124: 'TIMEOUT',
  129: 'SIGNAL',
  130: 'SIGNAL',
  137: 'SIGNAL',
  143: 'SIGNAL',
};
const REPORT_CHARS = 8000;

/** `report` is for the next writer's briefing. */
export function testOutcome(
  { exit, output, interrupted, endLost, test, trust, worktree, source, usage = [] }: Ended,
  { report, diagnoses }: Shown = shownIn(output),
): TestOutcome & { report?: string } {
  const cut = interrupted ? 'SIGNAL' : CUT_SHORT[exit ?? 0];
  if (cut) return { execution: 'INTERRUPTED', reason: cut, exit };
  if (!report && (exit === 126 || exit === 127)) return { execution: 'NOT_STARTED', reason: 'MISSING_PROGRAM', exit };
  // Its start looks the same whether or not fewer tests fail, so it is no evidence that anyone is stuck.
  if (endLost) return { execution: 'COMPLETED', reason: 'UNKNOWN_RESULT', exit };

  const filtered = test?.filters.some((it) => !it.startsWith('='));
  const relative = (text: string) => text.replaceAll(`file://${worktree}/`, '').replaceAll(`${worktree}/`, '');
  const listed = (report?.failures ?? []).map(({ name, file, detail, message = detail }) => ({
    name: relative(name),
    file: file && relative(file),
    detail: detail && relative(detail),
    message: message && relative(message),
  }));
  const failures = listed.filter((it) => !isRefused(it, { folder: test?.folder, source }));
  const refused = listed.length - failures.length;
  const completed = { execution: 'COMPLETED', exit, ...(report && tally(report, refused, filtered)) } as const;

  const failed = Math.max(report?.failed ?? 0, listed.length);
  const failedByExit = Boolean(exit && trust.nonzero);
  const passedByExit = exit === 0 && trust.zero;
  // A test may print what a compiler says, so a runner's own report outranks that. So does an exit status of 0.
  const heard = passedByExit || (report && test && !test.kind && !hidesRunner(test)) ? [] : diagnoses;
  const errors = heard.flatMap((it) => it.errors).map((error) => failureOf(error, relative));
  const counted = sum(heard.map(({ count = 0, errors }) => Math.max(count, errors.length)));

  if (
    errors.length === 0 &&
    !report?.passed &&
    !passedByExit &&
    (listed.length === 0 || /\[setup failed\]/.test(output))
  )
    if (!(test && isWhole(test)) && usage.some((pattern) => new RegExp(pattern, 'm').test(output.slice(-USAGE_CHARS))))
      return { execution: 'NOT_STARTED', reason: 'USAGE', exit };
  // Under a filter, a file that passes as a whole is one in which nothing matched.
  const unmatched = (test?.runner === 'node' && filtered && report?.files) || 0;
  if (failed + counted === 0 && !test?.kind && report?.passed === unmatched)
    return { ...completed, reason: 'NO_TESTS' };
  if (failed + counted > 0 || failedByExit) {
    const named = [...failures, ...errors];
    // With no names to go by, a refusal anywhere can explain one failure, but not several.
    const sandbox =
      listed.length + errors.length > 0 ? named.length === 0 : failed <= 1 && endsInRefusal(relative(output));
    if (sandbox) return { ...completed, reason: 'SANDBOX' };
    const cutOff = named.length > 0 && (named.length < failed + counted || named.length > MAX_FINDINGS);
    // Errors in a check that should have run tests have kept them from running.
    const stopped =
      heard.some(({ incomplete }) => incomplete) ||
      (errors.length > 0 && !report && test && !test.kind && !isWhole(test));
    const minor =
      failed + counted === 0 && (heard.some((it) => it.minor) || (Boolean(test?.kind) && FORMATTING.test(output)));
    return {
      ...completed,
      ...(counted > 0 && !report && { counts: { passed: 0, failed: counted, skipped: 0 } }),
      reason: 'CODE_FINDINGS',
      result: 'red',
      findings: findingsOf(named),
      how: named.length > 0 ? undefined : howOfOutput(relative(output)),
      partial: cutOff || report?.incomplete || stopped || undefined,
      minor: minor || undefined,
      report: describe(named, output),
    };
  }
  // One content tool says nothing of the others that a script may run, unless the script went on to its end.
  const content = test?.kind && heard.some(({ count }) => count === 0) && !GAVE_UP.test(output.slice(-USAGE_CHARS));
  return (report && !test?.kind) || passedByExit || content
    ? { ...completed, reason: 'NONE', result: 'green' }
    : { ...completed, reason: 'UNKNOWN_RESULT' };
}

const USAGE_CHARS = 4000;
const FORMATTING = /Code style issues found|would be reformatted|^Would reformat|^Diff in \S+|not formatted/m;
/** What package managers and task runners say of a step that failed. */
const GAVE_UP =
  /ELIFECYCLE|ERR_PNPM|npm (error|ERR!)|exited with code|[Ee]xit (code|status) [1-9]|task failed|\*\*\* .*Error/;

const isWhole = ({ filters }: TestCheck) => filters.some((it) => it.startsWith('='));

type Named = Failure & { diagnostic?: true };

/** A diagnostic is named by its code, so that it stays the same as lines move and its message changes. */
const failureOf = (
  { file, code, message, detail = message }: Diagnostic,
  relative: (text: string) => string,
): Named => ({
  name: code ?? relative(message),
  file: file && relative(file).replace(/^\.\//, ''),
  detail: relative(detail),
  message: relative(message),
  diagnostic: true,
});

function tally(report: Report, refused: number, filtered?: boolean): Pick<TestOutcome, 'counts' | 'skipped'> {
  const { passed, failed, skipped = 0, unrun = 0, skips = [], uncounted } = report;
  const names = [...new Set(skips.map((name) => clip(name, 300)))].sort().slice(0, MAX_FINDINGS);
  return {
    counts: uncounted
      ? undefined
      : { passed, failed: Math.max(failed - refused, 0), skipped: skipped + (filtered ? 0 : unrun) },
    skipped: names.length > 0 ? names : undefined,
  };
}

function findingsOf(failures: Named[]): Finding[] {
  const seen = new Set<string>();
  const all = failures
    .map(({ name, file, message, diagnostic }) => ({
      id: clip(name, 300),
      file: file && clip(file, 300),
      message,
      ...(diagnostic && { diagnostic }),
    }))
    // Runners report in the order of finishing, and the same ones must be kept each time.
    .toSorted((a, b) => Number(a.id > b.id) - Number(a.id < b.id))
    .filter(({ id, file }) => seen.size < seen.add(`${id}\0${file}`).size)
    .slice(0, MAX_FINDINGS)
    .map(({ message, ...finding }) => ({ ...finding, how: howOf(message) }));
  return all.filter((finding, at) => !has(all.slice(0, at), finding));
}

function describe(failures: Failure[], output: string): string {
  const lines = failures.map(({ name, file, detail = '', message = '' }) => {
    const texts = [detail, detail.includes(message) ? '' : message].filter(Boolean);
    return [`- ${name}${file && file !== name ? ` (${file})` : ''}`, ...texts].join('\n  ');
  });
  return lines.length > 0 ? clip(lines.join('\n'), REPORT_CHARS) : output.slice(-REPORT_CHARS / 4);
}
