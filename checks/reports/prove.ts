// Perl's `prove`. It hides the TAP unless it is verbose, so names come from Test::More's diagnostics.
import { causes, nested, type Result } from './nested.ts';
import { captured, detailAt, type Reader, reportOf, sum } from './report.ts';

export const readProve: Reader = (lines) => {
  const runs = lines.flatMap((line, at) => {
    const tests = /^Files=\d+, Tests=(\d+), /.exec(line)?.[1];
    return tests && /^Result: /.test(lines[at + 1] ?? '') ? [{ tests, red: lines[at + 1] === 'Result: FAIL' }] : [];
  });
  if (runs.length === 0) return undefined;
  const files = lines.flatMap((line) => {
    const [, file, count] = /^(\S+) +\(Wstat: .* Failed: (\d+)\)$/.exec(line) ?? [];
    return file ? [{ file, count: Number(count) }] : [];
  });
  const counted = sum(files.map(({ count }) => count));
  const passed = Math.max(sum(runs.map(({ tests }) => Number(tests))) - counted, 0);
  // It counts skipped tests only in a file that failed.
  const skipped =
    sum(captured(lines, /^\t\(less (\d+) skipped /).map(Number)) + captured(lines, /^(\S+) \.+ skipped: /).length;
  if (!runs.some(({ red }) => red)) return { passed, failed: 0, failures: [], skipped };
  const died = files.filter(({ count }) => count === 0).map(({ file }) => ({ name: file, file }));
  const failures = causes(nested(diagnosed(lines))).concat(died);
  const incomplete = died.length > 0 || lines.some((line) => /^( {2}Parse errors: |Bailout called)/.test(line));
  return reportOf({ passed, failed: Math.max(counted + died.length, 1), failures, skipped, incomplete }, true);
};

function diagnosed(lines: string[]): Result[] {
  return lines.flatMap((line, at) => {
    const [, spaces = '', title, place] = /^( *)# {3}Failed test (?:'(.*)'|(at .*))$/.exec(line) ?? [];
    const file = /at (.*) line \d+\.$/.exec(place ?? (title ? (lines[at + 1] ?? '') : ''))?.[1];
    // The line of a test without a name moves with every edit.
    const name = title ?? (place && 'unnamed test');
    if (!name) return [];
    const detail = detailAt(lines, at + (title ? 2 : 1), (next) => !/^ *# {2}(?! Failed )/.test(next));
    return [{ name, file, detail, indent: spaces.length, failed: true }];
  });
}
