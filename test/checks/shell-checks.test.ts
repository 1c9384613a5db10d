import { describe, expect, it } from 'vitest';
import { checksIn } from '../../checks/shell/checks.ts';
import { commandsIn } from '../../checks/shell/commands.ts';
import { covers } from '../../ladder/covers.ts';
import { tableWith } from './shell-table.ts';

const table = tableWith({ mine: { commands: ['./run-checks', 'bash ci/test.sh'] } });

const PACKAGES: Record<string, Record<string, string>> = {
  '/repo/packages/a': { test: 'jest' },
  '/repo': {
    test: 'vitest run',
    'test:built': 'tsc && npm test --',
    'test:both': 'vitest run && pytest',
    'test:lax': 'vitest run || true',
    'test:watch': 'vitest --watch',
    'test:self': 'npm run test:self',
    'test:hooked': 'vitest run',
    'pretest:hooked': 'tsc',
    'test:guarded': 'rungs guard -- vitest run',
    'test:unknown': 'eslint . && ava',
    types: 'rimraf out && tsc -b',
    lint: 'npm run js',
    js: 'eslint .',
    check: 'npm run lint && npm run types && npm test',
    build: 'tsc && node tools/ship.js',
    dev: 'vite',
  },
};

function scripts(from: string) {
  const [folder, found] = Object.entries(PACKAGES).find(([at]) => `${from}/`.startsWith(`${at}/`)) ?? [];
  return folder && found ? { folder, scripts: found } : undefined;
}

const all = (line: string) => checksIn(commandsIn(line, table), { table, cwd: '/repo', top: '/repo', scripts });
const found = (line: string) => all(line).filter(({ check }) => !check.kind);

function checkOf(line: string) {
  const [first, ...others] = found(line);
  if (!first || others.length > 0) throw new Error(`not one check: ${line}`);
  return first.check;
}

it.each([
  'npm test',
  'npm t',
  'npm --silent run test',
  'npx vitest run',
  'npm test -- --reporter=dot 2>&1 | tail -20',
  'pnpm test --reporter dot',
  'pnpm vitest run .',
  'yarn test',
  'bun run test',
  'cd src && npm test',
  'CI=1 timeout 60 ./node_modules/.bin/vitest --watch=false --bail 1',
  'npm run test:built',
])('%j is the whole vitest suite', (line) => {
  expect(checkOf(line)).toEqual({ runner: 'vitest', folder: '.', selection: [], filters: [] });
});

it.each<[string, string, string, string[], string[]]>([
  ['npm test -- ./b /repo/a/ -t "it\'s x"', 'vitest', '.', ['a', 'b'], ["-t=it's x"]],
  ['vitest --testNamePattern=x --root web a', 'vitest', 'web', ['a'], ['-t=x']],
  ['npm test -- $FILE', 'vitest', '.', [], ['$FILE']],
  ['npm --prefix packages/a test', 'jest', 'packages/a', [], []],
  ['npm test -w packages/a', 'jest', 'packages/a', [], []],
  ['pnpm -C packages/a test -o', 'jest', 'packages/a', [], ['-o']],
  ['pnpm --filter web test', 'script:test', '.', [], ['--filter=web']],
  ['yarn workspace web test', 'script:test', '.', [], ['workspace=web']],
  ['npm run test:both -- --reporter dot a', 'script:test:both', '.', ['a'], []],
  ['npm run test:self', 'script:test:self', '.', [], []],
  ['node --import tsx --test --test-reporter spec test/*.ts', 'node', '.', ['test/*.ts'], []],
  ['node --experimental-vm-modules node_modules/jest/bin/jest.js -w 2', 'jest', '.', [], []],
  ['python -m pytest -xvk slow -n4 --tb short ./a.py::B::c', 'pytest', '.', ['a.py::B::c'], ['-k=slow']],
  ['uv run --directory api pytest --last-failed', 'pytest', 'api', [], ['--lf']],
  ['python3 -m unittest -v tests.test_a', 'unittest', '.', ['tests/test_a'], []],
  ['go test -race -cover -count 1 ./...', 'go', '.', [], []],
  ['go test ./a/... ./b --run X', 'go', '.', ['a', 'b/*.go'], ['-run=X']],
  ['cargo +nightly test -p core parse -- --nocapture', 'cargo', '.', [], ['-p=core', 'parse']],
  ['make -j4 -C lib clean test ONLY=a', 'make:test', 'lib', [], ['ONLY=a']],
  ['./mvnw -q clean test -Dtest=A', 'maven:test', '.', [], ['-Dtest=A']],
  ['./gradlew :app:test --tests A', 'gradle::app:test', '.', [], ['--tests=A']],
  ['bundle exec rspec spec/a_spec.rb:4', 'rspec', '.', ['spec/a_spec.rb:4'], []],
  ['bun test a', 'bun', '.', ['a'], []],
  ['sh run-checks --fast', 'mine', '.', [], ['--fast']],
  ['bash ./ci/test.sh', 'mine', '.', [], []],
])('reads %j', (line, runner, folder, selection, filters) => {
  const { names, ...check } = checkOf(line);
  expect(check).toEqual({ runner, folder, selection, filters });
});

