import { existsSync, readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { refreshFilter, refreshSigns } from '../../table/filter.ts';
import { shippedTable } from '../support/table.ts';
import { read, scriptWorld, shippedCommands } from './support.ts';

const payload = (command, output = '') =>
  JSON.stringify({
    cwd: '/work/rungs/npm test',
    tool_input: { command, description: 'run npm test' },
    tool_response: { stdout: `${output} "command":"npm test", vitest` },
  });

const UNRELATED = [
  'ls test/',
  'cat a.test.js',
  'cat vitest.config.ts',
  'git commit -m "fix test"',
  'npm install',
  'npm run build',
  'test -d node_modules || npm install',
  'node script.js',
  'cargo check',
  'go mod tidy',
  'ls ~/rungs/docs .rungs',
  'echo "a","b" * $(ls)',
  '',
];

const RELATED = [
  'npm test',
  'npm --prefix "a b" run --silent test:unit',
  'cd a&&npm t|tail',
  'cd a\nnpm\ttest\n',
  'echo "a","b"; pytest',
  'echo a,\\"; "pytest"',
  "bash -c 'go test ./...'",
  'x=$(npx vitest@4 run)',
  './node_modules/.bin/jest',
  'node_modules\\.bin\\jest.cmd',
  'npm.cmd test',
  'python3 -m pytest -q',
  'python ./manage.py test',
  'node --import tsx --test',
  'node node_modules/vitest/vitest.mjs',
  './gradlew :app:test',
  'echo é日本 && make -j4 check',
  'rungs approve-top',
  "'/home/a b/.rungs/bin/rungs' guard -- ./x",
  'node dist/rungs.cjs reset',
];

describe.each(['/bin/sh', '/bin/bash'].filter(existsSync))('in %s', (shell) => {
  function filtered(commands = shippedCommands) {
    const world = scriptWorld(shell);
    refreshFilter(world.rungsHome, commands);
    refreshSigns(world.rungsHome, shippedTable());
    const starts = async (command) => (await world.given('shell', payload(command))) !== undefined;
    return { ...world, starts };
  }

  test.each(UNRELATED)('%j starts no Node', async (command) => {
    expect(await filtered().starts(command)).toBe(false);
  });

  test.each(RELATED)('%j reaches Node', async (command) => {
    expect(await filtered().given('ran', payload(command))).toBe(payload(command));
  });

  test('no shipped pattern is missed', async () => {
    const { starts } = filtered();
    for (const pattern of shippedCommands) expect(await starts(pattern.replace('*', 'x')), pattern).toBe(true);
  });

  test('a large payload is filtered, and passed on byte for byte', async () => {
    const { given } = filtered();
    const [output, heredoc] = [500_000, 5000].map((count) => 'é日 %s\\\n'.repeat(count));
    expect(await given('ran', payload('ls', output))).toBeUndefined();
    expect(await given('shell', payload(`cat <<E\n${heredoc}E`))).toBeUndefined();
    for (const input of [payload('npm test', output), payload(`${heredoc}npm test`), payload(`${output}jest`)]) {
      expect((await given('ran', input)) === input).toBe(true);
    }
  });

  test('a payload laid out another way goes to Node', async () => {
    const { given } = filtered();
    for (const input of ['{"tool_input": {"command": "ls"}}', '{"tool_input":{"command":"jest"}}', 'not JSON', '']) {
      expect(await given('shell', input)).toBe(input);
    }
  });

  test('with no filter file, or a damaged one, Node always runs', async () => {
    const world = scriptWorld(shell);
    expect(await world.given('shell', payload('ls'))).toBeDefined();
    world.write({ '~/.rungs/cache/filter.sh': 'runs a && ret' });
    expect(await world.given('shell', payload('a'))).toBeDefined();
    world.write({ '~/.rungs/cache/filter.sh': '' });
    expect(await world.given('shell', payload('ls'))).toBeDefined();
  });

  test("projects' tables add up, and nothing is added twice", async () => {
    const { starts, rungsHome } = filtered(['./run-checks']);
    expect(await starts('just prüfe')).toBe(false);
    refreshFilter(rungsHome, ['just prüfe']);
    const before = read(rungsHome, 'cache/filter.sh');
    refreshFilter(rungsHome, ['./run-checks']);
    expect(read(rungsHome, 'cache/filter.sh')).toBe(before);
    expect([await starts('just prüfe'), await starts('bin/run-checks -v')]).toEqual([true, true]);
  });

  test('a pattern cannot run code', async () => {
    const { starts, cwd } = filtered([
      'a $(touch x)',
      'b `touch y`',
      "c';touch z;'",
      'd\ntouch w',
      'e >v',
      'f [a',
      'g #',
    ]);
    expect(await starts('ls')).toBe(false);
    expect([await starts('f [a'), await starts("a '$(touch' 'x)'")]).toEqual([true, true]);
    expect(readdirSync(cwd)).toEqual([]);
  });

  test('a prompt reaches Node only if it is a task notification', async () => {
    const { given } = filtered();
    const notice = JSON.stringify({ prompt: '<task-notification>done</task-notification>' });
    expect(await given('prompt', JSON.stringify({ prompt: 'npm test' }))).toBeUndefined();
    expect(await given('prompt', notice)).toBe(notice);
  });
});
