import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { Refusal } from '../../base/errors.ts';
import { readJunit } from '../../checks/reports/junit.ts';

const fixture = (name: string) => readFileSync(new URL(`../fixtures/reports/${name}.xml`, import.meta.url), 'utf8');
const suite = (inner: string) => `<testsuite name="math">${inner}</testsuite>`;
const ROUNDS = 'math > division > rounds #1 (down)';

it.each([
  ['pytest', ['test_math.Division > test_reads', 'test_math.Division > test_rounds']],
  ['vitest', [`v.test.js > ${ROUNDS}`, 'v.test.js > top level', 'v.test.js > setup']],
  ['node', [ROUNDS, 'setup > reads', 'top level']],
  ['mocha', ['Mocha Tests > top level', 'math division > rounds #1 (down)', 'setup > "before all" hook for "reads"']],
])('reads the report of %s, also with a BOM and CRLF', (name, failing) => {
  const report = readJunit(fixture(name));
  expect(report).toMatchObject({ passed: 2, failed: failing.length });
  expect(report.failures.map(({ name }) => name)).toEqual(failing);
  expect(readJunit(`\uFEFF${fixture(name).replaceAll('\n', '\r\n')}`)).toEqual(report);
});

it.each(['\x1b[31mboom\x1b[0m\0', '&#27;[31mboom&#x1B;[0m&#0;'])('reads an error coloured as %j', (text) => {
  const { failures } = readJunit(suite(`<testcase name="adds" file="a.js"><error>${text}</error></testcase>`));
  expect(failures).toEqual([{ name: 'math > adds', file: 'a.js', detail: 'boom' }]);
});

it.each(['<testsuites/>', suite('<testcase name="later"><skipped/></testcase>')])('finds no tests in %s', (xml) => {
  expect(readJunit(xml)).toMatchObject({ passed: 0, failed: 0, failures: [] });
});

it.each([suite('<error message="no database"/>'), '<testsuite name="math" errors="1"/>'])(
  'fails the suite in %s',
  (xml) => {
    expect(readJunit(xml)).toMatchObject({ failed: 1, failures: [{ name: 'math' }] });
  },
);

it.each([
  [' \n', /is empty/],
  ['{"passed": 1}', /not well-formed XML/],
  ['<testsuite><testcase name="adds"/>', /not well-formed XML: Missing end tag/],
  ['<coverage/>', /its root is <coverage>/],
])('refuses %j', (xml, cause) => {
  expect(() => readJunit(xml)).toThrow(Refusal);
  expect(() => readJunit(xml)).toThrow(cause);
});
