// Test commands as agents really run them: guarded inside a sandbox, or left running.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installed, writes, wrong } from '../support/project.ts';
import { ROOT } from '../support/world.ts';
import { claude } from './rig/claude.ts';
import { codex } from './rig/codex.ts';
import { sh, spawn, until } from './rig/script.ts';

const checks = async (world) => (await world.receipts()).filter(({ kind }) => kind === 'check');

test.each([claude, codex])("$name: the guard's receipts count once, from inside the sandbox too", async (client) => {
  const world = await installed(client, { homeName: "a user's home" });
  const guard = sh('~/.rungs/bin/rungs guard -- npm test');
  const api = await client.run(world, {
    main: [sh('touch ~/written'), spawn('w1'), guard, spawn('w2'), guard, spawn('w3')],
    w1: [sh(writes(wrong(1)))],
    w2: [sh(writes(wrong(2)))],
    w3: [],
  });

  expect(existsSync(join(world.home, 'written'))).toBe(client === claude);
  expect(api.ranOn('w3')).toBe(client.rungs.R1);
  expect(api.heardBy('w3')).toMatch(/Rungs briefing[\s\S]*sum\.test\.js/);
  expect(api.heardBy('main')).toMatch(/[#ℹ] fail 1/);
  expect(await checks(world)).toMatchObject([
    { source: 'guard', class: 'FAIL' },
    { source: 'guard', class: 'FAIL' },
  ]);
  expect(world.git('status', '--short')).toBe('M sum.js');
});

test('Claude Code: a background run has no result until its end is reported', async () => {
  const world = await installed(claude);
  let early = null;
  const look = async () => {
    early = await checks(world);
    world.write({ '~/go': '' });
    return { kind: 'say', text: 'Waiting.' };
  };
  const slow = { scripts: { test: 'until [ -e ~/go ]; do sleep 0.1; done; node --test' }, type: 'module' };
  world.write({ 'package.json': slow });
  await claude.run(world, {
    main: [spawn('w'), sh('npm test', { run_in_background: true }), look, until('exit code 1')],
    w: [sh(writes(wrong(1)))],
  });

  expect(early).toEqual([]);
  expect(await checks(world)).toMatchObject([
    { result: 'red', class: 'FAIL', findings: [{ id: 'adds two numbers', file: 'test/sum.test.js' }] },
  ]);
});

test('Codex: a run that nobody polls is read from the transcript', async () => {
  const world = await installed(codex);
  await codex.run(world, {
    main: [
      spawn('w'),
      sh('sleep 1; npm test; touch $TMPDIR/over', { yieldMs: 250 }),
      sh('until [ -e $TMPDIR/over ]; do sleep 0.1; done; sleep 0.5'),
    ],
    w: [sh(writes(wrong(1)))],
  });
  expect(await checks(world)).toMatchObject([{ result: 'red', class: 'FAIL' }]);
});

test.each([claude, codex])(
  '$name: the guard shows the output, names the failing test, and refuses an identical rerun',
  async (client) => {
    const world = await installed(client);
    const guard = sh('~/.rungs/bin/rungs guard -- npm test');
    const api = await client.run(world, { main: [guard, guard, spawn('w')], w: [guard] });

    expect(api.heardBy('main')).toMatch(
      /(not ok 1 -|✖) adds two numbers[\s\S]*CODE_FINDINGS; adds two numbers \(test\/sum.test.js\)[\s\S]*NOT_STARTED \/ BUDGET_EXHAUSTED/,
    );
    expect((await checks(world)).map(({ reason }) => reason)).toEqual([
      'CODE_FINDINGS',
      'BUDGET_EXHAUSTED',
      'BUDGET_EXHAUSTED',
    ]);
  },
);

test('Codex: a guard that died with its sandbox is closed by the next, which goes ahead', async () => {
  const world = await installed(codex);
  const guard = `~/.rungs/bin/rungs guard -- sh -c 'test -e $TMPDIR/once || { touch $TMPDIR/once; kill -9 $PPID; }'`;
  await codex.run(world, { main: [sh(guard), sh(guard)] });
  expect((await checks(world)).map(({ reason }) => reason)).toEqual(['PROCESS_GONE', 'NONE']);
});

test.each([claude, codex])(
  '$name: a plain rerun is told the earlier result and runs, and guard.require is held',
  async (client) => {
    const world = await installed(client, {
      files: { '~/.rungs/tiers.yaml': 'guard: { require: [touch expensive*] }' },
    });
    const api = await client.run(world, {
      main: [sh('npm test'), sh('npm test | tail -20'), sh('cd . && touch expensive-1')],
    });

    expect(api.of('main')[1].text).not.toContain('this very code');
    expect(api.heardBy('main')).toMatch(
      /already run these tests on this very code\. The result, \d+ s ago, was red on .*sum\.test\.js/,
    );
    expect(await checks(world)).toHaveLength(2);
    expect(api.heardBy('main')).toMatch(/\[guard-required\].*bin\/rungs guard -- touch expensive-1/);
    expect(world.git('status', '--short')).toBe('');
  },
);

test('Claude Code: the rule that the docs give allows that guarded command and no other', async () => {
  const world = await installed(claude);
  const [, settings] = /```json\n(.*)\n```/.exec(readFileSync(join(ROOT, 'docs/guard.md'), 'utf8'));
  const main = [sh('~/.rungs/bin/rungs guard -- npm test'), sh('~/.rungs/bin/rungs guard -- touch ran')];
  await claude.run(world, { main }, { allow: [], args: ['--settings', settings] });
  expect((await checks(world)).map(({ program }) => program)).toEqual(['npm']);
});
