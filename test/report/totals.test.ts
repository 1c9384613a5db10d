import { utimesSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { NO_TOKENS } from '../../ladder/spend.ts';
import { openContext } from '../../ledger/context.ts';
import { ledgerFile } from '../../ledger/ledger.ts';
import { readPeriods } from '../../ledger/periods.ts';
import { charges } from '../../ledger/prices.ts';
import { asLines } from '../support/ledger.ts';
import { HERE, story } from '../support/story.ts';
import { shippedTable } from '../support/table.ts';
import { makeWorld } from '../support/world.ts';

const tokens = { ...NO_TOKENS, output: 1000 };
const cost = (it, usd, more) =>
  it.add({
    kind: 'cost',
    ...HERE,
    role: 'main',
    rung: 'R0',
    models: [{ model: 'claude-sonnet-5-6', tokens, usd }],
    ...more,
  });

async function report(stories, ...args) {
  const world = makeWorld();
  const { ledger } = await openContext(world.cwd, world.env);
  for (const [name, it] of Object.entries(stories))
    world.write({
      [name === 'project' ? ledger.file : ledgerFile(world.rungsHome, `${name}-0123abcd`)]: asLines(it.receipts),
    });
  const run = async (...more) => (await world.rungs(['report', ...args, ...more], { env: { TZ: 'UTC' } })).stdout;
  return { ...JSON.parse(await run('--json')), text: await run() };
}

function twoJobs() {
  const it = story();
  cost(it, 1);
  it.turn('A', { main: 'R0' });
  it.start();
  it.edit();
  it.green({ agent: 'w' });
  it.stop();
  cost(it, 2, { agent: 'w', role: 'write', session: undefined });
  it.wait(24);
  cost(it, 4, {
    models: [
      { model: 'claude-opus-5-6', tokens, usd: 4 },
      { model: 'claude-opus-9', tokens, estimate: 8 },
    ],
    unknown: true,
  });
  return it;
}

test('each part of the bill adds up to the whole, and an estimate stands beside it', async () => {
  expect(await report({ project: twoJobs() })).toMatchObject({
    ...{ total_usd: 7, session_usd: 5, spend_usd: 2, estimated_usd: 8, unknown_costs: 1 },
    total_by_task: { main: 7 },
    total_by_job: { 'main r1': 3, 'main r7': 4 },
    total_by_model: { 'claude-sonnet-5-6': 3, 'claude-opus-5-6': 4 },
    total_by_role: { main: 5, write: 2 },
    total_by_day: { '2027-01-01': 3, '2027-01-02': 4 },
    estimated_by_model: { 'claude-opus-9': 8 },
    spend_by_role: { write: 2 },
    text: expect.stringMatching(/\$7\.00 at list prices, and 1 run of unknown cost \(an estimated \$8\.00\)/),
  });
});

test('--all adds the other repositories, and --since leaves out what came before', async () => {
  const stories = { project: twoJobs(), shop: twoJobs() };
  expect((await report(stories)).total_usd).toBe(7);
  expect(await report(stories, '--all', '--since', '2027-01-02')).toMatchObject({
    total_usd: 8,
    total_by_repository: { project: 4, shop: 4 },
    total_by_task: { 'project:main': 4, 'shop:main': 4 },
  });
});

describe('whether starting low pays', () => {
  function jobs(passed, climbed) {
    const it = story().wasGreen();
    cost(it, 1);
    for (let job = 0; job < passed + climbed; job++) {
      it.fails(job < passed ? [] : ['A', 'A']);
      it.attempt();
      it.green();
    }
    return it;
  }
  test.for([
    [3, 1, 'too_few', /R0 finished 3 of 4 jobs \(75%\).*breaks even at 50%.*too few/],
    [11, 9, 'too_few', /too few/],
    [18, 2, 'pays', /Starting there pays/],
    [3, 17, 'does_not_pay', /does not pay/],
  ])('with %i passes and %i climbs is %s', async ([passed, climbed, verdict, text]) => {
    expect(await report({ project: jobs(passed, climbed) })).toMatchObject({
      starting_low: { jobs: passed + climbed, passed, break_even_rate: 0.5, verdict },
      text: expect.stringMatching(text),
    });
  });
});

test('a day and a week are counted across ledgers, from their own beginnings and from a grant', () => {
  const world = makeWorld({ git: false });
  const on = (day) => new Date(2099, 0, day, 12).getTime();
  const spent = (day, usd) => ({ kind: 'cost', at: new Date(on(day)).toISOString(), role: 'main', models: [{ usd }] });
  const write = (name, ...receipts) => {
    const file = ledgerFile(world.rungsHome, name);
    world.write({ [file]: `${asLines(receipts)}{"kind":"cost",\n` });
    utimesSync(file, new Date(on(7)), new Date(on(7)));
  };
  // The 5th is a Monday.
  write('a', spent(4, 100), spent(5, 1), spent(7, 2));
  write('b', spent(7, 4), { kind: 'grant', at: new Date(on(7)).toISOString(), spent: { day: 6 } });
  expect(readPeriods(world.rungsHome, on(7))).toEqual({
    day: { from: '2099-01-07', usd: 6, renewed: 6 },
    week: { from: '2099-01-05', usd: 7, renewed: 0 },
  });
  expect(readPeriods(world.rungsHome, on(8))).toMatchObject({ day: { usd: 0, renewed: 0 }, week: { usd: 7 } });
  expect(readPeriods(world.rungsHome, on(12)).week.usd).toBe(0);
});

test.for([
  ['global.anthropic.claude-opus-5-6-v1', { usd: 0.02 }],
  ['us.anthropic.claude-sonnet-4-5-20250929-v1:0', { usd: 0.015 }],
  ['arn:aws:bedrock:us-east-1:1:inference-profile/eu.anthropic.claude-haiku-4-5-20251001-v1:0', { usd: 0.005 }],
  ['claude-opus-4-5@20251101', { usd: 0.025 }],
  ['gpt-6.3-astra', { usd: undefined, estimate: 0.04 }],
  ['made-up', { usd: undefined, estimate: undefined }],
])('%s finds its price', async ([model, price]) => {
  expect(await charges(shippedTable(), [{ model, tokens }])).toMatchObject([price]);
});
