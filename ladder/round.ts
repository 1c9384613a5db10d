// One state of the code, who made it, and every check's result on it.
import type { ClientName } from '../table/names.ts';
import { hidesRunner, ranTest, type TestCheck } from './covers.ts';
import { checkKey, has } from './findings.ts';
import type { Counts, Finding, ReceiptOf } from './receipt.ts';

export interface Author {
  /** Absent if it is not known. */
  rung?: string;
  main?: boolean;
  client?: ClientName;
  types?: string[];
  /** Its own account. */
  log?: string;
}

export interface Red extends Finding {
  /** What earlier rounds, of any job, showed of this test. */
  known?: 'green' | 'red';
  /** A command line, a prompt, a criterion or an edit shows that someone is at work on it. */
  worked?: boolean;
}

export interface Result extends Pick<ReceiptOf<'check'>, 'test' | 'partial' | 'counts' | 'skipped' | 'gap' | 'log'> {
  result: NonNullable<ReceiptOf<'check'>['result']>;
  findings: Red[];
}

/** The receipt of a check that gave a result. */
export type Check = ReceiptOf<'check'> & Pick<Result, 'result'>;

export type TestResult = Result & { test: TestCheck };

export interface Round {
  /** When it began, and when the work behind it did, in the ledger's order. */
  seq: number;
  begun: number;
  worktree: string;
  tree?: string;
  /** By a claim; by an agent in mid-turn; by writers that overlap; or by nobody who is trying to fix anything. */
  made: 'claim' | 'turn' | 'overlap' | 'nobody';
  /** The code has been edited, and not only checked out or stashed. */
  edited?: boolean;
  author: Author;
  /** Hashes of what the job's prompts name. */
  mentions: string[];
  /** The job's terms at the time: whether its task is named, its starting rung, and the failures that make a Repeat. */
  named: boolean;
  start: number;
  attempts: number;
  /** Why a climb has to wait for a grant. */
  scarce?: string;
  /** How many reviews the job had launched by its last result. */
  launches: number;
  results: Result[];
}

export const isTestResult = (result: Result): result is TestResult => result.test !== undefined;

export const isPass = ({ result }: { result?: Result['result'] }): boolean => result === 'green' || result === 'ACCEPT';

/** Any reviewed round counts as claimed. */
export const isClaimed = ({ made, results }: Round): boolean => made === 'claim' || !results.every(isTestResult);

export type Test = Finding & { checks: TestCheck[]; counts?: Counts };

/** A script that has stopped at a type error has not run its tests. */
export const isOnlyDiagnosed = ({ findings }: Result): boolean =>
  findings.length > 0 && findings.every(({ diagnostic }) => diagnostic);

/** Whether a run shows that a test passes. In doubt, it does not. */
export function showsPass(run: TestResult, test: Test): boolean {
  if (!test.diagnostic && isOnlyDiagnosed(run)) return false;
  // A script stops at its first failing tool, and may not have reached this one.
  const reached =
    run.findings.length === 0 || run.findings.some((it) => !it.diagnostic || it.diagnostic === test.diagnostic);
  if (test.diagnostic && hidesRunner(run.test) && !reached) return false;
  return !run.partial && !has(run.findings, test) && ranTest(run.test, test) && !skips(run, test);
}

/** Where skipped tests go unnamed, one more skip and no more passes give it away. */
function skips({ test: check, skipped = [], counts }: TestResult, { id, file, checks, counts: before }: Test): boolean {
  // A runner may name a test's last part, its suite or its file.
  if (skipped.some((name) => name === file || ` > ${id} > `.includes(` > ${name} > `))) return true;
  if (!counts || !before || skipped.length >= counts.skipped || checkKey(check) !== checkKey(checks.at(-1)))
    return false;
  return counts.skipped > before.skipped && counts.passed <= before.passed;
}
