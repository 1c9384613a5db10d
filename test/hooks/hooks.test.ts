import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hooksOf } from '../support/hooks.ts';
import { makeWorld } from '../support/world.ts';

const inMode = (mode, options) => makeWorld({ files: { '~/.rungs/tiers.yaml': `mode: ${mode}` }, ...options });

test.each(['Agent', 'Task'])(
  'a rewrite of %s changes model and effort, keeps every other field and allows nothing',
  async (tool_name) => {
    const { send, sample } = hooksOf(inMode('enforce'));
    const payload = {
      ...sample.spawn('call', { isolation: 'worktree', future: { field: [1, null] }, prompt: 'é'.repeat(300_000) }),
      tool_name,
    };
    const reply = await send(payload);
    expect(reply.updatedInput).toEqual({ ...payload.tool_input, model: 'sonnet', effort: 'medium' });
    expect(reply.permissionDecision).toBeUndefined();
  },
);

test("Codex's ciphertext is passed on untouched", async () => {
  const world = inMode('enforce');
  const tool_input = { task_name: 'fix_typo', message: 'gAAAAAB[task:not-a-tag]', fork_turns: 'none' };
  const payload = {
    session_id: 's',
    cwd: world.cwd,
    hook_event_name: 'PreToolUse',
    tool_name: 'collaborationspawn_agent',
    tool_input,
    model: 'gpt-6.2-sol',
    transcript_path: null,
  };
  const { stdout } = await world.rungs(['hook', 'codex'], { input: JSON.stringify(payload) });
  expect(JSON.parse(stdout).hookSpecificOutput.updatedInput).toEqual({
    ...tool_input,
    model: 'gpt-6.1-terra',
    reasoning_effort: 'medium',
  });
  expect(await world.receipts()).toMatchObject([{ kind: 'spawn', task: 'main' }]);
});

test('warn mode tells the person what enforce would have done, and nothing else', async () => {
  const { spawn } = hooksOf(inMode('warn'));
  expect(await spawn()).toEqual({
    systemMessage: expect.stringContaining('would have run this spawn on R0 (sonnet/medium), not claude-opus-5-6/high'),
  });
  expect(await spawn({ model: 'fable' })).toEqual({
    systemMessage: expect.stringContaining('would have stopped this spawn for your approval'),
  });
  expect(await spawn({ model: 'sonnet' })).toEqual({});
});

test('an unknown provider is left alone, and that is said once', async () => {
  const { send, sample } = hooksOf(inMode('enforce'));
  const spawn = (call) => send({ ...sample.spawn(call), model: 'glm-5' });
  expect([await spawn('a'), await spawn('b')]).toEqual([{ systemMessage: expect.stringContaining('glm-5') }, {}]);
});

test.each([
  ['enforce', { permissionDecision: 'deny', permissionDecisionReason: expect.stringMatching(/Rungs failed: .+/) }],
  ['warn', { systemMessage: expect.stringMatching(/Rungs failed: .+\n.*goes ahead/) }],
])('when Rungs fails in %s mode it says why, and only a spawn can be blocked', async (mode, expected) => {
  const world = inMode(mode);
  const { send, spawn, sample } = hooksOf(world);
  expect(await send('{"not": "a payload"', 'spawn')).toMatchObject(expected);
  world.write({ '~/.rungs/ledger': 'a file where the folder should be' });
  expect(await spawn()).toMatchObject(expected);
  expect(await send(sample.shell('call', 'pytest'))).toEqual({
    systemMessage: expect.stringContaining('Rungs failed'),
  });
});

test('every payload delivered twice counts once', async () => {
  const world = inMode('enforce');
  const { send, fail } = hooksOf(world);
  await fail({ each: (payload) => send(payload).then(() => send(payload)) });
  expect((await world.receipts()).map(({ kind }) => kind)).toEqual(['spawn', 'link', 'start', 'stop', 'cost', 'check']);
  expect(await world.status()).toMatchObject({ rung: 'R0', failures_at_rung: 1 });
});

