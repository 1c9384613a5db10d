// A rung's model that cannot be had, in each real client.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { installed } from '../support/project.ts';
import { claude, claudeHooksOnly } from './rig/claude.ts';
import { codex, codexV1 } from './rig/codex.ts';
import { sh, spawn, tool, until } from './rig/script.ts';

const { R0, R1 } = claude.rungs;
const without = (name, status) => ({ refuses: ({ model }) => (model.includes(name) ? status : 0) });
/** The models that answered one script. */
const answered = (api, who) => [
  ...new Set(api.of(who).flatMap(({ model, effort, usage }) => (usage ? `${model}/${effort}` : []))),
];
const STREAM = ['--output-format', 'stream-json', '--verbose'];

/** As if all that is recorded had happened this many minutes earlier. */
function age(world, minutes) {
  const folder = join(world.rungsHome, 'ledger');
  const file = join(folder, readdirSync(folder)[0]);
  const earlier = (_, at) => `"at":"${new Date(Date.parse(at) - minutes * 60_000).toISOString()}"`;
  writeFileSync(file, readFileSync(file, 'utf8').replace(/"at":"([^"]+)"/g, earlier));
}

describe.each([
  ['Claude Code', claudeHooksOnly, 429],
  ['Codex', codex, 429],
  ['Codex with its first agent tools', codexV1, 404],
])('%s', (_, client, status) => {
  test(`after a ${status} on the rung, a retry runs as it asks, and the rung is tried again after ten minutes`, async () => {
    const world = await installed(client);
    const { low, mid } = client.models;
    const api = await client.run(
      world,
      {
        main: [spawn('first'), spawn('retry', { model: mid, effort: 'high' }), spawn('plain')],
        first: [],
        retry: [],
        plain: [],
      },
      without(low, status),
    );
    expect(['first', 'retry', 'plain'].map(api.ranOn)).toEqual([client.rungs.R0, client.rungs.R2, client.parent]);
    expect(api.heardBy('main').match(/is not available.*spawn it again/g)).toHaveLength(1);

    const doctor = async () =>
      JSON.parse((await world.rungs(['doctor', '--json', '--client', client.name], { env: api.env })).stdout).findings;
    expect(await doctor()).toContainEqual(expect.objectContaining({ id: 'model-unavailable', level: 'failure' }));
    expect((await world.rungs(['status'])).stdout).toContain(`${low} is not available`);
    age(world, 11);
    expect((await client.run(world, { main: [spawn('later')], later: [] })).ranOn('later')).toBe(client.rungs.R0);
  });
});

describe.each([
  ['with the module', claude],
  ['without the module', claudeHooksOnly],
])('Claude Code %s', (_, client) => {
  test('under a parent that needs a grant, the nearest free rung stands in, and the person hears once', async () => {
    const world = await installed(client);
    const api = await client.run(
      world,
      { main: [spawn('first'), spawn('second'), spawn('third')], first: [], second: [], third: [] },
      { ...without('sonnet', 429), model: 'fable', args: STREAM },
    );
    expect(['second', 'third'].map(api.ranOn)).toEqual([R1, R1]);
    expect(api.ranOn('first')).not.toContain('fable');
    expect(api.stdout.split('\n').filter((line) => /"type":"system".*sonnet is not available/.test(line))).toHaveLength(
      1,
    );
  });

  test.each([
    ['opus', R1],
    ['haiku', 'claude-haiku-5-5/medium'],
  ])("the person's fallback to %s works when the rung is overloaded", async (fallback, expected) => {
    const world = await installed(client);
    const api = await client.run(
      world,
      { main: [spawn('w')], w: [sh('true')] },
      {
        ...without('sonnet', 529),
        model: 'fable',
        args: ['--fallback-model', fallback],
        env: { CLAUDE_CODE_MAX_RETRIES: '3' },
      },
    );
    expect([answered(api, 'w'), api.of('w').filter(({ usage }) => usage).length]).toEqual([[expected], 2]);
  });

  test('a rung that availableModels leaves out does not become a parent that needs a grant', async () => {
    const world = await installed(client, {
      files: { '.claude/settings.json': { availableModels: ['opus', 'fable'] } },
    });
    const api = await client.run(world, { main: [spawn('w')], w: [] }, { model: 'fable' });
    expect(api.ranOn('w')).toBe(R1);
  });
});

describe('the module', () => {
  const script =
    "export const meta = { name: 'demo', description: 'One agent', phases: [] }\nreturn await agent('[[w]] Go')";
  test.each([
    ['an agent', 429, [spawn('w')]],
    ['a fork', 404, [spawn('w', { type: 'fork' })]],
    ["a Workflow's agent", 529, [tool('Workflow', { script }), until('<task-notification>')]],
  ])('%s whose rung answers %i goes on with its own model', async (_, status, main) => {
    const world = await installed(claude);
    const api = await claude.run(
      world,
      { main: [...main, spawn('next')], w: [sh('true')], next: [] },
      { ...without('sonnet', status), allow: ['Bash', 'Workflow'], env: { CLAUDE_CODE_FORK_SUBAGENT: '1' } },
    );
    expect([api.ranOn('w'), api.ranOn('next')]).toEqual([`${R0} and ${claude.parent}`, claude.parent]);
    expect(api.heardBy('main')).toContain('(w has ended)');
    expect(await world.status()).toMatchObject({ mismatches: 0, live_agents: 0 });
  });

  test('a request that fails on both models blames neither', async () => {
    const world = await installed(claude);
    const api = await claude.run(
      world,
      { main: [spawn('bad'), spawn('next')], bad: [], next: [] },
      { refuses: ({ who }) => (who === 'bad' ? 400 : 0) },
    );
    expect(api.heardBy('main')).toContain('HTTP 400');
    expect(api.ranOn('next')).toBe(R0);
  });

  test('a fallback that needs a grant gives way to the nearest free rung', async () => {
    const world = await installed(claude);
    const api = await claude.run(
      world,
      { main: [spawn('w')], w: [] },
      { ...without('sonnet', 529), args: ['--fallback-model', 'fable'], env: { CLAUDE_CODE_MAX_RETRIES: '3' } },
    );
    expect(answered(api, 'w')).toEqual([R1]);
  });
});

describe('Codex', () => {
  test("on Azure, a spawn stays on its parent's deployment, and is not advised the table's names", async () => {
    const world = await installed(codex);
    const options = { provider: 'azure', refuses: ({ model }) => (model.endsWith('-acme') ? 0 : 404) };
    const script = { main: [spawn('w')], w: [] };
    const api = await codex.run(world, script, { ...options, model: 'gpt-6.2-sol-acme' });
    expect(api.ranOn('w')).toBe('gpt-6.2-sol-acme/high');
    expect(api.heardBy('main')).toContain('Spawn writers with the default model');

    const top = await codex.run(world, script, { ...options, model: 'gpt-6.2-astra-acme' });
    expect(top.ranOn('w')).toBeUndefined();
    expect(top.heardBy('main')).toContain('approve-top');
  });

  test('after it has rejected a name in the table, the next spawn runs', async () => {
    const world = await installed(codex, { files: { '~/.rungs/tiers.yaml': 'rungs: { R0: { codex: gpt-9-terra } }' } });
    const api = await codex.run(world, { main: [spawn('first'), spawn('retry')], first: [], retry: [] });
    expect(api.heardBy('main')).toContain('Unknown model `gpt-9-terra`');
    expect(api.ranOn('retry')).toBe(codex.parent);
  });
});
