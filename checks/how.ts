// The way in which a test fails: its message, less all that changes from one run or reporter to the next.
import { hash } from '../base/hash.ts';

/** What runners say when they know no more than that the test failed. */
const GENERIC =
  /^'?(test failed|failed|error|assertionerror|assertion failed|collection failure|Promise resolution is still pending.*|test did not finish before its parent.*)?'?$/i;

/** A diff's legend, a place in the source, or brackets alone. */
const NOISE = /^([-+] (expected|actual|received)( [-+] \w+)?$|Error Trace:|\(in test file |\S+\.go:\d+$|\W*$)/i;

/** The values that differ are on the lines below such a line. */
const HEADER = /:$|^expect\(|^assertion `left|^operator: /;

const MAX_CHARS = 200;

export const isGeneric = (message = ''): boolean => GENERIC.test(message);

export function howOf(message = ''): string | undefined {
  const lines = message
    .split('\n')
    .map(bare)
    .filter((line) => !NOISE.test(line));
  // Python shows the faulty line before a SyntaxError.
  const [first = '', ...rest] = lines[0]?.startsWith('File "') ? lines.slice(-1) : lines;
  // Pytest cuts a line to the terminal's width, and the rest could say anything.
  if (isGeneric(first) || first.endsWith('...')) return undefined;
  const diff = rest.filter((line) => /^[-+] /.test(line));
  const values = HEADER.test(first) ? (diff.length > 0 ? diff : rest).slice(0, 2) : [];
  return hash(steady([first, ...values].join(' ')).slice(0, MAX_CHARS)).slice(0, 8);
}

const COMPLAINT = /error|exception|assert|panic|fail/i;
const MAX_COMPLAINTS = 200;

/** For output that no reader knows: all of its lines that complain, in any order. */
export function howOfOutput(output: string): string | undefined {
  const lines = output.split('\n').filter((line) => COMPLAINT.test(line));
  const distinct = new Set(lines.slice(-MAX_COMPLAINTS).map((line) => steady(line.slice(0, MAX_CHARS))));
  return distinct.size > 0 ? hash([...distinct].sort()).slice(0, 8) : undefined;
}

/** Only some of a runner's reporters print the error's class. */
const bare = (line: string) =>
  line
    .replace(/^(# +)?(\S+\.go:[\d:]+: ?|(panic: )?)([\w.]*(Error|Exception)( \[\w+\])?:\s+)?/, '')
    .replace(/ \[recovered.*/, '');

const steady = (text: string) =>
  text
    .replace(/[^\s'"(=]*[\\/](te?mp|var\/folders)[\\/][^\s'"]*/gi, '0')
    .replace(/\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b|\b[a-f]{7,}\b|\[[\da-f]*:[\da-f:]+\]|\blocalhost\b/gi, '0')
    .replace(/\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\b/g, '0')
    // A word with a digit in it is a number with its unit, or an id.
    .replace(/[\wµ]+/g, (word) => (/\d/.test(word) ? '0' : word))
    .replace(/[\s'"`]/g, '')
    .replace(/[-+]?0([-+.,:/]*0)*/g, '0');
