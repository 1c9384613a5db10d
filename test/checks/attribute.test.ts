// Shell lines and their output, through the hook, to the receipts of each check.
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { testOutcome } from '../../checks/outcome.ts';
import { hooksOf } from '../support/hooks.ts';
import { captured } from '../support/reports.ts';
import { shippedTable } from '../support/table.ts';
import { makeWorld } from '../support/world.ts';

const FOLDER = new URL('../fixtures/diagnostics/', import.meta.url);
const diagnosed = (name) => readFileSync(new URL(`${name}.txt`, FOLDER), 'utf8');
const TSC = "src/a.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'.\n";
const GO_RED = '--- FAIL: TestSum (0.00s)\nFAIL\nFAIL\tshop/cart\t0.002s\nFAIL\n';
const GO_GREEN = 'ok  \tshop/cart\t0.002s\n';
const scripts = { check: 'npm run types && eslint . && npm test', types: 'tsc', test: 'vitest run' };

test.each([
  ['tsc && pytest', 1, captured('pytest-red'), 'tsc green, pytest red'],
  ['tsc && pytest', 2, TSC, 'tsc red, pytest UNKNOWN_RESULT'],
  ['tsc && pytest', 1, 'Killed by something', 'tsc UNKNOWN_RESULT, pytest UNKNOWN_RESULT'],
  ['tsc; pytest', 1, captured('pytest-red'), 'tsc UNKNOWN_RESULT, pytest red'],
  ['cargo build && cargo test', 101, diagnosed('rust-red'), 'cargo-build red, cargo UNKNOWN_RESULT'],
  ['npm run check', 1, diagnosed('eslint-red'), 'tsc green, eslint red, vitest UNKNOWN_RESULT'],
  ['npm run check', 1, captured('vitest-red'), 'tsc green, eslint green, vitest red'],
  ['ruff check | tail; mypy . | tail', 0, diagnosed('ruff-green') + diagnosed('mypy-red'), 'ruff green, mypy red'],
  ['go test ./a | tail; echo --- b; go test ./b | tail', 0, `${GO_RED}--- b\n${GO_GREEN}`, 'go red, go green'],
  ['go test ./tax | tail; go test ./cart | tail', 0, GO_GREEN + GO_RED, 'go UNKNOWN_RESULT, go red'],
  ['go test ./a >/dev/null; go test ./b | tail', 0, GO_GREEN, 'go UNKNOWN_RESULT, go green'],
  ['go test ./... | grep ok', 0, GO_GREEN, 'go UNKNOWN_RESULT'],
  ['go test ./... | head -2', 0, GO_GREEN + GO_GREEN, 'go UNKNOWN_RESULT'],
  ['go test ./... | grep -E "ok|FAIL"', 0, GO_GREEN, 'go green'],
  ['tsc 2>&1 | head -20', 0, '', 'tsc green'],
  ['go build ./... 2>&1 | grep -i error | head -5', 0, '', 'go-build UNKNOWN_RESULT'],
  ['ruff check --diff', 0, 'No errors would be fixed', ''],
  ['ruff check --exit-zero', 0, diagnosed('ruff-red'), 'ruff red'],
  ['./ci.sh', 0, `${diagnosed('mypy-red')}done`, 'ci.sh red'],
  ['mypy > ../m.log 2>&1; echo "exit $?"; cat ../m.log', 0, `exit 1\n${diagnosed('mypy-red')}`, 'mypy red'],
  ['mypy > "$TMPDIR/m.log"; tail -20 "$TMPDIR/m.log"', 0, diagnosed('mypy-red'), 'mypy red'],
  ['pnpm --filter nope build', 0, 'No projects matched the filters in "/project"', 'script:build USAGE'],
  ['tsc | grep cart', 0, '', 'tsc UNKNOWN_RESULT'],
  ['tsc > out.log; echo done', 0, 'done', 'tsc UNKNOWN_RESULT'],
  ['cat old.log; pytest', 0, captured('pytest-red'), 'pytest green'],
  ['./ci.sh', 1, TSC, 'ci.sh red'],
  ['./ci.sh > run.log; tail -50 run.log', 0, captured('pytest-red'), 'ci.sh red'],
  ['./deploy.sh', 1, 'error: the server is down', ''],
  ['./fetch.sh && cat report', 0, captured('pytest-red'), ''],
  ['docker compose logs app', 0, captured('pytest-red'), ''],
  ['gh run view 7 --log | python3 tidy.py', 0, captured('pytest-red'), ''],
  ['python3 -c "print(open(log).read())"', 0, captured('pytest-red'), ''],
  ['python3 -m pytest', 1, '/usr/bin/python3: No module named pytest', 'pytest USAGE'],
  ['uv run pytest', 2, 'error: Failed to spawn: `pytest`', 'pytest USAGE'],
  ['just test', 1, 'error: Justfile does not contain recipe `test`', 'just:test USAGE'],
  [
    'pytest tests/nope.py',
    4,
    'ERROR: file or directory not found: tests/nope.py\n\nno tests ran in 0.00s',
    'pytest USAGE',
  ],
])('%s, with exit status %i, in case %#', async (line, exit, output, expected) => {
  const world = makeWorld({ files: { 'package.json': { scripts } } });
  const { send, sample } = hooksOf(world);
  await send(sample.ran('call', line, exit, output));
  const checks = await world.receipts('--kind', 'check');
  expect(checks.map(({ test, result, reason }) => `${test.runner} ${result ?? reason}`).join(', ')).toBe(expected);
});

const LINT = { runner: 'any', kind: 'lint', folder: '.', selection: [], filters: [] };
const { usage_errors: usage } = shippedTable();
const outcomeOf = (name, exit = 1) =>
  testOutcome({
    output: diagnosed(name),
    exit,
    test: LINT,
    usage,
    worktree: '/project',
    trust: { zero: true, nonzero: true },
  });
const named = (pattern) => readdirSync(FOLDER).flatMap((file) => (pattern.test(file) ? file.slice(0, -4) : []));

test.each(named(/-red/))('%s names diagnostics, with no line number or worktree', (name) => {
  const { result, findings } = outcomeOf(name);
  expect([result, findings.length > 0, findings.every(({ diagnostic }) => diagnostic)]).toEqual(['red', true, true]);
  expect(findings.map(({ file = '' }) => file).filter((file) => /:\d|^\/project/.test(file))).toEqual([]);
});

test.each(named(/-minor/))('%s has no finding', (name) => {
  expect(outcomeOf(name)).toMatchObject({ minor: true, findings: [] });
});

// A broken manifest or configuration is a fault of the code.
test.each(named(/^usage-(?!.*(manifest|config))/))('%s gives no result', (name) => {
  expect(outcomeOf(name).reason).toBe('USAGE');
});

test("mypy's wrapped message is read whole", () => {
  expect(outcomeOf('mypy-red-pretty').report).toContain('(got "str", expected "int")');
});

test.each([
  ['npm run check', 'npx vitest run', 'deny'],
  ['npm run check', 'npx tsc', undefined],
  ['cargo build --release', 'cargo build --release', 'deny'],
  ['cargo build --release', 'cargo build', undefined],
])('with %j in guard.require, %j gets: %s', async (required, line, decision) => {
  const table = { mode: 'enforce', guard: { require: [required] } };
  const { send, sample } = hooksOf(makeWorld({ files: { 'package.json': { scripts }, '~/.rungs/tiers.yaml': table } }));
  expect((await send(sample.shell('call', line))).permissionDecision).toBe(decision);
});
