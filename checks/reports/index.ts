import { readDotnet, readGradle, readMaven } from './builds.ts';
import { readBun } from './bun.ts';
import { readCargo, readNextest } from './cargo.ts';
import { readGo } from './go.ts';
import { readJest } from './jest.ts';
import { readMocha } from './mocha.ts';
import { readNode } from './node.ts';
import { readPlaywright } from './playwright.ts';
import { readPytest } from './pytest.ts';
import { type Reader, type Report, sum } from './report.ts';
import { readRtk } from './rtk.ts';
import { readDeno, readExUnit, readMinitest, readPhpunit, readRspec } from './scripts.ts';
import { readTap } from './tap.ts';
import { readUnittest } from './unittest.ts';
import { readVitest } from './vitest.ts';

export type { Failure, Report } from './report.ts';

const READERS = {
  node: readNode,
  vitest: readVitest,
  jest: readJest,
  mocha: readMocha,
  pytest: readPytest,
  unittest: readUnittest,
  go: readGo,
  cargo: readCargo,
  nextest: readNextest,
  tap: readTap,
  bun: readBun,
  playwright: readPlaywright,
  deno: readDeno,
  exunit: readExUnit,
  rspec: readRspec,
  minitest: readMinitest,
  phpunit: readPhpunit,
  maven: readMaven,
  gradle: readGradle,
  dotnet: readDotnet,
  rtk: readRtk,
} satisfies Record<string, Reader>;

/**
 * What each test runner says in a command's output, or in its tail. A runner is left out if it has no summary and no
 * named failure there, or if so much of its summary is cut off that it could hide a failure.
 */
export function readReports(lines: string[], only?: string[]): (Report & { tool: string })[] {
  const reports = Object.entries(READERS).flatMap(([tool, read]) => {
    const report = only?.includes(tool) === false ? undefined : read(lines);
    return report ? { ...report, tool } : [];
  });
  const green = reports.some(({ passed }) => passed > 0) && reports.every(({ failed }) => failed === 0);
  return green && anotherFailed(lines) ? [] : reports;
}

/** The last package's tests may pass, above the line in which Turborepo, pnpm or Nx says that another's did not. */
function anotherFailed(lines: string[]): boolean {
  const listed = lines.indexOf('Failed tasks:');
  return lines.some(
    (line, at) =>
      /^(Failed: .*#test|\s?(ERR_PNPM_RECURSIVE_\w+|ERROR)\s+\S+@\S+ test\S*: `)/.test(line) ||
      (listed >= 0 && at > listed && /^- \S+:test/.test(line)),
  );
}

/** Several runs add up. */
export function combined(reports: Report[]): Report | undefined {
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
