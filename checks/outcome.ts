// What a finished test command shows, whether the guard ran it or a client did.

import { clip } from '../base/text.ts';
import type { TestCheck } from '../ladder/covers.ts';
import { has, MAX_FINDINGS } from '../ladder/findings.ts';
import type { Draft, Finding } from '../ladder/receipt.ts';
import { howOf, howOfOutput } from './how.ts';
import { linesOf } from './lines.ts';
import { combined, type Failure, type Report, readReports } from './reports/index.ts';
import { endsInRefusal, isRefused, type ReadSource } from './sandbox.ts';

export type TestOutcome = Pick<
  Draft<'check'>,
  'execution' | 'reason' | 'exit' | 'result' | 'findings' | 'partial' | 'counts' | 'skipped' | 'how'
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
  { exit, output, interrupted, endLost, test, trust, worktree, source }: Ended,
  report = combined(readReports(linesOf(output))),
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
  // Under a filter, a file that passes as a whole is one in which nothing matched.
  const unmatched = (test?.runner === 'node' && filtered && report?.files) || 0;
  if (failed === 0 && report?.passed === unmatched) return { ...completed, reason: 'NO_TESTS' };
  if (failed > 0 || (exit && trust.nonzero)) {
    // With no names to go by, a refusal anywhere can explain one failure, but not several.
    const sandbox = listed.length > 0 ? failures.length === 0 : failed <= 1 && endsInRefusal(relative(output));
    if (sandbox) return { ...completed, reason: 'SANDBOX' };
    const cutOff = failures.length > 0 && (failures.length < failed || failures.length > MAX_FINDINGS);
    return {
      ...completed,
      reason: 'CODE_FINDINGS',
      result: 'red',
      findings: findingsOf(failures),
      how: failures.length > 0 ? undefined : howOfOutput(relative(output)),
      partial: cutOff || report?.incomplete || undefined,
      report: describe(failures, output),
    };
  }
  return report || (exit === 0 && trust.zero)
    ? { ...completed, reason: 'NONE', result: 'green' }
    : { ...completed, reason: 'UNKNOWN_RESULT' };
}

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

function findingsOf(failures: Failure[]): Finding[] {
  const all = failures
    .map(({ name, file, message }) => ({ id: clip(name, 300), file: file && clip(file, 300), message }))
    // Runners report in the order of finishing, and the same ones must be kept each time.
    .toSorted((a, b) => Number(a.id > b.id) - Number(a.id < b.id))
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
