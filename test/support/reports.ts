import { readdirSync, readFileSync } from 'node:fs';
import { linesOf } from '../../checks/lines.ts';
import { testOutcome } from '../../checks/outcome.ts';
import { combined, readReports } from '../../checks/reports/index.ts';
import { readJunit } from '../../checks/reports/junit.ts';

export const readReport = (output) => combined(readReports(linesOf(output)));

export const captured = (name, ending = 'txt') =>
  readFileSync(new URL(`../fixtures/reports/${name}.${ending}`, import.meta.url), 'utf8');

/** What an output shows by itself, with no exit status. */
export const shownBy = (output, more = {}, report = undefined) =>
  testOutcome(
    { output, worktree: '/project', trust: { zero: true, nonzero: true }, ...more },
    report && { report, diagnoses: [] },
  );

/** The same for a captured run, or a captured JUnit report. */
export const shownIn = (name, more = {}) =>
  name.endsWith('.xml')
    ? shownBy('', more, readJunit(captured(name.slice(0, -4), 'xml')))
    : shownBy(captured(name), more);

export const failingWith = (detail, more = {}, name = 'a') =>
  shownBy('', more, { passed: 0, failed: 1, failures: [{ name, detail }] });

/** The name of each captured output of a test runner. */
export const CAPTURED = readdirSync(new URL('../fixtures/reports', import.meta.url))
  .filter((file) => file.endsWith('.txt'))
  .map((file) => file.slice(0, -'.txt'.length));
