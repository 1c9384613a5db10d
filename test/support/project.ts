// A small Node project with one bug, and the edits that scripted writers make to it.
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { filesUnder } from '../../base/files.ts';
import { makeWorld } from './world.ts';

export const FAILING_TEST = 'adds two numbers';

export const PROJECT = {
  'package.json': { type: 'module', scripts: { test: 'node --test' } },
  'sum.js': 'export const sum = () => 0;\n',
  'test/sum.test.js': `import assert from 'node:assert';
import test from 'node:test';
import { sum } from '../sum.js';
test('${FAILING_TEST}', () => assert.equal(sum(20, 22), 42));
`,
};

export const wrong = (n) => `export const sum = () => ${n};\n`;
export const RIGHT = 'export const sum = (a, b) => a + b;\n';
export const writes = (text, file = 'sum.js') => `printf '%s\\n' '${text.trim()}' > ${file}`;

/** The project, with Rungs really installed for a client in a throwaway home. */
export async function installed(
  client,
  { mode = 'enforce', files = {}, args = client.install ?? [], ...options } = {},
) {
  const world = makeWorld({ files: { ...PROJECT, ...files }, ...options });
  const { code, stderr } = await world.rungs(['install', '--client', client.name, '--mode', mode, '--yes', ...args]);
  expect(code, stderr).toBe(0);
  // What Rungs recorded is the first thing to read when a client's run goes wrong.
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') console.log((await world.rungs(['log', '--csv'])).stdout);
    // Whatever the hooks did, a replay of their receipts must agree with the state that they cached.
    const ledgers = () =>
      filesUnder(join(world.rungsHome, 'ledger'), /jsonl$/)
        .map((file) => statSync(file).size)
        .join();
    const [before, cached] = [ledgers(), await world.status()];
    rmSync(join(world.rungsHome, 'cache'), { recursive: true, force: true });
    const replayed = await world.status();
    // A terminal's last hook may outlive it.
    if (ledgers() === before) expect(replayed).toEqual({ ...cached, damaged_lines: 0 });
  });
  return world;
}

export async function failTimes(world, count, ...task) {
  for (let round = 0; round < count; round++) {
    await world.rungs(['claim-fix', ...task]);
    await world.rungs(['guard', ...task, '--', 'false']);
  }
}
