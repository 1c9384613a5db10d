// JUnit XML. index.ts leaves this file out, so that hooks do not load an XML parser.
import { parseXml, XmlElement } from '@rgrove/parse-xml';
import stripAnsi from 'strip-ansi';
import { messageOf, Refusal } from '../../base/errors.ts';
import { detailOf, type Failure, type Report, withoutRepeats } from './report.ts';

/** Skipped tests count as neither passed nor failed. Throws a Refusal for anything but JUnit XML. */
export function readJunit(xml: string): Report {
  const outcomes = outcomesIn(rootOf(xml), []);
  const those = (...statuses: Outcome['status'][]) =>
    outcomes.flatMap(({ status, ...test }) => (statuses.includes(status) ? [test] : []));
  const failures = those('failed', 'unloaded');
  const skips = those('skipped').map(({ name }) => name);
  return {
    passed: those('passed').length,
    ...withoutRepeats(failures.length, failures),
    skipped: skips.length,
    skips,
    incomplete: those('unloaded').length > 0,
  };
}

const NEXT_STEP = "Give the file that the test runner's JUnit reporter wrote, once the run has ended.";

/** Runners copy control characters from a test's output, raw or as references, although XML forbids them. */
const CONTROL = /[^\P{Cc}\t\n\r]|&#(?:x0*(?:[0-8bcef]|1[\da-f])|0*(?:[0-8]|1[124-9]|2\d|3[01]));/giu;

function rootOf(xml: string): XmlElement {
  const text = stripAnsi(xml.replace(/&#(?:x0*1b|0*27);(?=\[)/gi, '\x1b'))
    .replace(CONTROL, '')
    .trim();
  if (!text) throw new Refusal(`The JUnit report is empty. ${NEXT_STEP}`);
  let root: XmlElement | null;
  try {
    root = parseXml(text, { ignoreUndefinedEntities: true }).root;
  } catch (error) {
    throw new Refusal(`The JUnit report is not well-formed XML: ${messageOf(error).split('\n')[0]}. ${NEXT_STEP}`);
  }
  if (root && isSuite(root)) return root;
  throw new Refusal(
    `This is not JUnit XML: its root is <${root?.name}>, not <testsuites> or <testsuite>. ${NEXT_STEP}`,
  );
}

type Outcome = Failure & { status: 'passed' | 'failed' | 'skipped' | 'unloaded' };

const isSuite = ({ name }: XmlElement) => name === 'testsuite' || name === 'testsuites';
const isFault = ({ name }: XmlElement) => name === 'failure' || name === 'error';
const elementsIn = ({ children }: XmlElement) => children.filter((child) => child instanceof XmlElement);

function outcomesIn(suite: XmlElement, outer: string[]): Outcome[] {
  const { name, file, failures, errors } = suite.attributes;
  const suites = suite.name === 'testsuite' && name ? [...outer, name] : outer;
  const inner = elementsIn(suite);
  const tests = inner.filter((child) => isSuite(child) || child.name === 'testcase');
  const outcomes = tests.flatMap((child) =>
    isSuite(child) ? outcomesIn(child, suites) : (outcomeOf(child, suites, file) ?? []),
  );
  // A suite that could not load or set up has no test to blame.
  const fault = inner.find(isFault);
  if (fault || (tests.length === 0 && (Number(failures) > 0 || Number(errors) > 0)))
    outcomes.push({
      status: 'unloaded',
      name: suites.join(' > ') || suite.name,
      file,
      detail: fault && detailIn(fault),
    });
  return outcomes;
}

function outcomeOf(test: XmlElement, suites: string[], suiteFile?: string): Outcome | undefined {
  const inner = elementsIn(test);
  const skipped = inner.find(({ name }) => name === 'skipped');
  const fault = inner.find(isFault);
  // Node reports what a filter left out as skipped.
  if (skipped?.attributes.message === 'test name does not match pattern') return undefined;
  const { name, classname, file = suiteFile } = test.attributes;
  // Node gives every test the class `test`.
  const path = classname && classname !== 'test' ? [classname] : suites;
  const parts = new Set([...path, name].map((part) => part?.trim()).filter(Boolean));
  const named = { name: [...parts].join(' > ') || test.name, file };
  // Node records the failure of a todo test, which does not fail the run.
  if (skipped && (!fault || skipped.attributes.type === 'todo')) return { ...named, status: 'skipped' };
  if (!fault) return { ...named, status: 'passed' };
  // Pytest says so. Vitest and Node name a test after the file.
  const unloaded = fault.attributes.message === 'collection failure' || /^\S+\.[cm]?[jt]sx?$/.test(named.name);
  return { ...named, status: unloaded ? 'unloaded' : 'failed', detail: detailIn(fault) };
}

/** Some reporters drop a colour's escape character and leave the rest of it. */
const detailIn = (fault: XmlElement) =>
  detailOf((fault.attributes.message || fault.text).replace(/\[\d\d?m/g, '').split('\n'));
