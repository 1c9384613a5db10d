import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readDiagnostics } from '../../checks/diagnostics/index.ts';
import { linesOf } from '../../checks/lines.ts';

const folder = (name) => new URL(`../fixtures/${name}/`, import.meta.url);
const captured = (name) => linesOf(readFileSync(new URL(`${name}.txt`, folder('diagnostics')), 'utf8'));
const NAMES = readdirSync(folder('diagnostics')).map((file) => file.replace('.txt', ''));
const named = (pattern) => NAMES.filter((name) => pattern.test(name));
const toolOf = (name) => name.split('-')[0];
const read = (text) => readDiagnostics(linesOf(text));
const findings = (diagnoses) =>
  diagnoses.flatMap(({ errors }) =>
    errors.map(({ file = '', code, message }) => `${file.replace('/project/', '')} ${code ?? message}`),
  );

const TSC = ['src/(app)/b c.ts TS2304', 'src/a.ts TS2322', 'src/a.ts TS2322'];
const GO = ['declared and not used: x', 'not enough arguments in call to B', 'C redeclared in this block'];
const JAVAC = ['cannot find symbol: variable missing', 'incompatible types: String cannot be converted to int'];
const inFile = (file, faults) => faults.map((fault) => `${file} ${fault}`);

describe('captured output', () => {
  test.each([
    [/^tsc-red(-native)?(-pretty)?$/, TSC],
    [/^tsc-red-vue$/, ['src/A.vue TS2322']],
    [/^tsc-red-next$/, ["pages/index.tsx Type 'string' is not assignable to type 'number'."]],
    [/^eslint-red$/, ['src/a.js no-unused-vars', 'src/b.js no-undef']],
    [/^biome-red(-colour)?$/, inFile('src/a.js', ['lint/suspicious/noDebugger', 'lint/suspicious/noDoubleEquals'])],
    [/^ruff-red(-concise)?$/, ['src/a.py F401', 'src/b.py F821']],
    [/^ruff-red-flake8$/, ['src/a.py F401', 'src/a.py F821']],
    [/^mypy-red(-pretty)?$/, ['src/b.py name-defined', 'src/a.py return-value']],
    [/^pyright-red$/, ['src/a.py reportReturnType', 'src/b.py reportUndefinedVariable']],
    [/^go-red-(build|vet)$|^golangci-red-typecheck$/, ['a.go undefined: missing']],
    [/^go(langci)?-red-nested$/, inFile('src/b.go', GO)],
    [/^go-red-syntax/, ['src/b.go syntax']],
    [/^golangci-red$/, inFile('src/b.go', ['errcheck', 'govet', 'staticcheck', 'unused'])],
    [/^rust-red(-short|-rustc)?$/, ['src/lib.rs E0425', 'src/lib.rs E0308']],
    [/^rust-red-clippy/, inFile('src/lib.rs', ['unused import: `std::fs`', 'unneeded `return` statement'])],
    [/^gcc-red$/, ["src/a.c 'missing' undeclared (first use in this function)"]],
    [/^gcc-red-werror/, ['src/a.c unused-variable']],
    [/^gcc-red-link/, [" undefined reference to `f'"]],
    [/^javac-red/, inFile('src/main/java/A.java', JAVAC)],
    [/^elixir-red-syntax$/, ['lib/a.ex unexpected reserved word: end']],
    [/^dotnet-red$/, ['A.cs CS0103']],
    [/^bundler-red-(esbuild|tsup|rollup)-import$/, ['src/a.js Could not resolve "./nope.js"']],
    [/^bundler-red-vite-export$/, ['src/a.js MISSING_EXPORT']],
    [/^shellcheck-red/, ['a.sh SC2045', 'a.sh SC2145']],
  ])('%s gives the same findings in each format', (pattern, expected) => {
    expect(named(pattern)).not.toEqual([]);
    for (const name of named(pattern)) expect(findings(readDiagnostics(captured(name))), name).toEqual(expected);
  });

  test.each(named(/-red/))('%s is red, names no place, and is never content when it is cut', (name) => {
    const lines = captured(name);
    const [{ tool, errors }, ...others] = readDiagnostics(lines);
    expect([tool, others]).toEqual([toolOf(name), []]);
    expect(errors).not.toEqual([]);
    for (const { file, code, message, detail } of errors) {
      expect(`${file} ${code} ${message}`).not.toMatch(/:\d|\d,\d|line \d/);
      expect(detail).toBeTruthy();
    }
    const cuts = lines.flatMap((_, at) => [lines.slice(0, at), lines.slice(at)]);
    expect(cuts.filter((cut) => readDiagnostics(cut).some(({ count }) => count === 0))).toEqual([]);
  });

  test.each(named(/-green/))('%s is content', (name) => {
    expect(readDiagnostics(captured(name))).toEqual([{ tool: toolOf(name), errors: [], count: 0 }]);
  });

  test.each(named(/-minor/))('%s has no finding', (name) => {
    const [{ count = 0, ...rest }, ...others] = readDiagnostics(captured(name));
    expect([count, rest, others]).toEqual([0, { tool: toolOf(name), errors: [], minor: true }, []]);
  });

  test.each(named(/^usage-/))('%s says nothing of the code', (name) => {
    expect(readDiagnostics(captured(name))).toEqual([]);
  });

  test.each(named(/-red.*-(syntax|limit|many|fatal|typecheck|next)/))('%s has stopped early', (name) => {
    expect(readDiagnostics(captured(name))[0].incomplete).toBe(true);
  });

  test.each([
    ['eslint-red', 2],
    ['biome-red', 2],
    ['golangci-red', 4],
    ['rust-red', 2],
    ['javac-red-maven', 2],
    ['javac-red-gradle', 2],
    ['dotnet-red', 1],
    ['tsc-red-pretty', 3],
  ])('%s counts each error once, without formatting', (name, expected) => {
    const [{ count, incomplete }] = readDiagnostics(captured(name));
    expect([count, incomplete]).toEqual([expected, undefined]);
  });
});

