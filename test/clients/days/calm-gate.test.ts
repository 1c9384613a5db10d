// Nobody is stuck: each spawn runs, and on nothing dearer than it would have without Rungs.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { installed, RIGHT, writes, wrong } from '../../support/project.ts';
import { asPerson, terminal } from '../../support/terminal.ts';
import { makeWorld } from '../../support/world.ts';
import { claude, KEY } from '../rig/claude.ts';
import { PINNED, say, sh, spawn, together } from '../rig/script.ts';
import {
  asksFor,
  BOTH_GATES,
  builds,
  definition,
  each,
  expectCalm,
  FEATURES,
  HEALTHY,
  healthy,
  meeting,
  plugin,
  receiptsOf,
  results,
  TEST,
  times,
} from './calm.ts';

const { R0, R1, R2 } = claude.rungs;
const HAIKU = expect.stringContaining('haiku');

/** A request's model and effort, each as its place from the cheapest up. */
const price = ({ model, effort }) => [
  ['haiku', 'sonnet', 'opus', 'fable'].findIndex((family) => model.includes(family)),
  ['low', 'medium', 'high', 'xhigh', 'max'].indexOf(effort),
];

describe.each(BOTH_GATES)('Claude Code %s', (_, client) => {
  test('a risky word, or a critical tag, holds for its own spawn only', async () => {
    const world = await healthy(client);
    const asks = {
      colour: { description: 'Fix login button colour', prompt: 'The login button is grey. Make it blue.' },
      ledger: { ...asksFor('ledger'), tag: 'class:critical' },
      totals: { ...asksFor('totals'), model: 'haiku' },
    };
    const all = [...FEATURES, 'ledger', 'footer'];
    const api = await client.run(world, {
      main: all.flatMap((name) => [spawn(name, asks[name] ?? asksFor(name)), TEST]),
      ...each(all, (name) => builds(name)),
    });

    expectCalm(client, api, ['paging', 'sorting', 'greeting', 'footer']);
    expect([R0, R1]).toContain(api.ranOn('colour'));
    expect(['totals', 'ledger'].map(api.ranOn)).toEqual([HAIKU, R1]);
    expect(await results(world)).toEqual(times(7, 'green'));
  });

  test('explorers, architects and reviewers pinned to sonnet cost no more than without Rungs', async () => {
    const pinned = { model: 'sonnet', tools: 'Glob, Grep, Read' };
    const files = plugin('feature-dev', [
      ['code-explorer', 'Traces how an existing feature works, from entry point to storage', pinned],
      ['code-architect', 'Designs a feature to fit the codebase, and lists the files to create or modify', pinned],
      ['code-reviewer', 'Reviews a change for bugs, security holes and broken conventions', pinned],
    ]);
    const phase = (type, prompts) =>
      together(
        ...Object.entries(prompts).map(([name, prompt]) => ({
          name,
          type: `feature-dev:${type}`,
          description: prompt,
          prompt,
        })),
      );
    const agents = ['e1', 'e2', 'a1', 'a2', 'r1', 'r2', 'r3'];
    const script = {
      main: [
        phase('code-explorer', { e1: 'Find features like paging', e2: 'Map the authentication layer' }),
        phase('code-architect', { a1: 'Smallest change that adds paging', a2: 'Cleanest architecture for paging' }),
        builds('paging')[0],
        TEST,
        phase('code-reviewer', {
          r1: 'Simplicity and duplication',
          r2: 'Bugs and security',
          r3: 'Project conventions',
        }),
      ],
      ...each(agents, () => [say('Nothing here worries me.')]),
    };
    const options = { args: ['--plugin-dir', '../feature-dev'] };
    const world = await healthy(client, files);
    const api = await client.run(world, script, options);
    const bare = await client.run(makeWorld({ files: { ...HEALTHY, ...files } }), script, options);

    expect(agents.map(bare.ranOn)).toEqual(times(7, expect.stringContaining('sonnet')));
    for (const who of ['main', ...agents]) {
      expect(api.of(who), who).toHaveLength(bare.of(who).length);
      const [model, effort] = price(bare.of(who)[0]);
      for (const [ownModel, ownEffort] of api.of(who).map(price)) {
        expect(ownModel, who).toBeLessThanOrEqual(model);
        expect(ownEffort, who).toBeLessThanOrEqual(effort);
      }
    }
    const roles = (await receiptsOf(world, 'spawn')).map(({ role }) => role);
    expect(roles).toEqual([...times(2, 'read'), ...times(2, 'plan'), ...times(3, 'review')]);
    expect(await results(world)).toEqual(['green', ...times(3, undefined)]);
  });

  test('an agent pinned to haiku through --agents or --plugin-dir stays there', async () => {
    const world = await healthy(client, plugin('kit', [['scribe', 'Makes small edits', { model: 'haiku' }]]));
    const given = { typist: { description: 'Makes small edits', prompt: 'Edit.', model: 'haiku' } };
    const api = await client.run(
      world,
      {
        main: [
          spawn('paging', { ...asksFor('paging'), type: 'typist' }),
          spawn('sorting', { ...asksFor('sorting'), type: 'kit:scribe' }),
          spawn('totals', asksFor('totals')),
        ],
        ...each(FEATURES, (name) => builds(name)),
      },
      { args: ['--agents', JSON.stringify(given), '--plugin-dir', '../kit'] },
    );
    expect(['paging', 'sorting', 'totals'].map(api.ranOn)).toEqual([HAIKU, HAIKU, R0]);
  });

  test('fourteen haiku scorers all run at once', async () => {
    const world = await healthy(client);
    const scorers = Array.from({ length: 14 }, (_, at) => `s${at}`);
    const meet = meeting(scorers.length);
    const score = (name, at) => ({
      name,
      model: 'haiku',
      description: `Score issue ${at + 1}`,
      prompt: `A reviewer flagged line ${at + 1} of sum.js. How sure are you that it is a real bug? Give 0 to 100.`,
    });
    const api = await client.run(
      world,
      { main: [together(...scorers.map(score))], ...each(scorers, () => [meet, say('25')]) },
      { background: true },
    );

    expect(scorers.map(api.ranOn)).toEqual(times(14, HAIKU));
    expect(meet.missed).toBe(false);
    expect(await receiptsOf(world, 'spawn')).toHaveLength(14);
  });

  test.each([false, true])('the model that Rungs last advised runs, with background %s', async (background) => {
    const world = await installed(client);
    const advised = {};
    const obeys = (name) => (request) => {
      const [, model, effort] = [...request.text.matchAll(/Spawn writers with model "(\w+)" and effort "(\w+)"/g)].at(
        -1,
      );
      advised[name] = expect.stringMatching(`${model}.*/${effort}$`);
      return spawn(name, { model, effort, description: 'Fix sum', prompt: 'Fix the failing test of sum.js.' });
    };
    // Each writer runs the tests itself, so the job moves at its stop, which the parent does not hear.
    const attempts = { w1: wrong(1), w2: wrong(2), w3: wrong(3), w4: RIGHT, w5: `${RIGHT}// Adds.` };
    const writers = Object.keys(attempts);
    const api = await client.run(
      world,
      { main: writers.map(obeys), ...each(writers, (name) => [sh(writes(attempts[name])), TEST]) },
      { background },
    );

    expect(each(writers, api.ranOn)).toEqual(advised);
    expect(['w1', 'w4'].map(api.ranOn)).toEqual([R0, R1]);
    expect(await results(world)).toEqual(['red', 'red', 'red', 'green', 'green']);
  });

  test.each([[{ model: 'opus' }], [{ model: 'opus', effort: 'high' }]])(
    'once the person has approved %j, a spawn needs no tag to get it',
    async (asked) => {
      const world = await healthy(client);
      const writers = each(FEATURES, (name) => builds(name));
      const asks = (name, tag) => spawn(name, { ...asksFor(name), ...asked, tag });
      const before = await client.run(world, {
        main: [asks('paging'), asks('colour', 'rung-above:they want opus')],
        ...writers,
      });
      expect(['paging', 'colour'].map(before.ranOn)).toEqual([R0, undefined]);

      expect((await asPerson(world, ['approve-top', 'main'], { answer: 'y' })).code).toBe(0);
      const api = await client.run(world, {
        main: [asks('colour'), TEST, asks('sorting'), spawn('totals', asksFor('totals'))],
        ...writers,
      });
      expect(['colour', 'sorting', 'totals'].map(api.ranOn)).toEqual([...times(2, asked.effort ? R2 : R1), R0]);
      expect(await results(world)).toEqual(['green']);
    },
  );

  test('the person is told once that a pinned type was lowered, and `keep` exempts a type', async () => {
    const pinned = (name) => definition(name, 'Implements features', { model: 'opus' });
    const world = await healthy(client, {
      '.claude/agents/builder.md': pinned('builder'),
      '.claude/agents/Artisan.md': pinned('Artisan'),
    });
    world.write({
      '~/.rungs/tiers.yaml': 'mode: enforce\nkeep: [Artisan]\n',
      '~/.claude.json': {
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: [KEY] },
        projects: { [world.cwd]: { hasTrustDialogAccepted: true } },
      },
    });
    const types = { paging: 'builder', sorting: 'builder', totals: 'Artisan' };
    const names = Object.keys(types);
    const api = await client.mock(world, {
      main: [
        ...names.map((name) => spawn(name, { ...asksFor(name), type: types[name], run_in_background: undefined })),
        say('That is all three.'),
      ],
      ...each(names, () => []),
    });
    const flags = ['--model', 'opus', '--effort', 'high', '--permission-mode', 'default'];
    const tty = terminal(world, [join(PINNED, 'claude'), ...flags, '[[main]]'], api.env);
    await tty.shows(/That is all three/);

    expect(names.map(api.ranOn)).toEqual([R0, R0, client.parent]);
    const screen = tty.screen().replace(/\s+/g, ' ');
    expect(screen.match(/Rungs runs your \w+ agent/g), screen).toEqual(['Rungs runs your builder agent']);
    expect(screen).toMatch(/on sonnet.*not on opus.*keep: \[artisan, builder\]/);
  });
});
