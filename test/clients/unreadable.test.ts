// A git that refuses the repository, in each real client.
import { expect, test } from 'vitest';
import { REFUSALS } from '../support/git.ts';
import { installed } from '../support/project.ts';
import { claude, claudeHooksOnly } from './rig/claude.ts';
import { codex } from './rig/codex.ts';
import { say, sh, spawn } from './rig/script.ts';

const STREAM = ['--output-format', 'stream-json', '--verbose'];

test.each([
  ['Claude Code', 'dubious ownership', claudeHooksOnly],
  ['Claude Code with the module', 'an unknown ref format', claude],
  ['Codex', 'dubious ownership', codex],
])('%s, with %s: writers that change nothing do not climb, and the person is told', async (_, refusal, client) => {
  const world = await installed(client);
  const cause = REFUSALS[refusal](world);
  const writers = ['w1', 'w2', 'w3'];
  // No transcript can tell whether a script has written anything.
  const idle = [sh('node sum.js'), say('I could not mend it.')];
  const api = await client.run(
    world,
    { main: writers.flatMap((name) => [spawn(name), sh('npm test')]), w1: idle, w2: idle, w3: idle },
    { args: client === codex ? [] : STREAM },
  );

  expect(writers.map(api.ranOn)).toEqual(Array(3).fill(client.rungs.R0));
  expect(await world.status()).toMatchObject({ rung: 'R0', failures_at_rung: 0 });
  expect((await world.rungs(['log'])).stdout).toContain('git could not read the worktree');
  // `codex exec` shows no hook's message.
  const told = api.stdout.split('\n').filter((line) => line.includes('cannot be read'));
  if (client !== codex) expect([told.length, api.stdout]).toEqual([1, expect.stringMatching(cause)]);
});
