// The main agent does the work itself, and gets nowhere.
import { describe, expect, test } from 'vitest';
import { FAILING_TEST, installed, RIGHT, writes } from '../../support/project.ts';
import { asPerson } from '../../support/terminal.ts';
import { claude } from '../rig/claude.ts';
import { sh, spawn } from '../rig/script.ts';
import { BRIEFED, CODEX, fixer, flails, HOOKS, MODULE, R3, TEST, TOOLS, watched } from './stuck.ts';

const HAND_OVER = /Hand the failure to a fresh sub-agent/g;
const feature = (name) => spawn(name, { description: 'Add a product function', prompt: 'Add product.js.' });

describe.each([MODULE, HOOKS, CODEX])('%s', (_, client) => {
  const day = (world) => ({
    main: [...flails(client, world, 5), fixer('helper', { model: client.models.mid }), TEST, feature('next')],
    helper: [sh(writes(RIGHT))],
    next: [],
  });

  test('after five failures the helper runs above the main agent and is briefed, and a pass leads back to R0', async () => {
    const world = await installed(client);
    const api = await watched(client, world, day(world));

    expect(['main', 'helper', 'next'].map(api.ranOn)).toEqual([client.parent, R3(client), client.rungs.R0]);
    expect(api.heardBy('main').match(HAND_OVER)).toHaveLength(1);
    expect(api.of('helper')[0].text).toMatch(BRIEFED);
    expect(api.heardBy('next')).not.toContain('Rungs briefing');
    expect(api.told).toEqual([
      expect.stringMatching(/The main agent is stuck.*R0 to R3.*has been told to hand.*xhigh/),
      expect.stringContaining('came down from R3 to R0'),
    ]);
    // Every attempt was the main agent's, which runs on R2.
    expect(new Set(api.of('helper')[0].text.match(/(?<=Failure \d of \d, on )R\d/g))).toEqual(new Set(['R2']));
  });

  test('in warn mode the person gets one line, and the API hears nothing', async () => {
    const world = await installed(client, { mode: 'warn' });
    const api = await watched(client, world, { main: flails(client, world, 5) });

    expect(api.told).toEqual([expect.stringMatching(/warn mode.*The main agent is stuck.*would be told/)]);
    expect(api.requests.map(({ text }) => text).join()).not.toContain('Rungs');
  });
});

describe.each([MODULE, CODEX])('%s', (_, client) => {
  test.each([
    ['just below', { effort: 'xhigh' }],
    ['on', { model: client.models.top, effort: 'medium' }],
  ])('stuck %s the top rung, it gets there only when the person approves', async (_, parent) => {
    const world = await installed(client);
    let approval = {};
    const approve = async () => {
      approval = await asPerson(world, ['approve-top', 'main'], { answer: 'y' });
      return fixer('after');
    };
    const main = [...flails(client, world, 5), fixer('before'), approve];
    const api = await watched(client, world, { main, before: [], after: [] }, parent);

    expect(['before', 'after'].map(api.ranOn)).toEqual([R3(client), client.rungs.R5]);
    expect(api.told.filter((line) => line.includes('stuck'))).toEqual([expect.stringMatching(/R5.*approve-top main/)]);
    expect(approval).toMatchObject({ code: 0, screen: expect.stringContaining('R5') });
    expect(api.of('after')[0].text).toMatch(BRIEFED);
  });

  test.each([
    ['names the test', `Since Monday "${FAILING_TEST}" goes wrong in CI. Find out why.`, true],
    ['asks for green tests', 'Get the tests passing, please.', true],
    ['is about something else', 'Make sum.js easier to read.', false],
  ])('a test that was already red, in a file named after nothing edited: the prompt %s', async (_, prompt, climbs) => {
    // Run without child processes, a test keeps its name inside Codex's sandbox.
    const world = await installed(client, {
      files: { 'package.json': { type: 'module', scripts: { test: 'node test/checkout.test.js' } } },
    });
    world.git('mv', 'test/sum.test.js', 'test/checkout.test.js');
    world.commit();
    const main = [TEST, ...flails(client, world, 3), feature('next')];
    const api = await client.run(world, { main, next: [] }, { ...TOOLS, prompt });

    expect(api.ranOn('next')).toBe(climbs ? R3(client) : client.rungs.R0);
    expect(api.heardBy('main').match(HAND_OVER) ?? []).toHaveLength(Number(climbs));
  });
});

describe.each([MODULE, CODEX])('a second session, in %s, joins a stuck job', (_, client) => {
  const NAMING = `The test "${FAILING_TEST}" is red. Find the cause and fix it.`;
  async function stuckWorld() {
    const world = await installed(claude);
    if (client !== claude) await world.rungs(['install', '--client', client.name, '--mode', 'enforce', '--yes']);
    await claude.run(world, { main: flails(claude, world, 3) }, TOOLS);
    return world;
  }

  test('with the spawn that names its failing test, and not before', async () => {
    // Codex hides a spawn's message from hooks, which leaves the task's name.
    const naming = client === claude ? { prompt: NAMING } : { taskName: `fix_${FAILING_TEST.replaceAll(' ', '_')}` };
    const main = [feature('apart'), fixer('joins', naming)];
    const api = await client.run(await stuckWorld(), { main, apart: [], joins: [] });

    expect(['apart', 'joins'].map(api.ranOn)).toEqual([client.rungs.R0, R3(client)]);
    expect(api.heardBy('apart')).not.toContain('Rungs briefing');
    expect(api.of('joins')[0].text).toMatch(BRIEFED);
  });

  test('when the person names the test, and the agent hands that on in other words', async () => {
    // Claude Code writes a prompt to its transcript a moment late, and the mock answers faster than any model.
    const main = [sh('sleep 1'), fixer('joins')];
    const api = await client.run(await stuckWorld(), { main, joins: [] }, { prompt: NAMING });

    expect(api.ranOn('joins')).toBe(R3(client));
    expect(api.of('joins')[0].text).toMatch(BRIEFED);
  });
});
