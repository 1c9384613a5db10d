// The spawn gate's rows, and the person at the top, in each real client.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hooksOf } from '../support/hooks.ts';
import { failTimes, installed, writes, wrong } from '../support/project.ts';
import { asPerson, terminal } from '../support/terminal.ts';
import { claude, claudeHooksOnly, KEY } from './rig/claude.ts';
import { codex, codexV1 } from './rig/codex.ts';
import { PINNED, resume, sh, spawn } from './rig/script.ts';

const idle = (...names) => Object.fromEntries(names.map((name) => [name, []]));

describe.each([
  ['Claude Code', claudeHooksOnly],
  ['Claude Code with the module', claude],
  ['Codex', codex],
  ['Codex with its first agent tools', codexV1],
])('%s', (_, client) => {
  const { R0, R1, R5 } = client.rungs;
  const { cheap, low, mid, top } = client.models;

  test('at R0: above is downgraded, cheaper is left alone, and a review-only rung or a reason without a grant is denied', async () => {
    const world = await installed(client);
    const api = await client.run(world, {
      main: [
        spawn('above', { model: mid, effort: 'high' }),
        spawn('cheap', { model: cheap, effort: 'low' }),
        spawn('max', { model: mid, effort: 'max' }),
        spawn('asked', { model: mid, tag: 'rung-above:wanted' }),
      ],
      ...idle('above', 'cheap', 'max', 'asked'),
    });

    expect(['above', 'cheap', 'max', 'asked'].map(api.ranOn)).toEqual([
      R0,
      expect.stringContaining(cheap),
      undefined,
      undefined,
    ]);
    expect(api.heardBy('main')).toMatch(
      /\[above-rung\].*above.REASON[\s\S]*\[review-only\][\s\S]*needs approval for R/,
    );
  });

  test('at R1: below is denied without a reason, and a tag picks another task', async () => {
    const world = await installed(client);
    await failTimes(world, 2);
    const api = await client.run(world, {
      main: [
        spawn('below', { model: low }),
        spawn('reason', { model: low, tag: 'rung-below:typo' }),
        spawn('plain'),
        spawn('other', { tag: 'task:docs' }),
      ],
      ...idle('below', 'reason', 'plain', 'other'),
    });

    expect(['below', 'reason', 'plain', 'other'].map(api.ranOn)).toEqual([
      undefined,
      expect.stringContaining(low),
      R1,
      R0,
    ]);
    expect(api.heardBy('plain')).toContain('Rungs briefing for task main');
    expect(api.heardBy('other')).not.toContain('Rungs briefing');
    expect(await world.receipts()).toContainEqual(
      expect.objectContaining({ rule: 'below-with-reason', reason: 'typo' }),
    );
  });

  test('a follow-up is a new attempt, and is denied once its agent is below the rung', async () => {
    const world = await installed(client);
    const api = await client.run(world, {
      main: [spawn('w1'), sh('npm test'), resume('w1', 'again'), sh('npm test'), resume('w1', 'third')],
      w1: [sh(writes(wrong(1)))],
      again: [sh(writes(wrong(2)))],
      third: [],
    });

    expect(['w1', 'again', 'third'].map(api.ranOn)).toEqual([R0, R0, undefined]);
    expect(api.heardBy('main')).toMatch(/\[resume\].*Spawn a fresh agent/);
  });

  test.each([
    ['asked for', 0, { model: top }],
    ['earned', 8, {}],
  ])('the top rung, %s, is refused headless and runs after approve-top in a terminal', async (_, failures, asked) => {
    const world = await installed(client);
    await failTimes(world, failures);
    const launcher = join(world.rungsHome, 'bin/rungs');
    const script = { main: [spawn('w', asked), sh(`${launcher} status`)], w: [] };

    const refused = await client.run(world, script);
    expect(refused.ranOn('w')).toBeUndefined();
    expect(refused.heardBy('main')).toContain(`${launcher} approve-top main`);
    expect(refused.heardBy('main')).toContain('Waiting for your approval');

    const { screen, code } = await asPerson(world, ['approve-top', 'main'], { answer: 'y' });
    expect(screen).toMatch(/Task main needs approval for R5.*spent/s);
    expect(code).toBe(0);
    expect((await client.run(world, script)).ranOn('w')).toBe(R5);
  });

  test('a model that the agent definition names is kept if it is cheaper', async () => {
    const world = await installed(client);
    world.write({
      '~/.claude/agents/any-name.md':
        '\uFEFF---\r\nname: thrifty\r\ndescription: Cheap\r\nmodel: "haiku"\r\n---\r\nWork.\r\n',
      '~/.codex/agents/thrifty.toml':
        'name = "thrifty"\ndescription = "Cheap"\ndeveloper_instructions = "Work."\nmodel = "gpt-6-luna"\n',
    });
    const api = await client.run(world, { main: [spawn('w', { type: 'thrifty' })], w: [] });
    expect(api.ranOn('w')).toContain(cheap);
  });
});

