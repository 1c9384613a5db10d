import { each } from './format.ts';
import {
  captured,
  detailOf,
  type Failure,
  MAX_DETAIL_LINES,
  type Reader,
  reportOf,
  total,
  withoutRepeats,
} from './report.ts';

const COUNT = '\\d+ (?:subtests )?(?:passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?|rerun)';
const SUMMARY = new RegExp(`^(?:=+ )?(?:no tests ran|${COUNT}(?:, ${COUNT})*) in [\\d.]+s(?: \\([\\d:]+\\))?(?: =+)?$`);

export const readPytest: Reader = (lines) => {
  const summaries = lines.filter((line) => SUMMARY.test(line));
  const messages = messagesIn(lines);
  const recap = lines.flatMap((line) => failureIn(line, messages) ?? []);
  const listed = recap.length > 0 ? recap : each(lines, LIVE, ([file, name = '']) => ({ name, file }));
  // An interrupted run still prints how many tests it had passed.
  const interrupted = lines.some((line) => /^!+ (KeyboardInterrupt|_pytest\.outcomes\.Exit)/.test(line));
  return reportOf(
    {
      passed: total(summaries, 'passed'),
      ...withoutRepeats(total(summaries, 'failed') + total(summaries, 'error'), listed),
      skipped: total(summaries, 'skipped') + total(summaries, 'xfailed'),
      skips: SKIPS.flatMap((pattern) => captured(lines, pattern)),
      // Between these marks it says why it stopped early.
      incomplete: lines.some((line) => /^!+ .* !+$/.test(line)) || listed.some(({ name, file }) => name === file),
      uncounted: summaries.length === 0,
    },
    summaries.length > 0 && !interrupted,
  );
};

/** With -v, for when the short summary is cut off. */
const LIVE = /^([^\s:]+\.py)::(.+?) (?:FAILED|ERROR)(?: +\[ *\d+%\])?$/;

/** As -v prints them, and as xdist and the short summary do. */
const SKIPS = [
  /^[^\s:]+\.py::(.+?) (?:SKIPPED|XFAIL)\b/,
  /^(?:\[gw\d+\] \[ *\d+%\] )?(?:SKIPPED|XFAIL) [^\s:]+\.py::([^[ ]*\[.*?\](?= - |$)|\S+)/,
];

/** A line of the short summary, such as `FAILED a.py::Suite::test[a - b] - message`. */
function failureIn(line: string, messages: Messages): Failure | undefined {
  const [, file, rest = ''] = /^(?:FAILED|ERROR) ([^\s:][^:]*?\.(?:py|txt|rst|md))($|::.*| - .*)/.exec(line) ?? [];
  if (!file) return undefined;
  const [id = ''] = /^::(?:[^[ ]*\[.*?\](?= - |$)|\S*)/.exec(rest) ?? [];
  const name = id.slice(2) || file;
  const message = messages.get(name.replaceAll('::', '.')) ?? [rest.slice(id.length + ' - '.length)];
  return { name, file, detail: detailOf(message) };
}

/** Undefined for a title that two tests share. */
type Messages = Map<string, string[] | undefined>;

/** The `E` lines under each test's title: the short summary cuts a message to the terminal's width. */
function messagesIn(lines: string[]): Messages {
  const messages: Messages = new Map();
  let title: string | undefined;
  let message: string[] = [];
  for (const line of lines) {
    const heading = /^_+ (?:ERROR at \w+ of |ERROR collecting )?([^_ ].*) _+$/.exec(line);
    if (heading) [title, message] = [heading[1], []];
    if (title === undefined || !line.startsWith('E ')) continue;
    if (message.length === 0) messages.set(title, messages.has(title) ? undefined : message);
    if (message.length < MAX_DETAIL_LINES) message.push(line.slice(1));
  }
  return messages;
}
