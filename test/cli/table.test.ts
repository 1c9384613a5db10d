import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { asPerson } from '../support/terminal.ts';
import { makeWorld } from '../support/world.ts';

const setting = async (world, name, options) =>
  new RegExp(`^${name} +(.*)`, 'm').exec((await world.rungs(['tiers'], options)).stdout)?.[1].split(/ {2,}/);

test('layers apply in order, and each setting shows where it came from', async () => {
  const world = makeWorld({
    files: {
      '~/.rungs/tiers.yaml': 'stalled_rounds: 5\nidle_hours: 5\ngrant_hours: 5',
      '.rungs/tiers.yaml': 'idle_hours: 6\ngrant_hours: 6',
      'ci.yaml': 'grant_hours: 7',
    },
  });
  expect((await asPerson(world, ['trust'], { answer: 'y' })).screen).toMatch(/idle_hours: 6[\s\S]*Accepted/);
  const options = { env: { RUNGS_TIERS: 'ci.yaml' } };
  expect(
    await Promise.all(
      ['mode', 'stalled_rounds', 'idle_hours', 'grant_hours'].map((name) => setting(world, name, options)),
    ),
  ).toEqual([
    ['warn', 'shipped'],
    ['5', join(world.rungsHome, 'tiers.yaml')],
    ['6', join(world.cwd, '.rungs/tiers.yaml')],
    ['7', join(world.cwd, 'ci.yaml')],
  ]);
});

test("a project's table counts only as a person accepted it", async () => {
  const world = makeWorld({ files: { '.rungs/tiers.yaml': 'mode: enforce' } });
  const mode = () => world.rungs(['mode']);
  expect(await mode()).toMatchObject({ stdout: 'warn\n', stderr: expect.stringContaining('it is not in force') });
  await asPerson(world, ['trust'], { answer: 'n' });
  expect((await mode()).stdout).toBe('warn\n');
  await asPerson(world, ['trust'], { answer: 'y' });
  expect(await mode()).toMatchObject({ stdout: 'enforce\n', stderr: '' });

  for (const loosen of [
    () => world.write({ '.rungs/tiers.yaml': 'mode: warn' }),
    () => rmSync(join(world.cwd, '.rungs'), { recursive: true }),
  ]) {
    loosen();
    expect(await mode()).toMatchObject({
      stdout: 'enforce\n',
      stderr: expect.stringContaining('the accepted one holds'),
    });
  }
  world.write({ '.rungs/tiers.yaml': 'mood: warn' });
  expect(await asPerson(world, ['trust'])).toMatchObject({
    code: 2,
    screen: expect.stringContaining('nearest valid key is "mode"'),
  });
});

test('a bad table is an error, and the last good one holds even with the cache gone', async () => {
  const world = makeWorld();
  await world.rungs(['mode', 'enforce']);
  world.write({ '~/.rungs/tiers.yaml': 'mode: [' });
  rmSync(join(world.rungsHome, 'cache'), { recursive: true });

  expect(await world.rungs(['tiers'])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/tiers.yaml:1: .*last good version holds/),
  });
  expect((await world.status()).mode).toBe('enforce');
});

test('`mode` keeps the rest of the file', async () => {
  const world = makeWorld({ files: { '~/.rungs/tiers.yaml': '# mine\r\nMode: warn # for now\r\nidle_hours: 3\r\n' } });
  await world.rungs(['mode', 'Enforce']);
  expect(readFileSync(join(world.rungsHome, 'tiers.yaml'), 'utf8')).toBe(
    '# mine\r\nMode: enforce # for now\r\nidle_hours: 3\r\n',
  );
});

test.each([
  [['us.anthropic.claude-opus-5-6-v1:0', 'xhigh'], 0, 'is R3 (writes)'],
  [['gpt-6.3-astra', 'high'], 0, 'is R6 (reviews only, needs a grant)'],
  [['haiku'], 0, 'is cheaper than R0'],
  [['llama'], 1, 'does not know llama'],
])('tiers %j', async (args, code, text) => {
  expect(await makeWorld().rungs(['tiers', ...args])).toMatchObject({ code, stdout: expect.stringContaining(text) });
});
