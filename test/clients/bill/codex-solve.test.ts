// A writer that `rungs solve` launches is held to the limits, in either client, with hooks or without.

import { expect, test } from 'vitest';
import { RIGHT } from '../../support/project.ts';
import { asPerson } from '../../support/terminal.ts';
import { ACCEPT, crew, edits } from '../rig/crew.ts';
import { trustHooks } from '../rig/plugin.ts';
import { sh } from '../rig/script.ts';
import { HEEDS, LOOP, limits, steps } from './codex.ts';

/** With no hooks, Rungs can only watch Codex from outside. */
const SLOW = LOOP.map(({ command }) => sh(`${command}; sleep 1`));

test.for([
  ['codex', 'no hooks', 'max_agent_usd', SLOW],
  ['codex', 'hooks', 'max_task_usd', HEEDS],
  ['claude', 'no hooks', 'max_task_usd', LOOP],
  ['claude', 'hooks', 'max_agent_usd', LOOP],
  ['claude', 'hooks', 'max_session_usd', LOOP],
])('in %s with %s, %s stops it, nothing is judged, and a grant lets it go on', async ([client, hooks, limit, loop]) => {
  const made = await crew({
    writers: [loop, edits(RIGHT)],
    reviews: [ACCEPT],
    hooks: hooks === 'hooks',
    files: limits(`${limit}: 0.05`),
  });
  const { world, solve, requests, roles } = made;
  if (client === 'codex' && hooks === 'hooks') await trustHooks(world);
  const args = ['Make sum add its arguments', '--client', client];
  const { report, stderr } = await solve(...args);
  expect(report.outcome, stderr).toBe('person');
  expect(report.why).toMatch(new RegExp(`stopped at a limit.*${limit}.*approve-top`));
  expect([roles(), report.rounds[0].criteria]).toEqual(['write', []]);
  expect((await world.receipts()).filter(({ claim }) => claim)).toEqual([]);
  // At most one request follows the one that passed the limit, and every command before that has left its work.
  const { length } = requests();
  const within = Math.floor(0.05 / (report.cost_usd / length));
  expect(length - within).toBeOneOf([1, 2]);
  expect(steps(world.cwd)).toBeGreaterThanOrEqual(within);
  const { task } = (await world.receipts()).find(({ kind }) => kind === 'halt');
  expect((await asPerson(world, ['approve-top', task], { answer: 'y' })).screen).toContain(limit);
  world.write(limits(`${limit}: 50`));
  const again = await solve(...args);
  expect(again.code, again.report?.why).toBe(0);
});
