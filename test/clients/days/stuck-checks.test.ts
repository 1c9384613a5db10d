// Days on which the failing check is no plain test command.
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { installed, PROJECT, RIGHT, writes } from '../../support/project.ts';
import { captured } from '../../support/reports.ts';
import { ROOT } from '../../support/world.ts';
import { claude } from '../rig/claude.ts';
import { say, sh, spawn } from '../rig/script.ts';
import { results } from './calm.ts';
import { attempt, CODEX, fixer, HOOKS, MODULE } from './stuck.ts';

const WRITERS = { w1: attempt(1), w2: attempt(2), w3: [] };
const TSC = join(ROOT, 'node_modules/.bin/tsc');
const BIOME = join(ROOT, 'node_modules/.bin/biome');
const TSCONFIG = { 'tsconfig.json': { compilerOptions: { noEmit: true, types: [] }, files: ['price.ts'] } };
const withScripts = (scripts) => ({ 'package.json': { type: 'module', scripts: { test: 'node --test', ...scripts } } });

/** `programs` are shell scripts on the agents' PATH. Each stands for a tool that these tests do not install. */
async function day(client, { files, programs = {} }, script) {
  const world = await installed(client, { files });
  for (const [name, text] of Object.entries(programs)) {
    const path = name.includes('/') ? join(world.cwd, name) : join(world.root, 'bin', name);
    world.write({ [path]: `#!/bin/sh\n${text}\n` });
    chmodSync(path, 0o755);
  }
  world.env.PATH = `${join(world.root, 'bin')}:${world.env.PATH}`;
  // A login shell sets the PATH afresh.
  world.write({ '~/.bash_profile': `export PATH='${world.env.PATH}'\n` });
  return { world, api: await client.run(world, script) };
}

const twice = (line) => ({ main: [fixer('w1'), sh(line), fixer('w2'), sh(line), fixer('w3')], ...WRITERS });

function expectClimb({ rungs }, api, briefed) {
  expect(['w1', 'w2', 'w3'].map(api.ranOn)).toEqual([rungs.R0, rungs.R0, rungs.R1]);
  expect(api.of('w3')[0].text).toMatch(briefed);
}

describe.each([MODULE, CODEX])('%s', (_, client) => {
  test.each([
    ['a type error', `${TSC} | tail -20`, 'price.ts', 'export const price: number = "1";', /price\.ts.*TS2322/],
    ['a lint error', `${BIOME} lint`, 'price.ts', 'debugger;', /noDebugger/],
    ['a build error', 'gcc -c -o /dev/null price.c', 'price.c', 'int price = cost;', /cost.*undeclared/],
  ])('%s survives the writers', async (_, line, file, code, briefed) => {
    // Each writer moves it down a line.
    const writer = (n) => [sh(`printf '${'\\n'.repeat(n)}%s\\n' '${code}' > ${file}`), say('It is mended.')];
    const { world, api } = await day(client, { files: TSCONFIG }, { ...twice(line), w1: writer(1), w2: writer(2) });
    expectClimb(client, api, briefed);
    expect((await world.status()).open_findings).toHaveLength(1);
  });
});

const prefixed = (prefix) => `node --test 2>&1 | sed 's/^/${prefix}/'; exit 1`;
const SCRIPT = { programs: { 'scripts/all.sh': 'node --test' } };

test.each(
  [
    [...MODULE, 'just unit', { programs: { just: 'node --test' } }],
    [...MODULE, 'turbo run test', { programs: { turbo: prefixed('shop:test: ') } }],
    [...MODULE, 'nx run-many -t test', { programs: { nx: 'node --test' } }],
    [...MODULE, 'docker compose run --rm app npm test', { programs: { docker: prefixed('app-1  | ') } }],
    [...MODULE, 'rake', { programs: { rake: 'node --test' } }],
    [...MODULE, 'make all', { files: { Makefile: 'all:\n\tnode --test\n' } }],
    [...MODULE, 'npm run check', { files: withScripts({ check: 'npm run unit', unit: 'node --test' }) }],
    ...[MODULE, HOOKS, CODEX].map((it) => [...it, 'scripts/all.sh', SCRIPT]),
  ].map(([name, client, line, setting]) => ({ name, client, line, setting })),
)('$name: tests run through $line', async ({ client, line, setting }) => {
  const { api } = await day(client, setting, twice(line));
  expectClimb(client, api, /Rungs briefing[\s\S]*(adds two numbers|sum\.test\.js)/);
});

