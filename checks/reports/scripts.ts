// The runners of Deno, Elixir, Ruby and PHP, each of which sums up in one line.
import { each, merged, readerOf } from './format.ts';
import { captured, detailAt, MAX_DETAIL_LINES, sum } from './report.ts';

const until = (pattern: RegExp) => (line: string) => pattern.test(line);

const DENO_TEST = /^(?:(\S.*) => (\S+):\d+:\d+|(\S+) \(uncaught error\))$/;

export const readDeno = readerOf({
  summary: /^(ok|FAILED) \| \d+ passed .*\| \d+ failed /,
  counts: (count) => ({
    passed: count(/(\d+) passed/),
    failed: count(/(\d+) failed/),
    skipped: count(/(\d+) ignored/),
  }),
  failures(lines, summaries) {
    if (summaries.length === 0 && !lines.includes(' ERRORS') && !lines.includes(' FAILURES')) return [];
    const listed = each(lines, DENO_TEST, ([title, place, whole = ''], at) => {
      const file = (place ?? whole).replace(/^\.\//, '');
      const detail = lines[at + 1]?.startsWith('error: ') ? detailAt(lines, at + 1, until(/^ +(at |\^)/)) : undefined;
      return { name: title?.replaceAll(' ... ', ' > ') ?? file, file, detail };
    });
    return merged(
      listed.filter(({ detail }) => detail),
      listed.filter(({ detail }) => !detail),
    );
  },
  skips: (lines) => captured(lines, /^ *(\S.*) \.\.\. ignored \(\d+m?s\)$/),
  red: /^(FAILED \| \d+ passed |error: Test failed$)/,
  none: /^error: No test modules found$/,
});

const EXUNIT_COUNTS = String.raw`(\d+ (doctests?|propert(y|ies)|tests?|features?), )+\d+ failures?`;
/** From Elixir 1.20 on. */
const EXUNIT_RESULT = String.raw`Result: (0 tests|\d+(/\d+)? passed( \([\w ,/]+\))?)`;
const endsExUnit = until(/^( {5}stacktrace:| {0,4}\S)/);

export const readExUnit = readerOf({
  summary: new RegExp(String.raw`^(${EXUNIT_COUNTS}|${EXUNIT_RESULT})(,? \(?\d+ (excluded|invalid|skipped)\)?)*$`),
  counts(count) {
    const old = (word: string) => count(new RegExp(String.raw`^(?=\d)(?:.*? )??(\d+) ${word}`));
    // What is excluded counts among the tests, unless it stands in brackets.
    const others = ['failure', 'invalid', 'skipped', 'excluded'].map(old);
    const passed = sum(['doctest', 'propert', 'test', 'feature'].map(old)) - sum(others);
    const lost = count(/^Result: \d+\/(\d+)/) - count(/^Result: (\d+)\//);
    return {
      passed: passed + count(/^Result: (\d+)/),
      failed: old('failure') + lost + count(/(\d+) invalid/),
      skipped: count(/(\d+) skipped/),
      unrun: count(/(\d+) excluded/),
    };
  },
  failures: (lines) => [
    ...each(
      lines,
      /^ {0,2}\d+\) (test|doctest|property|feature) (.+) \(([A-Z][\w.]*)\)$/,
      ([kind, title = '', suite], at) => {
        const file = /^ +(\S+\.exs?):\d+$/.exec(lines[at + 1] ?? '')?.[1];
        // A doctest's number moves when one is added above it.
        const name = `${suite} > ${kind === 'doctest' ? title.replace(/ \(\d+\)$/, '') : title}`;
        return { name, file, detail: detailAt(lines, at + (file ? 2 : 1), endsExUnit) };
      },
    ),
    ...each(lines, /^ {0,2}\d+\) ([A-Z][\w.]*): failure on setup_all callback/, ([suite], at) => ({
      name: `${suite} > setup_all`,
      detail: detailAt(lines, at + 1, endsExUnit),
    })),
    ...each(lines, /^== Compilation error in file (\S+_test\.exs) ==$/, ([file = ''], at) => {
      const above = captured(lines.slice(Math.max(at - MAX_DETAIL_LINES, 0), at), /^ *error: (.*)/);
      return { name: file, file, detail: above.at(-1) ?? detailAt(lines, at + 1, until(/^( |$)/)) };
    }),
  ],
  skips: (lines) => captured(lines, /^ {2}\* test (.+) \(skipped\) \[L#\d+\]$/),
  stopped: /^--max-failures reached|: failure on setup_all callback/,
});

/** The numbered entries under each of the headings that `wanted` matches. */
function entries(lines: string[], heading: RegExp, wanted: RegExp, entry: RegExp) {
  let open = false;
  return each(lines, new RegExp(`(${heading.source})|${entry.source}`), ([title, name], at) => {
    if (title) open = wanted.test(title);
    return open && name ? { name, at } : undefined;
  });
}

const rspecEntries = (lines: string[], wanted: RegExp) =>
  entries(lines, /^(?:Failures:$|Pending: |Finished in )/, wanted, /^ {2}\d+\) (.*[^:])$/);
const RSPEC_PLACE = /^ +# \.\/(\S+_spec\.rb):\d+/;
/** An example with no description is named by its line. */
const exampleName = (name: string) => name.replace(/(example at \S+):\d+$/, '$1').replace(/#<(\S+):0x\w+/g, '#<$1');

export const readRspec = readerOf({
  summary: /^\d+ examples?, \d+ failures?(, \d+ pending)?(, \d+ errors? occurred outside of examples)?$/,
  counts(count) {
    const [failed, skipped] = [count(/(\d+) failure/), count(/(\d+) pending/)];
    return { passed: count(/(\d+) example/) - failed - skipped, failed: failed + count(/(\d+) error/), skipped };
  },
  failures: (lines) => [
    ...merged(
      rspecEntries(lines, /^Failures/).flatMap(({ name, at }) => {
        if (!/^ +(Failure\/Error:|Got \d+ )/.test(lines[at + 1] ?? '')) return [];
        const file = captured(lines.slice(at, at + MAX_DETAIL_LINES), RSPEC_PLACE)[0];
        return { name: exampleName(name), file, detail: detailAt(lines, at + 1, until(/^( +# | {0,2}\S)/)) };
      }),
      each(lines, /^rspec '?(?:\.\/)?(\S+?\.rb)(?::\d+|\[[\d:]+\]'?) # (.+)/, ([file, name = '']) => ({
        name: exampleName(name),
        file,
      })),
    ),
    ...each(lines, /^An error occurred while loading (?:\.\/)?(\S+\.rb)\./, ([file = ''], at) => ({
      name: file,
      file,
      // A guess at the file that was meant may come first.
      detail: detailAt(lines, at + 2, until(/^# /)),
    })),
  ],
  skips: (lines) => rspecEntries(lines, /^Pending/).map(({ name }) => exampleName(name)),
  stopped: /errors? occurred outside of examples$/,
});

export const readMinitest = readerOf({
  summary: /^\d+ (runs|tests), \d+ assertions, \d+ failures, \d+ errors, \d+ skips$/,
  counts(count) {
    const [failed, skipped] = [count(/(\d+) failures/) + count(/(\d+) errors/), count(/(\d+) skips/)];
    return { passed: count(/^(\d+)/) - failed - skipped, failed, skipped };
  },
  failures: (lines) =>
    each(lines, /^([^\s#][^#]*)#(test_.*?)(?: \[(\S+):\d+\])?:$/, ([suite, test = '', file], at) => {
      // Rails leaves out the number.
      if (!/^ *(\d+\) )?(Failure|Error):$/.test(lines[at - 1] ?? '')) return undefined;
      const detail = detailAt(lines, at + 1, until(/^($| +\S+:\d+:in )/));
      // A spec's tests are numbered in the order of their file.
      return { name: `${suite} > ${test.replace(/^test_\d{4}_/, '')}`, file, detail };
    }),
  skips: (lines) =>
    each(lines, /^([^\s#][^#]*)#(?:test_\d{4}_)?(.+) = [\d.]+ s = S$/, ([suite, test]) => `${suite} > ${test}`),
});

const phpEntries = (lines: string[], wanted: RegExp) =>
  entries(
    lines,
    /^There (?:was|were) \d+ .*:$/,
    wanted,
    /^\d+\) ([\w\\]+::\w+(?: with data set (?:#\d+|"[^"]*"))?)/,
  ).map(({ name, at }) => ({ name: name.replace('::', ' > '), at }));
const PHP_PLACE = /^(\S+\.php):\d+$/;

export const readPhpunit = readerOf({
  summary: /^(OK \(\d+ tests?, \d+ assertions?\)|Tests: \d+, Assertions: \d+(, [\w ]+: \d+)*\.)$/,
  counts(count) {
    const failed = count(/, Failures: (\d+)/) + count(/, Errors: (\d+)/);
    const skipped = count(/Skipped: (\d+)/) + count(/Incomplete: (\d+)/);
    return { passed: count(/^(?:OK \(|Tests: )(\d+)/) - failed - skipped, failed, skipped };
  },
  failures: (lines) => [
    ...phpEntries(lines, /\d (error|failure)s?:/).map(({ name, at }) => {
      const own = `${name.split(' > ')[0]?.split('\\').at(-1)}.php`;
      return {
        name,
        file: captured(lines.slice(at, at + MAX_DETAIL_LINES), PHP_PLACE).find((file) => file.endsWith(own)),
        detail: detailAt(lines, at + 1, until(/^(\S+\.php:\d+$|\d+\) |--$|[A-Z]+!$)/)),
      };
    }),
    ...each(lines, /^PHP Fatal error: {2}Uncaught (.*) in (\S+Test\.php):\d+$/, ([detail, file = '']) => ({
      name: file,
      file,
      detail,
    })),
  ],
  skips: (lines) => phpEntries(lines, /skipped|incomplete/).map(({ name }) => name),
  none: /^No tests executed!$/,
});