describe('Claude Code alone', () => {
  test('a reader is capped, and a fork passes only where it may', async () => {
    const world = await installed(claudeHooksOnly);
    const script = {
      main: [spawn('reader', { type: 'Explore' }), spawn('fork', { type: 'fork' })],
      ...idle('reader', 'fork'),
    };
    const options = { env: { CLAUDE_CODE_FORK_SUBAGENT: '1' } };
    const ran = async () => ['reader', 'fork'].map((await claude.run(world, script, options)).ranOn);

    expect(await ran()).toEqual([claude.rungs.R0, claude.parent]);
    await failTimes(world, 2);
    expect(await ran()).toEqual([claude.rungs.R0, undefined]);
    await failTimes(world, 2);
    expect(await ran()).toEqual([claude.rungs.R0, claude.rungs.R2]);
  });

  test('an override that beats the hook is shown as a mismatch', async () => {
    const world = await installed(claudeHooksOnly);
    const env = { CLAUDE_CODE_SUBAGENT_MODEL: 'opus', CLAUDE_CODE_SUBAGENT_MODEL_FORCE: '1' };
    const api = await claude.run(world, { main: [spawn('w')], w: [] }, { env });

    expect(api.ranOn('w')).toContain('opus');
    expect((await world.rungs(['log'])).stdout).toMatch(
      /ran on claude-opus-5-6.*, not on sonnet\/medium as was decided/,
    );
  });

  test("the user's permission rules apply as if Rungs were absent", async () => {
    const world = await installed(claude);
    const api = await claude.run(
      world,
      { main: [sh('npm test || touch pushed'), spawn('w')], w: [] },
      {
        allow: ['Bash(npm test)'],
        args: ['--settings', JSON.stringify({ permissions: { deny: ['Bash(touch *)', 'Agent(general-purpose)'] } })],
      },
    );
    expect(world.git('status', '--short')).toBe('');
    expect(api.ranOn('w')).toBeUndefined();
  });

  test("a throwaway worktree's failures belong to the task that spawned it", async () => {
    const world = await installed(claude);
    const isolated = (name) => spawn(name, { isolation: 'worktree' });
    const attempt = (n) => [sh(writes(wrong(n))), sh('npm test')];
    const api = await claude.run(world, {
      main: [isolated('w1'), isolated('w2'), spawn('w3')],
      w1: attempt(1),
      w2: attempt(2),
      w3: [],
    });
    const { R0, R1 } = claude.rungs;
    expect(['w1', 'w2', 'w3'].map(api.ranOn)).toEqual([R0, `${R0} and ${R1}`, R1]);
  });

  test.each([
    ['auto', 'Enter', 'without', claudeHooksOnly],
    ['default', 'Enter', 'without', claudeHooksOnly],
    ['default', 'Escape', 'without', claudeHooksOnly],
    ['auto', 'Enter', 'with', claude],
    ['auto', 'Escape', 'with', claude],
  ])(
    "in %s mode the client's own dialog is raised, and %s decides the grant, %s the module",
    async (mode, key, _, client) => {
      const world = await installed(client);
      await failTimes(world, 8);
      const api = await claude.mock(world, {
        main: [spawn('w', { run_in_background: undefined }), spawn('next', { run_in_background: undefined })],
        ...idle('w', 'next'),
      });
      const known = {
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: [KEY] },
        projects: { [world.cwd]: { hasTrustDialogAccepted: true } },
      };
      world.write({ '~/.claude.json': known });
      const tty = terminal(
        world,
        [join(PINNED, 'claude'), '--model', 'opus', '--permission-mode', mode, '[[main]]'],
        api.env,
      );

      await tty.shows(/Task main needs approval for R5 \(fable\/medium\)[\s\S]*spent[\s\S]*Yes/);
      expect(api.ranOn('w')).toBeUndefined();
      await expect
        .poll(
          () => {
            if (/Do you want/.test(tty.screen())) tty.press(key);
            return key === 'Enter' ? api.ranOn('w') : /Interrupted/.test(tty.screen());
          },
          { timeout: 60_000, interval: 1000 },
        )
        .toBeTruthy();

      if (key === 'Enter') await expect.poll(() => api.ranOn('next'), { timeout: 60_000 }).toBe(claude.rungs.R5);
      expect(api.ranOn('w')).toBe(key === 'Enter' ? claude.rungs.R5 : undefined);
      expect((await world.status()).grants).toHaveLength(key === 'Enter' ? 1 : 0);

      // The slot that a refused dialog took is free for the next spawn that needs it.
      if (key === 'Enter') return;
      world.write({ '~/.rungs/tiers.yaml': 'mode: enforce\nlimits: { max_live_agents: 1 }' });
      const { spawn: another } = hooksOf(world);
      await expect
        .poll(async () => (await another({ prompt: '[task:other]' })).updatedInput?.model, { timeout: 20_000 })
        .toBe('sonnet');
    },
  );
});

test('Codex skips the hooks until a person trusts them: the installer does not', async () => {
  const world = await installed(codex);
  const api = await codex.run(world, { main: [spawn('w')], w: [] }, { trusted: false });
  expect(api.ranOn('w')).toBe(codex.parent);
});
