// Which shell commands reach Rungs in each real client, and how much of their output.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { watch } from '../../table/upkeep.ts';
import { FAILING_TEST, installed } from '../support/project.ts';
import { claude, claudeHooksOnly } from './rig/claude.ts';
import { codex } from './rig/codex.ts';
import { sh } from './rig/script.ts';

/** Lists the ended commands that any process of Rungs is given. */
function listen(world) {
  const [script, heard] = ['listen.cjs', 'heard'].map((name) => join(world.root, name));
  world.write({
    [heard]: '',
    [script]: `const { parse } = JSON;
if (process.argv.includes('hook')) JSON.parse = (text) => {
  const it = parse(text);
  if (/^PostToolUse/.test(it?.hook_event_name)) require('node:fs').appendFileSync('${heard}', it.tool_input.command + '\\n');
  return it;
};`,
  });
  return { env: { NODE_OPTIONS: `--require ${script}` }, heard: () => readFileSync(heard, 'utf8').trim().split('\n') };
}

const files = {
  'red.sh': 'node --test\n',
  'quiet.sh': 'true\n',
  'other.sh': 'seq 3000\n',
  'red.log': 'not ok 1 - adds\n# fail 1\n',
  // The runner's own report comes after all that the client keeps.
  'long.sh': 'seq 20000\nnode --test\n',
};

describe.each([
  ['Claude Code with the module', claude],
  ['Claude Code', claudeHooksOnly],
  ['Codex', codex],
])('%s', (_, client) => {
  test('hands over, once each, the commands that look like checks or have proved to be, and no other', async () => {
    const world = await installed(client, { files });
    watch(world.rungsHome, ['quiet.sh']);
    const { env, heard } = listen(world);
    const checks = ['sh red.sh', 'sh red.sh | tail -20', 'node -v && sh red.sh', 'sh quiet.sh', 'sh long.sh | cat'];
    const others = ['sh other.sh', 'cat red.log | grep -E "ok|fail"', 'sh missing.sh'];
    await client.run(world, { main: [...others, ...checks].map((line) => sh(line)) }, { env });
    expect(heard()).toEqual(checks);
  });

  test('reads a red run whose report is only in the saved copy of its output, live and in history', async () => {
    // Codex shows the model the last 20 KB and records the last 32. Claude Code saves a copy only when the line succeeds.
    const scripts = { test: 'seq 20000; node test/sum.test.js; seq 5000' };
    const world = await installed(client, { files: { 'package.json': { type: 'module', scripts } } });
    const api = await client.run(world, { main: [sh('npm test 2>&1 | cat')] });
    expect(api.heardBy('main')).not.toContain(FAILING_TEST);
    for (const receipts of [await world.receipts(), await world.receipts('--history')]) {
      const checks = receipts.filter(({ kind }) => kind === 'check');
      expect(checks).toMatchObject([{ result: 'red', findings: [{ id: expect.stringContaining(FAILING_TEST) }] }]);
    }
  });
});
