// Both real clients behind their mocks, for the commands that launch them. Each launch takes the next act of its role.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect } from 'vitest';
import { PROJECT, writes } from '../../support/project.ts';
import { makeWorld, RUNGS } from '../../support/world.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { say, sh, tool } from './script.ts';

export const edits = (text, file) => [sh(writes(text, file)), say('Fixed it.')];
export const ACCEPT = { verdict: 'ACCEPT', findings: [], gap: '' };
export const blocks = (id) => ({
  verdict: 'BLOCK',
  findings: [{ id, file: 'sum.js', summary: `about ${id}` }],
  gap: '',
});
export const incomplete = (gap) => ({ verdict: 'INCOMPLETE', findings: [], gap });

/** A step that never ends, and a promise of its being reached. */
export function hang() {
  const made = {};
  made.reached = new Promise((reach) => Object.assign(made, { step: () => new Promise(reach) }));
  return made;
}

/** Runs Rungs until a writer reaches its `hang`, and then signals it with all that it started. */
export async function interrupt({ world, env }, args, { reached }, signal, { alone = false } = {}) {
  const options = { cwd: world.cwd, env: { ...world.env, ...env }, detached: true, stdio: 'ignore' };
  const child = spawn(process.execPath, [RUNGS, ...args], options);
  const exit = once(child, 'exit');
  await Promise.race([reached, exit]);
  process.kill(alone ? child.pid : -child.pid, signal);
  await exit;
}

/** A review is a verdict, or a list of steps. */
export async function crew({ writers = [], reviews = [], files = {}, hooks = false, ...options } = {}) {
  const world = makeWorld({ files: { ...PROJECT, ...files }, ...options });
  const launches = [];
  const scriptFor = (client) => ({
    '*': (request) => {
      const role = request.text.includes('Review a change to the project') ? 'review' : 'write';
      launches.push({ role, on: `${request.model}/${request.effort}`, ...request });
      const act = (role === 'review' ? reviews : writers).shift() ?? [];
      if (Array.isArray(act)) return act;
      return [client === claude ? tool('StructuredOutput', act) : say(JSON.stringify(act))];
    },
  });
  const [one, two] = [await claude.mock(world, scriptFor(claude)), await codex.mock(world, scriptFor(codex))];
  const env = { ...one.env, ...two.env };
  if (hooks) expect((await world.rungs(['install', '--mode', 'enforce', '--yes'], { env })).code).toBe(0);

  const rungs = (args, more = {}) => world.rungs(args, { ...more, env: { ...env, ...more.env } });
  return {
    world,
    env,
    launches,
    rungs,
    /** Every request that either API answered. */
    requests: () => [...one.requests, ...two.requests].filter(({ usage }) => usage),
    /** All that the models were sent. */
    sent: () => [...one.requests, ...two.requests].map(({ text }) => text).join('\n'),
    roles: () => launches.map(({ role }) => role).join(' '),
    ranOn: () => launches.map(({ on }) => on),
    async solve(...args) {
      const { code, stdout, stderr } = await rungs(['solve', '--json', ...args]);
      return { code, stderr, report: stdout ? JSON.parse(stdout) : undefined };
    },
  };
}
