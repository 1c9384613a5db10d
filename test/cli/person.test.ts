import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PROJECT } from '../support/project.ts';
import { asPerson } from '../support/terminal.ts';
import { makeWorld } from '../support/world.ts';

test.each(['approve-top', 'trust', 'reset', 'mode warn', 'use R1', 'mode enforce --session ladder'])(
  "`%s` needs a terminal and no client's markers",
  async (command) => {
    const world = makeWorld();
    const args = command.split(' ');
    expect(await world.rungs(args, { input: 'y\n' })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('no terminal'),
    });
    for (const marker of ['CLAUDECODE', 'CODEX_THREAD_ID']) {
      expect(await asPerson(world, args, { env: { [marker]: '1' } })).toMatchObject({
        code: 2,
        screen: expect.stringContaining(marker),
      });
    }
    expect(await world.receipts()).toEqual([]);
  },
);

test('a grant takes a yes, and can be revoked', async () => {
  const world = makeWorld();
  const grants = async () => (await world.status()).grants;
  expect((await asPerson(world, ['approve-top'], { answer: '' })).code).toBe(1);
  expect(await grants()).toEqual([]);
  await asPerson(world, ['approve-top'], { answer: 'yes' });
  expect(await grants()).toMatchObject([{ rung: 'R5' }]);
  await asPerson(world, ['approve-top', '--revoke']);
  expect(await grants()).toEqual([]);
});

test('the session is set by a person, beside the mode', async () => {
  const world = makeWorld();
  const install = ['install', '--client', 'claude', '--session', 'ladder'];
  expect((await world.rungs(install, { env: { CLAUDECODE: '1' } })).code).toBe(2);
  expect((await asPerson(world, ['mode', 'enforce', '--session', ' Ladder'])).screen).toContain(
    'enforce, with session: ladder',
  );
  await asPerson(world, ['mode', '--session', 'watch']);
  expect(await world.status()).toMatchObject({ mode: 'enforce', session: 'watch' });
});

test('a reset is one more receipt, on a rung that writes', async () => {
  const world = makeWorld();
  await world.rungs(['claim-fix']);
  expect((await asPerson(world, ['reset', '--to', 'R4'])).screen).toContain('Use one of R0, R1, R2, R3, R5');
  await asPerson(world, ['reset', '--to', 'r2']);
  expect((await world.status()).rung).toBe('R2');
  expect((await world.receipts()).map(({ kind }) => kind)).toEqual(['claim', 'reset']);
});

test('a failing test can be waived by a part of its name', async () => {
  const world = makeWorld({ files: PROJECT });
  for (const _ of [1, 2]) {
    await world.rungs(['claim-fix']);
    await world.rungs(['guard', '--', 'npm', 'test']);
  }
  expect(await world.rungs(['waive', 'subtracts', '--reason', 'old'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"adds two numbers (test/sum.test.js)"'),
  });
  expect((await world.rungs(['waive', 'Adds two', '--reason', 'old'])).stdout).toContain('came down from R1 to R0');
});

test('the demo climbs, comes down, and leaves nothing behind', async () => {
  const world = makeWorld({ git: false });
  const { code, stdout } = await world.rungs(['demo']);
  expect(code).toBe(0);
  expect(stdout.match(/runs on \S+|ladder +R\d/g).map((line) => line.split(' ').at(-1))).toEqual([
    'sonnet/medium',
    'R0',
    'sonnet/medium',
    'R1',
    'opus/medium',
    'R0',
    // The main agent's three edits, and the sub-agent that it hands over to.
    ...['R0', 'R0', 'R3', 'opus/xhigh', 'R0'],
  ]);
  expect(stdout).toMatch(
    /briefing[\s\S]*a century is a leap year[\s\S]*person +Rungs: The main agent is stuck[\s\S]*needs approval/,
  );
  expect([world.home, world.cwd, world.env.TMPDIR].flatMap((folder) => readdirSync(folder))).toEqual(['.gitconfig']);
});