describe('cut and joined output', () => {
  test.each([
    ['eslint-red', /^✖/, 3],
    ['biome-red', /^Checked/, 3],
    ['biome-red', /^Found/, 3],
    ['ruff-red', /^Found/, 2],
    ['mypy-red', /^Found/, 2],
    ['golangci-red', /^5 issues/, 4],
    ['rust-red', /could not compile/, 2],
    ['tsc-red-pretty', /^Found/, 3],
  ])('the summary of %s alone gives a count, and what is before it gives none', (name, summary, count) => {
    const lines = captured(name);
    const at = lines.findIndex((line) => summary.test(line));
    expect(readDiagnostics(lines.slice(at))).toMatchObject([
      { tool: toolOf(name), errors: [], count, incomplete: true },
    ]);
    expect(readDiagnostics(lines.slice(0, at))[0].count).toBeUndefined();
  });

  test("one package's success does not hide the next one's errors", () => {
    const lines = [...captured('rust-green'), ...captured('rust-red').slice(0, 4)];
    expect(readDiagnostics(lines)).toEqual([{ tool: 'rust', errors: [expect.anything()], incomplete: true }]);
  });

  test('each tool keeps its own lines', () => {
    const names = ['biome-red', 'tsc-red-pretty', 'ruff-red', 'golangci-green', 'go-red-printf', 'javac-red'];
    expect(readDiagnostics(names.flatMap(captured))).toEqual(names.flatMap((name) => readDiagnostics(captured(name))));
  });
});

// These are written by hand, after the layouts in rtk's source and the shapes that Credo and Dialyzer print.
describe('formats with no captured output', () => {
  const tally = 'Top rules:\n  A (2x)\n\nTop files:\n  src/a (2 issues)\n';
  test.each([
    ['tsc', 'TypeScript: 1 errors in 1 files\n═══\nsrc/a.ts (1 errors)\n  L3: TS2322 No.', ['src/a.ts TS2322']],
    [
      'eslint',
      `ESLint: 2 errors, 0 warnings in 1 files\n${tally}    no-undef (2)`,
      ['src/a no-undef', 'src/a no-undef'],
    ],
    ['ruff', `Ruff: 2 issues in 1 files\n${tally}    F401 (1)\n    I001 (1)`, ['src/a F401']],
    ['golangci', `golangci-lint: 2 issues in 1 files\n${tally}    govet (1)\n    gofmt (1)`, ['src/a govet']],
    ['go', 'Go build: 1 errors\n═══\n1. ./a.go:3:2: undefined: x', ['a.go undefined: x']],
    ['rust', 'cargo build: 1 errors, 0 warnings (1 crates)\nerror[E0425]: no\n --> a.rs:1:2', ['a.rs E0425']],
    ['rust', 'cargo clippy: 1 errors, 0 warnings\n═══\n  E0425 (1x)\n    a.rs:1:2', ['a.rs E0425']],
    ['elixir', '┃ [W] ↗ No dbg.\n┃       lib/a.ex:3:5 #(A.a)\n4 mods/funs, found 1 warning.', ['lib/a.ex No dbg.']],
    ['elixir', 'Total errors: 3, Skipped: 2\nlib/a.ex:3:7:no_return\nIt never returns.', ['lib/a.ex no_return']],
  ])('%s: %j', (tool, text, expected) => {
    expect(findings(read(text))).toEqual(expected);
    expect(read(text).map((it) => [it.tool, it.count, it.incomplete])).toEqual([[tool, expected.length, undefined]]);
  });

  test("rtk's list is not read where it may hold warnings", () => {
    expect(read(`ESLint: 1 errors, 1 warnings in 1 files\n${tally}    eqeqeq (1)\n    no-undef (1)`)).toEqual([
      { tool: 'eslint', errors: [], count: 1, minor: true, incomplete: true },
    ]);
  });

  test.each(['✓ TypeScript: No errors found', 'ESLint: No issues found', '✓ cargo build (3 crates compiled)'])(
    '%s is content',
    (line) => expect(read(line)).toMatchObject([{ errors: [], count: 0 }]),
  );
});