test.each([MODULE, HOOKS, CODEX])(
  "%s: a script's type error closes when the script passes in silence",
  async (_, client) => {
    const priced = (value) => [sh(writes(`export const price: number = ${value};`, 'price.ts')), say('Done.')];
    const main = [fixer('w1'), sh('scripts/all.sh'), fixer('w2'), sh('scripts/all.sh')];
    const { world } = await day(
      client,
      { files: TSCONFIG, programs: { 'scripts/all.sh': TSC } },
      { main, w1: priced('"1"'), w2: priced(1) },
    );
    expect([await results(world), (await world.status()).open_findings]).toEqual([['red', 'green'], []]);
  },
);

test('another hook puts rtk in front of the command', async () => {
  const rewrite = `const { tool_input } = JSON.parse(require('fs').readFileSync(0));
const updatedInput = { ...tool_input, command: tool_input.command.replace(/^npm/, 'rtk npm') };
console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: 'PreToolUse', updatedInput } }));`;
  const hooks = { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: 'node rewrite.cjs' }] }] };
  const files = { 'rewrite.cjs': rewrite, '.claude/settings.json': { hooks } };
  const { api } = await day(claude, { files, programs: { rtk: 'echo through rtk; exec "$@"' } }, twice('npm test'));
  expect(api.heardBy('main')).toContain('through rtk');
  expectClimb(claude, api, /adds two numbers/);
});

const replay = (name, status) => `cat <<'END'\n${captured(name)}\nEND\nexit ${status}`;

test('`tsc && pytest`, with pytest red', async () => {
  const setting = { files: { ...TSCONFIG, 'price.ts': '' }, programs: { pytest: replay('pytest-red', 1) } };
  const { world, api } = await day(claude, setting, twice(`${TSC} && pytest`));
  expectClimb(claude, api, /test_rounds/);
  expect(await results(world)).toEqual(['green', 'red', 'green', 'red']);
});

test("a line's failing build does not count against its tests, and a green lint closes no test", async () => {
  const files = { ...TSCONFIG, 'price.ts': 'export const price: number = "1";' };
  const main = [fixer('w1'), sh('npm test'), sh(`${TSC} && npm test`), sh(`${BIOME} lint test/sum.test.js sum.js`)];
  const { world } = await day(claude, { files }, { main, w1: attempt(1) });
  expect(await results(world)).toEqual(['red', 'red', undefined, 'green']);
  expect(JSON.stringify((await world.status()).open_findings)).toContain('adds two numbers');
});

test('`go test | tail -5` is red, and then the same test is red by name', async () => {
  const output = `--- FAIL: TestSum (0.00s)\n${'    sum_test.go:9: wrong\n'.repeat(6)}FAIL\nFAIL\tshop\t0.002s\nFAIL`;
  const main = [fixer('w1'), sh('go test ./... | tail -5'), fixer('w2'), sh('go test ./... -run TestSum'), fixer('w3')];
  const { world, api } = await day(
    claude,
    { programs: { go: `cat <<'END'\n${output}\nEND\nexit 1` } },
    { main, ...WRITERS },
  );
  expectClimb(claude, api, /TestSum/);
  expect((await world.status()).open_findings).toHaveLength(1);
});

test('two usage errors of cargo, each after a claim, count for nothing', async () => {
  const cargo = `echo "error: unexpected argument '$3' found" >&2; echo >&2; echo 'Usage: cargo test [OPTIONS] [TESTNAME]' >&2; exit 1`;
  const { world, api } = await day(claude, { programs: { cargo } }, twice('cargo test sums totals'));
  expect([api.ranOn('w3'), (await world.receipts('--kind', 'check')).map(({ reason }) => reason)]).toEqual([
    claude.rungs.R0,
    ['USAGE', 'USAGE'],
  ]);
});

test.each([MODULE, HOOKS, CODEX])('%s: showing a red log counts for nothing', async (_, client) => {
  const files = { ...PROJECT, 'sum.js': RIGHT, 'ci.log': captured('pytest-red') };
  const shows = [
    'cat ci.log',
    'tail -30 ci.log',
    'grep -h FAILED ci.log',
    'git show HEAD:ci.log',
    'gh run view 7 --log-failed',
    'scripts/wait.sh; cat ci.log',
  ];
  const main = [spawn('w1'), ...shows.map((line) => sh(line))];
  const setting = { files, programs: { gh: 'cat ci.log', 'scripts/wait.sh': ':' } };
  const { world, api } = await day(client, setting, { main, w1: attempt(1) });
  expect(api.heardBy('main')).toContain('test_rounds');
  expect(await world.receipts('--kind', 'check')).toEqual([]);
});