test('two worktrees under one session keep their failures apart, in one ledger', async () => {
  const world = inMode('enforce');
  const other = join(world.root, 'other');
  world.git('worktree', 'add', '-qb', 'feature', other);
  const [here, there] = [hooksOf(world), hooksOf(world, { cwd: other })];
  for (const hooks of [here, there, there]) await hooks.fail();
  expect([await world.status(), await world.status('feature')]).toMatchObject([
    { rung: 'R0', failures_at_rung: 1 },
    { rung: 'R1' },
  ]);
});

test('a check takes the task of the claim that it follows, and RUNGS_TASK outranks a tag', async () => {
  const world = inMode('enforce');
  for (const _ of [1, 2]) await hooksOf(world).fail({ prompt: 'Fix it [task:login]' });
  await hooksOf(world, { env: { RUNGS_TASK: 'ci' } }).fail({ prompt: 'Fix test_one [task:login]' });
  const where = async (task) =>
    (({ rung, failures_at_rung }) => `${rung}, ${failures_at_rung}`)(await world.status(task));
  expect(await Promise.all(['login', 'ci', 'main'].map(where))).toEqual(['R1, 0', 'R0, 1', 'R0, 0']);
});

test('outside git and on a detached HEAD the task is the folder', async () => {
  const [plain, detached] = [inMode('enforce', { git: false }), inMode('enforce')];
  detached.git('checkout', '-q', '--detach');
  for (const world of [plain, detached]) {
    for (const _ of [1, 2]) await hooksOf(world).fail();
    expect(await world.status()).toMatchObject({ task: world.cwd, rung: 'R1' });
  }
});

test('a verdict counts from a reviewer, through ReportFindings too, and from another agent only if it blocks', async () => {
  const world = inMode('enforce');
  const { send, sample } = hooksOf(world);
  async function report(agent_type, severity) {
    const agent = { agent_id: `${agent_type}-${severity}`, agent_type };
    const findings = [{ file: 'a.ts', summary: 'Off by one', severity }];
    await send({ ...sample.start(''), ...agent });
    await send({
      ...sample.spawned(agent.agent_id, ''),
      ...agent,
      tool_name: 'ReportFindings',
      tool_input: { findings },
    });
    await send({
      ...sample.stop('', agent_type === 'code-reviewer' ? 'See above.' : '{"verdict": "ACCEPT"}', {}),
      ...agent,
    });
  }
  await report('code-reviewer', 'nit');
  await report('code-reviewer', 'important');
  await report('general-purpose', 'nit');
  await report('general-purpose', 'important');
  const checks = (await world.receipts()).filter(({ kind }) => kind === 'check');
  expect(checks.map(({ result }) => result)).toEqual(['ACCEPT', 'BLOCK', 'BLOCK']);
});

test('the ledger is private and holds no prompt, argument or output', async () => {
  const world = inMode('enforce');
  const { send, sample, spawn } = hooksOf(world);
  await spawn({ prompt: 'UNSEEN in tests/UNSEEN.test.js', description: 'UNSEEN' });
  await send(sample.ran('call', 'TOKEN=UNSEEN pytest UNSEEN.py -k UNSEEN', 1, 'UNSEEN'));
  await world.rungs(['guard', '--', 'sh', '-c', 'echo UNSEEN; exit 1']);
  const folder = join(world.rungsHome, 'ledger');
  const [file] = readdirSync(folder).map((name) => join(folder, name));
  expect(readFileSync(file, 'utf8').trim().split('\n')).toHaveLength(4);
  expect(readFileSync(file, 'utf8')).not.toMatch(/unseen/i);
  expect([folder, file].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
});

test('a hook answers even when its folder has been removed', async () => {
  const world = inMode('enforce');
  const cwd = join(world.cwd, 'gone');
  mkdirSync(cwd);
  const { spawn } = hooksOf(world, { cwd });
  rmSync(cwd, { recursive: true });
  expect((await spawn()).updatedInput.model).toBe('sonnet');
});
