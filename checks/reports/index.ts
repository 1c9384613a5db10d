import stripAnsi from 'strip-ansi';
import { readCargo, readNextest } from './cargo.ts';
import { readGo } from './go.ts';
import { readJest } from './jest.ts';
import { readMocha } from './mocha.ts';
import { readNode } from './node.ts';
import { readPytest } from './pytest.ts';
import { type Reader, type Report, sum } from './report.ts';
import { readTap } from './tap.ts';
import { readUnittest } from './unittest.ts';
import { readVitest } from './vitest.ts';

export type { Failure, Report } from './report.ts';

const READERS: Reader[] = [
  readNode,
  readVitest,
  readJest,
  readMocha,
  readPytest,
  readUnittest,
  readGo,
  readCargo,
  readNextest,
  readTap,
];

/** Bounds the work of every pattern, whatever a test prints. */
const MAX_LINE = 1000;

/** What Turborepo and `pnpm -r` put before each line of a package's output. */
const PACKAGE_PREFIX = /^[\w@./-]{1,100}[: ]test[\w:-]{0,40}:(?: |$)/;

/**
 * What the test runners say in a command's output, or in its tail. Several runs add up. Undefined if there is no
 * summary and no named failure, or if so much of a summary is cut off that it could hide a failure.
 */
export function readReport(output: string): Report | undefined {
  const lines = output
    .split(/\r?\n|\r/)
    .map((line) => stripAnsi(line.slice(0, MAX_LINE)).replace(PACKAGE_PREFIX, '').trimEnd());
  const reports = READERS.flatMap((read) => read(lines) ?? []);
  if (reports.length === 0) return undefined;
  const count = (key: 'passed' | 'failed' | 'files' | 'skipped' | 'unrun') => sum(reports.map((it) => it[key] ?? 0));
  return {
    passed: count('passed'),
    failed: count('failed'),
    failures: reports.flatMap((it) => it.failures),
    files: count('files'),
    skipped: count('skipped'),
    unrun: count('unrun'),
    skips: reports.flatMap((it) => it.skips ?? []),
    incomplete: reports.some((it) => it.incomplete),
    uncounted: reports.some((it) => it.uncounted),
  };
}
