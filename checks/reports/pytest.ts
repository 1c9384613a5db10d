import { detailOf, distinct, type Failure, MAX_DETAIL_LINES, type Reader, reportOf, total } from './report.ts';

const COUNT = '\\d+ (?:subtests )?(?:passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?|rerun)';
const SUMMARY = new RegExp(`^(?:=+ )?(?:no tests ran|${COUNT}(?:, ${COUNT})*) in [\\d.]+s(?: \\([\\d:]+\\))?(?: =+)?$`);

export const readPytest: Reader = (lines) => {
  const summaries = lines.filter((line) => SUMMARY.test(line));
  const messages = messagesIn(lines);
  const failures = distinct(lines.flatMap((line) => failureIn(line, messages) ?? []));
  const failed = total(summaries, 'failed') + total(summaries, 'error');
  // An interrupted run still prints how many tests it had passed.
  const interrupted = lines.some((line) => /^!+ (KeyboardInterrupt|_pytest\.outcomes\.Exit)/.test(line));
  return reportOf({ passed: total(summaries, 'passed'), failed, failures }, summaries.length > 0 && !interrupted);
};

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
