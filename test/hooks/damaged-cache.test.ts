// Damage that leaves a cache's size, and often its syntax, as they were.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claudeSamples } from '../../clients/claude/samples.ts';
import { claude, claudeHooksOnly } from '../clients/rig/claude.ts';
import { spawn } from '../clients/rig/script.ts';
import { asLines, seed, today } from '../support/ledger.ts';
import { failTimes, installed } from '../support/project.ts';

let serial = 0;

async function warmed() {
  const world = await installed(claudeHooksOnly);
  const sample = claudeSamples(world.cwd, 'session');
  const hook = (moment, payload) =>
    world.run(join(world.rungsHome, 'bin/hook'), ['claude', moment], { input: JSON.stringify(payload) });
  const modelOf = async (prompt = 'Work') => {
    const { stdout, stderr } = await hook('spawn', sample.spawn(`call-${++serial}`, { description: 'Work', prompt }));
    return JSON.parse(stdout || '{}').hookSpecificOutput?.updatedInput?.model ?? stdout + stderr;
  };
  const folder = join(world.rungsHome, 'cache');
  const caches = (pattern) => readdirSync(folder).flatMap((name) => (pattern.test(name) ? join(folder, name) : []));
  /** Overwrites the first match in each cache that has one. */
  function overwrite(pattern, from, to) {
    const paths = caches(pattern).filter((path) => from.test(readFileSync(path, 'latin1')));
    expect(paths).not.toEqual([]);
    for (const path of paths) writeFileSync(path, readFileSync(path, 'latin1').replace(from, to), 'latin1');
  }
  await modelOf();
  return { world, sample, hook, modelOf, caches, overwrite };
}

const zeroed = (bytes, at) => Buffer.from(bytes).fill(0, at, Math.min(bytes.length, at + 4096));

test('4 KB of zeros anywhere in the code cache cost one compilation', async () => {
  const { modelOf, caches } = await warmed();
  const [path] = caches(/^code-.*spawn/);
  const sound = readFileSync(path);
  for (const at of [4096, sound.length >> 2, (sound.length >> 1) - 2048, sound.length - 8192]) {
    writeFileSync(path, zeroed(sound, at));
    expect(await modelOf(), `at ${at}`).toBe('sonnet');
    expect(readFileSync(path).equals(zeroed(sound, at))).toBe(false);
  }
});

test('Claude Code spawns on the rung when every cache has lost 4 KB', async () => {
  const { world, caches } = await warmed();
  const script = { main: [spawn('w')], w: [] };
  await claude.run(world, script);
  for (const path of caches(/./)) writeFileSync(path, zeroed(readFileSync(path), 4096));
  expect((await claude.run(world, script)).ranOn('w')).toBe(claude.rungs.R0);
});

test('a table and a checkpoint that still parse change no decision', async () => {
  const { world, modelOf, overwrite } = await warmed();
  overwrite(/^table-/, /"claude":"sonnet"/, '"claude":"haiku" ');
  expect(await modelOf()).toBe('sonnet');
  await failTimes(world, 2);
  overwrite(/^state-/, /"rung":1/g, '"rung":0');
  expect(await modelOf()).toBe('opus');
});

test("the checkpoint's archive is made anew, in the same hook, when it has rotted without a write", async () => {
  const { world, modelOf, caches, overwrite } = await warmed();
  const s = today();
  const terminal = { task: 'stuck', session: undefined, worktree: world.cwd };
  for (const _ of [1, 2]) {
    s.claim(terminal);
    s.red('A', terminal);
  }
  const others = today();
  for (let n = 0; n < 40; n++)
    others.claim({ task: `t${n}`, id: `t${n}`, at: new Date(Date.now() + 999).toISOString() });
  await world.run('sh', ['-c', `cat >> ${seed(world, s.receipts)}`], { input: asLines(others.receipts) });
  await world.status();

  const [archive] = caches(/\.tasks-/);
  await world.run('touch', ['-r', archive, '../time']);
  overwrite(/\.tasks-/, /"key":"stuck"/, '"key":"stack"');
  await world.run('touch', ['-r', '../time', archive]);
  expect(await modelOf('[task:stuck]')).toBe('opus');
});

test('a folder in the place of each cache gives way, and so does a file in the place of them all', async () => {
  const { world, modelOf, caches } = await warmed();
  const paths = caches(/^(table|state|code-.*spawn)/);
  for (const path of paths) {
    rmSync(path);
    mkdirSync(path);
  }
  expect(await modelOf()).toBe('sonnet');
  expect(readFileSync(caches(/^code-.*spawn/)[0]).length).toBeGreaterThan(0);

  await world.run('sh', ['-c', 'rm -r ~/.rungs/cache && touch ~/.rungs/cache']);
  expect([await modelOf(), caches(/^table/).length]).toEqual(['sonnet', 1]);
});

test.each([
  ['a changed letter', /runs pytest/, 'runs pztest'],
  ['zeros over a line', /runs pytest.*\n/, (line) => '\0'.repeat(line.length)],
  ['a lost end', /runs pytest.*/s, ''],
])('a filter with %s misses no check, and is mended when the turn ends', async (_, from, to) => {
  const { world, sample, hook, caches, overwrite } = await warmed();
  const [path] = caches(/^filter/);
  const lines = () => [...new Set(readFileSync(path, 'utf8').split('\n'))].sort();
  const sound = lines();
  overwrite(/^filter/, from, to);
  await hook('ran', sample.ran('call', 'pytest -q', 1, 'FAILED test_a.py::test_one - assert 0\n1 failed in 0.01s'));
  expect((await world.receipts()).filter(({ kind }) => kind === 'check')).toHaveLength(1);
  await hook('session', sample.session('Stop'));
  expect(lines()).toEqual(expect.arrayContaining(sound));
});
