// Claude Code with its main agent on the ladder, headless or in a terminal.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { installed, RIGHT, writes, wrong } from '../../support/project.ts';
import { terminal } from '../../support/terminal.ts';
import { TEST } from '../days/stuck.ts';
import { claude, KEY } from '../rig/claude.ts';
import { PINNED, sh } from '../rig/script.ts';

export const { R0, R1, R2, R5 } = claude.rungs;
export const OWN = claude.parent;
export const LARGE = () => ({ cache_read_input_tokens: 150_000 });

export const onLadder = (options = {}) => installed(claude, { args: ['--session', 'ladder'], ...options });

/** Each attempt is one request, and each run of the tests another. */
export const tries = (...numbers) => numbers.flatMap((n) => [sh(writes(wrong(n))), TEST]);
export const FIXES = [sh(writes(RIGHT)), TEST];

/** What each of an agent's requests ran on. Compactions and suggestions are the client's own. */
export const ran = (api, who = 'main') =>
  api
    .of(who)
    .filter(({ text }) => !/SUGGESTION MODE|Tool calls will be rejected/.test(text))
    .map(({ model, effort }) => `${model}/${effort}`);

export const times = (count, it) => Array(count).fill(it);

export const moves = async (world) =>
  (await world.receipts('--kind', 'move')).map(({ cause, rung, cache }) => [cause, rung, cache.tokens]);

export async function atPrompt(
  world,
  script,
  { args = ['--model', 'opus', '--effort', 'high'], env, ...options } = {},
) {
  const api = await claude.mock(world, script, options);
  const projects = { [world.cwd]: { hasTrustDialogAccepted: true } };
  world.write({
    '~/.claude.json': { hasCompletedOnboarding: true, customApiKeyResponses: { approved: [KEY] }, projects },
  });
  const argv = [join(PINNED, 'claude'), '--allowedTools', 'Bash', '--permission-mode', 'default', ...args];
  const tty = terminal(world, argv, { ...api.env, CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: '0', ...env });
  await tty.shows(/❯/);
  /** Types a line, and waits for the screen to show its outcome. */
  async function type(text, outcome) {
    tty.press('-l', text);
    await expect.poll(() => tty.screen(), { timeout: 30_000 }).toContain(text);
    // Keys that come together are taken for a paste.
    await sleep(200);
    tty.press('Enter');
    await tty.shows(outcome);
    await expect.poll(() => tty.screen(), { timeout: 30_000 }).not.toMatch(/esc to interrupt/);
  }
  return { ...api, ...tty, type, last: () => ran(api).at(-1) };
}
