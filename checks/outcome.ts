// What a finished test command shows, whether the guard ran it or a client did.

import { clip } from '../base/text.ts';
import type { TestCheck } from '../ladder/covers.ts';
import { has, MAX_FINDINGS } from '../ladder/findings.ts';
import type { Draft, Finding } from '../ladder/receipt.ts';
import { readReport } from './reports/index.ts';

type Failures = NonNullable<ReturnType<typeof readReport>>['failures'];
export type TestOutcome = Pick<Draft<'check'>, 'execution' | 'reason' | 'exit' | 'result' | 'findings' | 'partial'>;

interface Ended {
  exit?: number;
  output: string;
  interrupted?: boolean;
  /** Runners print some paths in full, and a finding must be the same in every worktree. */
  worktree: string;
  test?: TestCheck;
  /** Whether a zero, or another exit status, is the runner's own. */
  trust: { zero: boolean; nonzero: boolean };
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
  { exit, output, interrupted, test, trust, worktree }: Ended,
  report = readReport(output),
): TestOutcome & { report?: string } {
  const cut = interrupted ? 'SIGNAL' : CUT_SHORT[exit ?? 0];
  if (cut) return { execution: 'INTERRUPTED', reason: cut, exit };
  if (!report && (exit === 126 || exit === 127)) return { execution: 'NOT_STARTED', reason: 'MISSING_PROGRAM', exit };

  const completed = { execution: 'COMPLETED', exit } as const;
  const reportsFailure = report && report.failed + report.failures.length > 0;
  // Under a filter, a file that passes as a whole is one in which nothing matched.
  const filtered = test?.runner === 'node' && test.filters.some((it) => !it.startsWith('='));
  const unmatched = (filtered && report?.files) || 0;
  if (report && !reportsFailure && report.passed === unmatched) return { ...completed, reason: 'NO_TESTS' };
  if (reportsFailure || (exit && trust.nonzero)) {
    const relative = (text: string) => text.replace(`file://${worktree}/`, '').replace(`${worktree}/`, '');
    const failures = (report?.failures ?? []).map((it) => ({
      ...it,
      name: relative(it.name),
      file: it.file && relative(it.file),
    }));
    const partial = (report && failures.length > 0 && failures.length < report.failed) || undefined;
    return {
      ...completed,
      reason: 'CODE_FINDINGS',
      result: 'red',
      findings: findingsOf(failures),
      partial,
      report: describe(failures, output),
    };
  }
  return report || (exit === 0 && trust.zero)
    ? { ...completed, reason: 'NONE', result: 'green' }
    : { ...completed, reason: 'UNKNOWN_RESULT' };
}

function findingsOf(failures: Failures): Finding[] {
  const all = failures
    .map(({ name, file }) => ({ id: clip(name, 300), file: file && clip(file, 300) }))
    // Runners report in the order of finishing, and the same ones must be kept each time.
    .toSorted((a, b) => Number(a.id > b.id) - Number(a.id < b.id))
    .slice(0, MAX_FINDINGS);
  return all.filter((finding, at) => !has(all.slice(0, at), finding));
}

function describe(failures: Failures, output: string): string {
  const lines = failures.map(
    ({ name, file, detail }) => `- ${name}${file && file !== name ? ` (${file})` : ''}${detail ? `\n  ${detail}` : ''}`,
  );
  return lines.length > 0 ? clip(lines.join('\n'), REPORT_CHARS) : output.slice(-REPORT_CHARS / 4);
}
