import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { askText } from '../../guard/escalate.ts';
import { openContext } from '../../ledger/context.ts';
import { branchAt } from '../../solve/change/branch.ts';
import { gitAt } from '../../solve/change/git.ts';
import { hooksOf } from '../support/hooks.ts';
import { RIGHT } from '../support/project.ts';
import { makeWorld } from '../support/world.ts';
import { ACCEPT, crew, edits } from './rig/crew.ts';

const UNCLEAR = 'Make sum add its arguments';
const replying = (line) => ({
  '~/.rungs/tiers.yaml': {
    mode: 'enforce',
    escalate: { timeout_seconds: 2 },
    escalate_cmd: ['sh', '-c', `(cat; env) >> ~/asked; ${line}`],
  },
});
const prints = (value) => `printf %s '${JSON.stringify(value)}'`;
const askedOf = (world) =>
  existsSync(join(world.home, 'asked')) ? readFileSync(join(world.home, 'asked'), 'utf8') : '';

test.each([
  ['an off-menu choice', prints({ choice: { id: 'R5' } }), 'not on the menu'],
  ['an extra field', prints({ choice: { id: 'critical' }, why: 'money' }), 'no other field'],
  ['an extra field in the choice', prints({ choice: { id: 'critical', rung: 'R5' } }), 'no other field'],
  ['both a choice and an abstention', prints({ choice: { id: 'critical' }, abstain: 'unsure' }), 'no other field'],
  ['text in place of a choice', prints({ text: 'critical' }), 'no other field'],
  ['non-JSON', 'echo critical', 'did not print JSON'],
  ['over 64 KiB', `${prints({ choice: { id: 'critical' } })}; yes ''`, 'more than 64 KiB'],
  ['too much time', `${prints({ choice: { id: 'critical' } })}; sleep 60`, 'took more than 2 s'],
  ['a failure', `${prints({ choice: { id: 'critical' } })}; exit 1`, 'failed'],
])('%s is a hard error, and nothing is taken from it', async (_, line, cause) => {
  const { world, solve, launches } = await crew({ files: replying(line) });
  expect(await solve(UNCLEAR)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  expect([launches, await world.receipts()]).toEqual([[], []]);
});

test('it is asked once, with no secret, and only when the classifier abstains', async () => {
  const { world, rungs, ranOn } = await crew({
    writers: [edits(RIGHT), [], edits(`${RIGHT.trim()} // 1`), edits(`${RIGHT.trim()} // 2`)],
    reviews: [ACCEPT, ACCEPT],
    files: replying(prints({ choice: { id: 'simple' } })),
  });
  for (const sure of [['Fix a typo in the README'], ['Why is it slow?'], [UNCLEAR, '--class', 'simple']])
    expect((await rungs(['solve', ...sure])).code).toBe(0);
  expect(askedOf(world)).toBe('');

  const goal = `${UNCLEAR} with hunter2-in-env and ghp_${'a'.repeat(36)} at https://me:swordfish@example.invalid`;
  expect((await rungs(['solve', goal], { env: { DEPLOY_TOKEN: 'hunter2-in-env' } })).stderr).toContain(
    'simple task (chosen by escalate_cmd)',
  );
  expect(ranOn()).toHaveLength(6);
  const [request, ...more] = askedOf(world)
    .match(/^\{.*/gm)
    .map((line) => JSON.parse(line));
  expect([Object.keys(request), request.menu.length, more]).toEqual([
    ['v', 'kind', 'goal', 'menu', 'history', 'why'],
    7,
    [],
  ]);
  expect(askedOf(world)).not.toMatch(/hunter2|ghp_|swordfish|made-up-key/);
});

test('at the spawn gate its choice is a guess: it lets one writer stay higher, and raises none', async () => {
  const world = makeWorld({ files: replying(prints({ choice: { id: 'critical' } })) });
  const { spawn } = hooksOf(world);
  await spawn({ description: UNCLEAR, model: 'opus' });
  await spawn({ description: UNCLEAR, model: 'haiku' });
  await spawn({ description: 'Fix a typo in the README', model: 'opus' });

  const spawns = (await world.receipts()).filter(({ kind }) => kind === 'spawn');
  expect(spawns.map(({ rung, rule }) => `${rung} ${rule}`)).toEqual(['R1 on-rung', 'R0 cheaper', 'R0 above-rung']);
  expect(askedOf(world).match(/^\{/gm)).toHaveLength(2);
});

test.each([
  [{ text: 'A title' }, 'A title'],
  [{ abstain: 'no idea' }, undefined],
  [{ text: 'x'.repeat(257) }, 'refused'],
  [{ text: 'two\nlines' }, 'refused'],
  [{ text: 'A title', more: 1 }, 'refused'],
])('asked for text, %j gives %s', async (reply, expected) => {
  const { cwd, env } = makeWorld({ files: replying(prints(reply)) });
  expect(await askText(await openContext(cwd, env), '!!!', 'title').catch(() => 'refused')).toBe(expected);
});

test('any goal gives a valid branch name that is not taken', () => {
  const world = makeWorld();
  const goals = ['!!!', '!!!', '修复', '-x..y.lock', 'a'.repeat(999), 'Déjà vu'];
  expect(goals.map((goal) => branchAt(gitAt(world.cwd, world.env), goal, 'HEAD'))).toEqual(
    ['change', 'change-2', 'change-3', 'x-y-lock', 'a'.repeat(48), 'deja-vu'].map((slug) => `rungs/${slug}`),
  );
});