describe('other output', () => {
  test.each([
    '    sum_test.go:12: got 3',
    'main.go:12: connected (retry)',
    'test_a.py:4: AssertionError',
    "thread 'a' panicked at src/lib.rs:3:5:",
    'error: test failed, to rerun pass `--lib`',
    '    at f (/project/src/a.ts:3:5)',
    '\t/project/a.go:12 +0x1d',
    'a.go:12:\treturn errors.New("x")',
    'a.go:12:5:return nil',
    'lib/a.ex:12:end',
    'example.com/p/a.go:12:\tSum\t100.0%',
    ' a.ts |   80 |  50 | 100 | 3-5',
    'a_test.cpp:12: error: Failure in TEST(A, b)',
    '12:30  error  the server is down',
    'Type error: expected a number',
    '2 errors',
  ])('%j is no diagnostic', (line) => expect(read(line)).toEqual([]));

  test("of the test runners' output, only code that did not compile is found", () => {
    for (const file of readdirSync(folder('reports'))) {
      const text = readFileSync(new URL(file, folder('reports')), 'utf8');
      const red = read(text).filter(({ errors, count }) => errors.length > 0 || count);
      if (/^(cargo-compile|go(-v)?-crash)\./.test(file)) expect(red, file).toHaveLength(1);
      else if (
        !/could not compile|\[(build|setup) failed\]|Compilation (error|fail)|Build FAILED|error (CS|TS)\d/.test(text)
      )
        expect(red, file).toEqual([]);
    }
  });
});

describe('bad input', () => {
  test('mangled output gives well-formed diagnoses', () => {
    const line = fc.constantFrom(...NAMES.flatMap(captured));
    const noise = fc.oneof(fc.string({ unit: 'binary' }), fc.constant('9'.repeat(400)), line);
    const edit = fc.tuple(fc.nat(), fc.nat(80), fc.nat(10), noise);
    const mangled = fc.tuple(fc.array(fc.constantFrom(...NAMES), { minLength: 1, maxLength: 3 }), fc.array(edit));
    const property = fc.property(mangled, ([names, edits]) => {
      const lines = names.flatMap(captured);
      for (const [nth, from, gone, text] of edits) {
        const at = nth % lines.length;
        lines[at] = lines[at].slice(0, from) + text + lines[at].slice(from + gone);
      }
      const diagnoses = read(lines.join('\n'));
      expect(new Set(diagnoses.map(({ tool }) => tool)).size).toBe(diagnoses.length);
      for (const { errors, count = errors.length, incomplete } of diagnoses) {
        expect(Number.isSafeInteger(count) && count >= errors.length).toBe(true);
        expect(count === errors.length || incomplete).toBe(true);
        expect(errors.filter(({ message }) => !message)).toEqual([]);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  test('an error among too many lines to read is not taken for success', () => {
    const half = Array(15_000).fill('0 issues.');
    expect(readDiagnostics([...half, 'a.go:1:1: x (govet)', ...half])).toEqual([
      { tool: 'golangci', errors: [], incomplete: true },
    ]);
  });

  test('megabytes of near misses do not hang it', () => {
    const lines = ['a.', ' ', '1', '/a.go', '(1,', 'a: '].map((part) => `${part.repeat(999).slice(0, 999)}x`);
    expect(readDiagnostics(Array(700).fill(lines).flat())).toEqual([]);
  }, 30_000);
});
