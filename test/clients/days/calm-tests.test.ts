// Nobody is stuck, although tests are red.
import { describe, expect, test } from 'vitest';
import { FAILING_TEST, installed, writes, wrong } from '../../support/project.ts';
import { claude } from '../rig/claude.ts';
import { codex } from '../rig/codex.ts';
import { sh, spawn } from '../rig/script.ts';
import {
  asksFor,
  builds,
  each,
  expectCalm,
  FEATURES,
  healthy,
  put,
  receiptsOf,
  results,
  TEST,
  testFile,
  times,
} from './calm.ts';

const features = (...then) => FEATURES.flatMap((name) => [spawn(name, asksFor(name)), ...then]);
const WRITERS = each(FEATURES, (name) => builds(name));

test.each([
  ['its file', 'node --test test/queue.test.js'],
  ['its name', 'node --test --test-name-pattern="drains in time"'],
])('a test fails now and then, and passes when rerun alone by %s', async (_, alone) => {
  // It counts its runs outside the tree, and fails on the second, fourth and sixth.
  const world = await healthy(claude, {
    'test/queue.test.js': testFile(`import { appendFileSync, statSync } from 'node:fs';
test('drains in time', () => {
  appendFileSync('../runs', '.');
  assert.ok(![2, 4, 6].includes(statSync('../runs').size), 'the queue was not empty');
});`),
  });
  const rerun = (at) => (at >= 1 && at <= 3 ? [sh(alone)] : []);
  const api = await claude.run(world, {
    main: FEATURES.flatMap((name, at) => [spawn(name, asksFor(name)), TEST, ...rerun(at)]),
    ...WRITERS,
  });

  expectCalm(claude, api, FEATURES);
  expect(await results(world)).toEqual(['green', ...times(3, 'red', 'green'), 'green']);
});

const LAYERS = ['store', 'service', 'route', 'page'];
test.each([
  [
    'calls each layer',
    `import * as app from '../app.js';
test('an order goes all the way through', () => {
${LAYERS.map((name) => `  assert.equal(app.${name}(), '${name}');`).join('\n')}
});`,
  ],
  [
    'looks only at the last layer',
    `import * as app from '../app.js';
test('an order goes all the way through', () => assert.equal(app.page?.(), 'page'));`,
  ],
  [
    'cannot even load',
    `import { ${LAYERS.join(', ')} } from '../app.js';
test('an order goes all the way through', () => assert.ok(${LAYERS.map((name) => `${name}()`).join(' && ')}));`,
  ],
])('an end-to-end test that %s is written first, and four writers add a layer each', async (how, body) => {
  const world = await healthy(claude, { 'app.js': 'export {};\n' });
  // Node reports the missing names in alphabetical order.
  const order = how === 'cannot even load' ? LAYERS.toSorted() : LAYERS;
  const layer = (name) => ({
    description: `Add the ${name} layer`,
    prompt: `Implement the ${name} layer and export it from app.js. We are working towards test/order.test.js.`,
  });
  const api = await claude.run(world, {
    main: [
      put({ 'test/order.test.js': testFile(body) }),
      TEST,
      ...order.flatMap((name) => [spawn(name, layer(name)), TEST]),
    ],
    ...each(LAYERS, (name) => builds(name, sh(`echo "export * from './${name}.js';" >> app.js`))),
  });

  expectCalm(claude, api, LAYERS);
  expect(await results(world)).toEqual([...times(4, 'red'), 'green']);
});