it.each([
  ['npm test', false, undefined],
  ['pytest tests/ -q', false, undefined],
  ['go test ./... -short', false, undefined],
  ['vitest run "src/**/*.test.ts" -c other.config.ts', false, undefined],
  ['npm test -- test/sum.test.js', true, undefined],
  ['pytest tests/billing', true, undefined],
  ['go test ./internal/store', true, undefined],
  ['cargo test -p store', true, undefined],
  ['pnpm --filter api test', true, undefined],
  ['go test ./... -run "TestOne|TestTwo"', true, ['TestOne', 'TestTwo']],
  ['pytest -k "tax or rounding"', true, ['tax', 'rounding']],
  ['cargo test rounds_up', true, ['rounds_up']],
  ['cargo test rounds_up --lib', true, undefined],
  ['npm test -- $FILE', false, undefined],
])('%j selects particular tests: %s, by the names %j', (line, aimed, names) => {
  expect(found(line).map((it) => [it.aimed, it.check.names])).toEqual([[aimed, names]]);
});

it.each([
  'echo npm test',
  'npm install vitest',
  'npm run build',
  'npm run test:missing',
  'npm run test:watch',
  'npm test -- --help',
  'vitest list',
  'jest --watchAll',
  'pytest --co -q',
  'cargo test --no-run',
  'cargo test -- --list',
  'go test -list .',
  'make -n test',
  'node app.js --test',
  'cd $A && pytest',
  'cd ../other && pytest',
])('%j is no check', (line) => expect(found(line)).toEqual([]));

describe.each<[boolean, boolean, string[]]>([
  [
    true,
    true,
    ['npm test', 'cd src && npm test > log 2>&1', 'a; npm test', '(npm test)', 'sh -c "npm test"', 'yes | npm test'],
  ],
  [true, false, ['build && npm test', 'npm test && git push', 'timeout 9 npm test', 'set -e; build; npm test']],
  [true, false, ['npm run test:built', 'npm run test:hooked', 'a || exit 1; npm test', 'a || b && npm test']],
  [
    false,
    false,
    ['npm test | tail', 'npm test || true', 'npm test; echo', '! npm test', 'npm test &', 'a || npm test'],
  ],
  [false, false, ['echo $(npm test)', 'if npm test; then a; fi', 'for a in b; do npm test; done', 'ls | xargs pytest']],
  [false, false, ['npm run test:lax', 'a || exit 0; npm test', 'sh -c "npm test" | cat', 'npm test\n"']],
])('trust in zero is %s, in other statuses %s', (zero, nonzero, lines) => {
  it.each(lines)('%j', (line) => expect(found(line).map(({ trust }) => trust)).toEqual([{ zero, nonzero }]));
});

it('says how a check is run', () => {
  expect(found('rungs guard -- npm test; pytest & npm run test:guarded')).toMatchObject([
    { program: 'npm', guarded: true, background: false },
    { program: 'pytest', guarded: false, background: true },
    { program: 'npm', guarded: true, background: false },
  ]);
});

it.each([
  ['pytest', 'pytest a.py -k x', true],
  ['pytest tests', 'pytest tests/a.py tests/b.py', true],
  ['pytest a.py', 'pytest a.py::test', true],
  ['pytest a.py::test', 'pytest "a.py::test[1]"', true],
  ['pytest -k x', 'pytest a.py -k x', true],
  ['node --test "t/**/*.js"', 'node --test t/a.js t/b/c.js', true],
  ['go test ./a/...', 'go test ./a/b', true],
  ['pytest a.py', 'pytest', false],
  ['pytest test', 'pytest tests', false],
  ['pytest a.py', 'pytest a.py b.py', false],
  ['pytest -k x', 'pytest', false],
  ['pytest $A', 'pytest $B', false],
  ['node --test t/*.js', 'node --test t/b/c.js', false],
  ['node --test t/*', 'node --test t/**', false],
  ['go test', 'go test ./...', false],
  ['go test ./a', 'go test ./a/b', false],
  ['make test', 'make check', false],
  ['cd a; pytest', 'pytest', false],
  ['jest', 'vitest', false],
])('green %j covers %j: %s', (passed, failed, expected) => {
  expect(covers(checkOf(passed), checkOf(failed))).toBe(expected);
});

it.each([
  ['npx tsc --noEmit', 'tsc types'],
  ['tsc --watch', ''],
  ['pnpm --filter web exec tsc --noEmit', 'tsc types'],
  ['mise x go@1.24 -- go vet ./...', 'go-vet lint'],
  ['rtk cargo +nightly clippy -- -D warnings', 'clippy lint'],
  ['rtk test pytest', 'pytest tests'],
  ['uv run mypy . && ruff check && ruff format', 'mypy types, ruff lint'],
  ['npm run types', 'tsc types'],
  ['npm run lint', 'eslint lint'],
  ['yarn js', 'eslint lint'],
  ['npm run check', 'eslint lint, tsc types, vitest tests'],
  ['npm run test:unknown', 'script:test:unknown tests'],
  ['npm run build', 'script:build build guessed'],
  ['npm run dev', ''],
  ['just test unit', 'just:test tests guessed'],
  ['mise run lint:go', 'mise:lint:go lint guessed'],
  ['npx turbo run typecheck', 'turbo:typecheck types guessed'],
  ['just deploy', ''],
])('%j is: %s', (line, expected) => {
  const names = all(line).map(
    ({ check, guessed }) => `${check.runner} ${check.kind ?? 'tests'}${guessed ? ' guessed' : ''}`,
  );
  expect(names.join(', ')).toBe(expected);
});

it('a run in one workspace does not cover a run in another', () => {
  const [web, api] = ['web', 'api'].map((name) => checkOf(`pnpm --filter ${name} exec jest`));
  expect([covers(web, web), covers(web, api)]).toEqual([true, false]);
});

it("a person's own entry outranks a guess from a task's name", () => {
  const own = tableWith({ mine: { commands: ['just test'] } });
  const [run] = checksIn(commandsIn('just test', own), { table: own, cwd: '/repo', top: '/repo', scripts });
  expect([run?.check.runner, run?.guessed]).toEqual(['mine', false]);
});
