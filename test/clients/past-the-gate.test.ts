// Ways in which an agent once reached a model unseen, in the real Claude Code.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { failTimes, installed } from '../support/project.ts';
import { terminal } from '../support/terminal.ts';
import { claude, claudeHooksOnly, KEY } from './rig/claude.ts';
import { PINNED, sh, spawn, tool } from './rig/script.ts';

const { R0 } = claude.rungs;
const profile = (id) => `arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/${id}`;
const message = (to, as) => tool('SendMessage', { to, summary: 'More work', message: `[[${as}]] Go on.` });

describe.each([
  ['with the module', claude],
  ['without the module', claudeHooksOnly],
])('Claude Code %s', (_, client) => {
  test('a Bedrock profile is the family whose variable names it', async () => {
    const world = await installed(client);
    const env = {
      ANTHROPIC_DEFAULT_SONNET_MODEL: profile('a1'),
      ANTHROPIC_DEFAULT_OPUS_MODEL: profile('b2'),
      ANTHROPIC_DEFAULT_FABLE_MODEL: profile('c3'),
    };
    const main = [
      spawn('top', { model: 'fable' }),
      spawn('plain'),
      sh("claude -p '[[nested]]' --model sonnet --effort medium"),
    ];
    const api = await client.run(world, { main, top: [], plain: [], nested: [] }, { bedrock: true, env });

    expect(['main', 'top', 'plain', 'nested'].map((who) => api.of(who)[0]?.model)).toEqual([
      profile('b2'),
      undefined,
      profile('a1'),
      profile('a1'),
    ]);
    expect(api.heardBy('main')).toContain('approve-top');
    expect((await world.status()).mismatches).toBe(0);
  });

  test('a fork that is resumed after --continue does not run on a parent that needs a grant', async () => {
    const world = await installed(client);
    const env = { CLAUDE_CODE_FORK_SUBAGENT: '1' };
    const before = await client.run(world, { main: [spawn('f', { type: 'fork' })], f: [] }, { env });
    const after = await client.run(
      world,
      { main: [message(before.of('f')[0].agent, 'again')], again: [] },
      { env, model: 'fable', args: ['--continue'] },
    );

    expect(after.ranOn('again')).toBe(client === claude ? R0 : undefined);
    if (client !== claude) expect(after.heardBy('main')).toContain('approve-top');
    expect(await world.receipts()).not.toContainEqual(
      expect.objectContaining({ agent: expect.any(String), outcome: 'lost' }),
    );
  });

  const panes = client === claude ? ['in-process', 'tmux'] : ['in-process'];
  test.each(panes)('a teammate (%s) that is now below the rung gets no more work by its name', async (where) => {
    const world = await installed(client);
    const climb = async () => {
      await expect
        .poll(() => world.receipts(), { timeout: 60_000, interval: 500 })
        .toContainEqual(expect.objectContaining({ kind: where === 'tmux' ? 'link' : 'stop' }));
      await expect.poll(() => api.ranOn('w'), { timeout: 60_000 }).toBeTruthy();
      await failTimes(world, 2);
      return message('builder', 'again');
    };
    const hire = tool('Agent', {
      name: 'builder',
      description: 'Do the work',
      prompt: '[[w]] Go.',
      subagent_type: 'general-purpose',
    });
    const api = await claude.mock(world, { main: [hire, climb], w: [], again: [] });
    world.write({
      '~/.claude.json': {
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: [KEY] },
        projects: { [world.cwd]: { hasTrustDialogAccepted: true } },
      },
    });
    const flags = ['--model', 'opus', '--teammate-mode', where, '--permission-mode', 'default'];
    terminal(world, [join(PINNED, 'claude'), ...flags, '[[main]]'], {
      ...api.env,
      CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '1',
    });

    await expect.poll(() => api.heardBy('main'), { timeout: 60_000 }).toMatch(/Rungs \[resume\]|Message sent/);
    expect(api.heardBy('main')).toMatch(/Rungs \[resume\].*Spawn a fresh agent/);
    expect(['w', 'again'].map(api.ranOn)).toEqual([R0, undefined]);
  });
});