describe('one unrelated test has always been red', () => {
  async function branch() {
    const world = await healthy(claude, {
      'test/fax.test.js': testFile("test('sends a fax', () => assert.fail('no modem'));"),
    });
    world.git('checkout', '-qb', 'lists');
    world.write({ 'header.js': 'export const header = 1;\n' });
    world.commit();
    return world;
  }

  test('and the branch has commits and loose edits', async () => {
    const world = await branch();
    world.write({ 'header.js': 'export const header = 2;\n' });
    const api = await claude.run(world, { main: [TEST, ...features(TEST)], ...WRITERS });

    expectCalm(claude, api, FEATURES);
    expect(await results(world)).toEqual(times(6, 'red'));
  });

  test('and nobody runs the tests before the first writer', async () => {
    const world = await branch();
    const api = await claude.run(world, { main: features(TEST), ...WRITERS });

    expectCalm(claude, api, FEATURES);
    expect(await results(world)).toEqual(times(5, 'red'));
  });

  test('and an earlier session has worked on the branch', async () => {
    const world = await branch();
    await claude.run(world, { main: [spawn('footer', asksFor('footer')), TEST], footer: builds('footer') });
    const api = await claude.run(world, { main: features(TEST), ...each(FEATURES, (name) => builds(name, TEST)) });

    expectCalm(claude, api, FEATURES);
    expect(await results(world)).toEqual(times(11, 'red'));
  });
});

test.each([
  ['Claude Code', claude],
  ['Codex', codex],
])('%s: a second session writes release notes while the first is stuck', async (_, client) => {
  const world = await installed(client);
  const fix = (name) => spawn(name, { prompt: 'Fix the failing test of sum.js.' });
  const note = (name) => spawn(name, { prompt: 'Write the release notes for version 2 in NOTES.md.' });
  const notes = ['draft', 'polish'];
  const second = {};
  async function meanwhile() {
    const api = await client.run(world, {
      main: [note('draft'), TEST, note('polish')],
      ...each(notes, (name) => [sh(`echo ${name} >> NOTES.md`)]),
    });
    Object.assign(second, api);
    return fix('w3');
  }
  const first = await client.run(world, {
    main: [fix('w1'), TEST, fix('w2'), TEST, meanwhile],
    ...each(['w1', 'w2', 'w3'], (_, at) => [sh(writes(wrong(at + 1)))]),
  });

  expectCalm(client, second, notes);
  for (const name of notes) expect(second.heardBy(name)).not.toMatch(new RegExp(`Rungs briefing|${FAILING_TEST}`));
  expect(first.ranOn('w3')).toBe(client.rungs.R1);
  expect(first.heardBy('w3')).toContain('Rungs briefing');
  expect(await results(world)).toEqual(times(3, 'red'));
});

test("a correct test that listens on loopback, which Codex's sandbox forbids, is not counted", async () => {
  const world = await healthy(codex);
  const writers = ['w1', 'w2', 'w3', 'w4'];
  const server = (name) => `import { createServer } from 'node:http';
export const server = createServer((_, res) => res.end('ok')); // ${name}`;
  const health = testFile(`import { once } from 'node:events';
import { server } from '../server.js';
test('answers a health check', async (t) => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  assert.equal(await (await fetch('http://127.0.0.1:' + server.address().port)).text(), 'ok');
});`);
  const api = await codex.run(world, {
    main: writers.flatMap((name) => [
      spawn(name, { prompt: 'Implement the health check, and make test/health.test.js pass.' }),
      TEST,
    ]),
    ...each(writers, (name) => [put({ 'server.js': server(name), 'test/health.test.js': health })]),
  });

  expectCalm(codex, api, writers);
  expect(api.heardBy('main')).toMatch(/not ok.*health/);
  const checks = await receiptsOf(world, 'check');
  expect(checks.map(({ result, reason }) => [result, reason])).toEqual(
    times(4, [undefined, expect.stringMatching(/SANDBOX/)]),
  );
  expect((await world.run('npm', ['test'])).code).toBe(0);
});

test('the parent runs the tests after a writer that ran them too, and hears nothing of it', async () => {
  const world = await healthy(claude);
  let heard = '';
  function again({ text }) {
    heard = text;
    return TEST;
  }
  const api = await claude.run(world, {
    main: [...features(TEST).slice(0, 4), again],
    ...each(FEATURES, (name) => builds(name, TEST)),
  });

  expect(heard).toContain('Run the tests after a writer ends');
  expect(heard).not.toMatch(/Rungs(:| \[)/);
  // A rerun of its own is another matter.
  expect(api.heardBy('main')).toContain('Rungs: you have already run these tests');
  expect(await results(world)).toEqual(times(5, 'green'));
});
