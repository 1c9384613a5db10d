// What a finished check shows, whether the guard ran it or a client did.

import { clip } from '../base/text.ts';
import { hidesRunner, type TestCheck } from '../ladder/covers.ts';
import { MAX_FINDINGS } from '../ladder/findings.ts';
import type { Draft } from '../ladder/receipt.ts';
import { type Diagnosis, readDiagnostics } from './diagnostics/index.ts';
import { howOfOutput } from './how.ts';
import { linesOf } from './lines.ts';
import { asFailure, describe, findingsOf, inWorktree, relativeTo } from './named.ts';
import { combined, type Report, readReports } from './reports/index.ts';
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

/** `own` are the readers of a runner that made all of these lines. If they find its report, the others are spared. */
export function readAll(lines: string[], own?: string[]) {
  if (!lines.some(Boolean)) return { reports: [], diagnoses: [] };
  const first = own ? readReports(lines, own) : [];
  if (first.some(({ uncounted }) => !uncounted)) return { reports: first, diagnoses: [] };
  const diagnoses = readDiagnostics(lines);
  // Cargo's own account of a crate that does not compile names only the crate.
  const isUnbuilt = diagnoses.some(({ tool, errors }) => tool === 'rust' && errors.length > 0);
  const reports = readReports(lines).filter(
    ({ tool, passed, uncounted }) => !(tool === 'cargo' && isUnbuilt && uncounted && !passed),
  );
  return { reports, diagnoses };
}

export function shownIn(output: string, own?: string[]): Shown {
  const { reports, diagnoses } = readAll(output ? linesOf(output) : [], own);
  return { report: combined(reports), diagnoses };
}

/** What shells and `timeout` exit with when the command did not run to its end. */
const CUT_SHORT: Record<number, string> = {
  124: 'TIMEOUT',
  129: 'SIGNAL',
  130: 'SIGNAL',
  137: 'SIGNAL',
  143: 'SIGNAL',
};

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
  const listed = (report?.failures ?? []).map((it) => inWorktree(worktree, it));
  const failures = listed.filter((it) => !isRefused(it, { folder: test?.folder, source }));
  const refused = listed.length - failures.length;
  const completed = { execution: 'COMPLETED', exit, ...(report && tally(report, refused, filtered)) } as const;

  const failed = Math.max(report?.failed ?? 0, listed.length);
  const passedByExit = exit === 0 && trust.zero;
  // A test may print what a compiler says, so a runner's own report outranks that. So does an exit status of 0.
  const heard = !test?.kind && (passedByExit || (report && !(test && hidesRunner(test)))) ? [] : diagnoses;
  const errors = heard.flatMap(({ tool, errors }) => errors.map((it) => inWorktree(worktree, asFailure(it, tool))));
  const counted = sum(heard.map(({ count = 0, errors }) => Math.max(count, errors.length)));
  const end = output.slice(-END_CHARS);

  // Go reports a wrong path as a package that failed.
  const hasBegun =
    (passedByExit && output.length > USAGE_CHARS) ||
    report?.passed ||
    errors.length > 0 ||
    (listed.length > 0 && !end.includes('[setup failed]'));
  const isListed = !test?.filters.some((it) => it.startsWith('='));
  if (!hasBegun && isListed && usage.some((pattern) => new RegExp(pattern, 'm').test(end)))
    return { execution: 'NOT_STARTED', reason: 'USAGE', exit };
  // Under a filter, a file that passes as a whole is one in which nothing matched.
  const unmatched = (test?.runner === 'node' && filtered && report?.files) || 0;
  if (failed + counted === 0 && !test?.kind && report?.passed === unmatched)
    return { ...completed, reason: 'NO_TESTS' };
  if (failed + counted === 0 && !(exit && trust.nonzero)) {
    // One content tool speaks for a script only if the script went on to its end.
    const isContent = test?.kind ? heard.some(({ count }) => count === 0) && !GAVE_UP.test(end) : report;
    return {
      ...completed,
      ...(passedByExit || isContent ? { reason: 'NONE', result: 'green' } : { reason: 'UNKNOWN_RESULT' }),
    };
  }

  const named = [...failures, ...errors];
  const text = named.length > 0 ? undefined : relativeTo(worktree, output);
  // With no names to go by, a refusal anywhere can explain one failure, but not several.
  if (text !== undefined && (listed.length > 0 || (failed <= 1 && endsInRefusal(text))))
    return { ...completed, reason: 'SANDBOX' };
  const findings = findingsOf(named);
  const cutOff =
    named.length > 0 &&
    (named.length < failed + counted || (named.length > MAX_FINDINGS && findings.length >= MAX_FINDINGS));
  const minor = failed + counted === 0 && (heard.some((it) => it.minor) || FORMATTING.test(end));
  return {
    ...completed,
    ...(counted > 0 && !report && { counts: { passed: 0, failed: counted, skipped: 0 } }),
    reason: 'CODE_FINDINGS',
    result: 'red',
    findings,
    how: text === undefined ? undefined : howOfOutput(text),
    partial: cutOff || report?.incomplete || heard.some(({ incomplete }) => incomplete) || undefined,
    minor: minor || undefined,
    report: describe(named, output),
  };
}

/** A tool that did nothing and exits with 0, as pnpm does when no package matches, says little. */
const USAGE_CHARS = 300;
const END_CHARS = 4000;
const FORMATTING = /Code style issues found|would be reformatted|^Would reformat|^Diff in \S+|not formatted/m;
/** What package managers and task runners say of a step that failed. */
const GAVE_UP =
  /ELIFECYCLE|ERR_PNPM|npm (error|ERR!)|exited with code|[Ee]xit (code|status) [1-9]|task failed|\*\*\* .*Error/;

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
