// Prices are in test/report/repricing.test.ts.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { copyInto } from '../../bench/transcripts.ts';
import { adviceFor } from '../../report/past-advice.ts';
import { githubToken } from '../support/secrets.ts';
import { terminal } from '../support/terminal.ts';
import { claudeLines, codexLines } from '../support/transcripts.ts';
import { makeWorld, RUNGS } from '../support/world.ts';

const MAIN = '~/.claude/projects/p/s.jsonl';
const DAY = 86_400_000;

/** The made-up lines, moved to so many days ago, with ids of that day's own. */
const daysAgo = (days, lines) =>
  lines
    .replaceAll('2027-01-01', new Date(Date.now() - days * DAY).toISOString().slice(0, 10))
    .replace(/"(msg|call)_/g, `$&${days}_`);
const claude = (write, days = 2) => daysAgo(days, claudeLines(write));
/** 100,000 × 8 + 10,000 × 20 is one dollar on opus. */
const aDollar = (it) => it.prompt().request(0, 100_000, 10_000);
function stuck(it) {
  aDollar(it);
  for (let n = 0; n < 3; n++) it.edit().test(false);
}

function open(files) {
  const world = makeWorld({ git: false, files });
  async function text(args = [], env = {}) {
    const { code, stdout, stderr } = await world.rungs(['report', '--history', ...args], { env });
    expect([code, stderr]).toEqual([0, '']);
    return stdout;
  }
  const json = async (args = [], env = {}) => JSON.parse(await text(['--json', ...args], env));
  const cache = join(world.rungsHome, 'cache/history');
  return { world, text, json, cache, kept: () => readdirSync(cache).map((name) => join(cache, name)) };
}

describe('what was spent', () => {
  test('is that of the last 30 days in both clients, by each request’s own time', async () => {
    const codex = codexLines((it) => it.prompt().request(100_000, 0, 180_000));
    const { json, text } = open({
      [MAIN]: claude(aDollar, 40) + claude(aDollar).replaceAll('"uuid":"u', '"uuid":"v'),
      '~/.codex/sessions/a.jsonl': daysAgo(3, codex),
    });
    expect(await json()).toMatchObject({
      ...{ total_usd: 3, session_usd: 3, spend_usd: 0, conversations: 2, transcripts: 2 },
      ...{ total_by_client: { claude: 1, codex: 2 }, total_by_project: { project: 3 } },
      repriced: { enforce_usd: 3, ladder_usd: 1.5 },
    });
    expect((await json(['--since', '50d'])).total_usd).toBe(4);
    const shown = await text();
    expect(shown).toMatch(/^Your agents used \$3\.00 in the last 30 days, in 2 conversations\./);
    expect(shown).toMatch(/\$1\.50 +50\.0% +with session: ladder.*This is not a saving.*Next step\n.*little to offer/s);
  });

  test('counts once what a resumed conversation repeats, and twice the benchmark’s copy of it', async () => {
    const { world, json } = open({ [MAIN]: claude(aDollar), '~/.claude/projects/p/again.jsonl': claude(aDollar) });
    expect(await json()).toMatchObject({ total_usd: 1, conversations: 1 });
    copyInto(world.home, world.home, 1);
    expect(await json()).toMatchObject({ total_usd: 2, conversations: 2 });
  });

  test('leaves out what a fork has copied, even if the original is gone', async () => {
    const fork = codexLines((it) => it.prompt().request(5_000_000).fork('b').prompt().request(100_000, 0, 180_000));
    expect((await open({ '~/.codex/sessions/b.jsonl': daysAgo(2, fork) }).json()).total_usd).toBe(2);
  });

  test('names a model with no price, and estimates it apart', async () => {
    const { json, text } = open({ [MAIN]: claude((it) => aDollar(it.on('claude-opus-99'))) });
    expect(await json()).toMatchObject({ total_usd: 0, estimated_usd: 1, unknown_costs: 1 });
    expect(await text()).toMatch(/no price +claude-opus-99; about \$1\.00 more.*no known price/s);
  });

  test('says where it looked if there is nothing, and how to look further back if all is old', async () => {
    expect(await open({}).text()).toMatch(/^No request .* in the last 30 days.*~\/\.claude and ~\/\.codex/s);
    const { text, json } = open({ [MAIN]: claude(aDollar, 100) });
    const [, since] = /Look further back\.\n +rungs report --history --since (\S+)/.exec(await text());
    expect((await json(['--since', since])).total_usd).toBe(1);
  });
});

test('it names the test that an agent was stuck on, once however often', async () => {
  const { json, text } = open({ [MAIN]: claude(stuck, 2), '~/.claude/projects/p/t.jsonl': claude(stuck, 3) });
  const once = { by: 'main', task: 'project', tests: ['test_sum'] };
  expect(await json()).toMatchObject({ stuck: [once, once], next: { step: 'warn' } });
  expect(await text()).toMatch(/stuck in 1 place.*\n.*The main agent in project, 2 times, on test_sum\n/);
});

test('a check that no table lists is known by its output', async () => {
  const { json } = open({ [MAIN]: claude(stuck).replaceAll('pytest tests/test_sum.py', './odd tests/test_sum.py') });
  expect((await json()).stuck).toMatchObject([{ tests: ['test_sum'] }]);
});

test('it reprices a sub-agent that enforce would have moved, and counts one that left no transcript', async () => {
  const spawn = (it, id) =>
    it.tool('Agent', { subagent_type: 'general-purpose', prompt: 'Fix the sum.' }, `Done.\nagentId: ${id} (resume)`);
  const { json, text } = open({
    [MAIN]: claude((it) => spawn(spawn(aDollar(it), 'a1'), 'a2')),
    '~/.claude/projects/p/s/subagents/agent-a1.jsonl': claude(aDollar).replaceAll('"msg_', '"msg_sub'),
  });
  expect(await json()).toMatchObject({
    ...{ total_usd: 2, spend_usd: 1, agents: 1, spawns: 2, agents_without_transcript: 1 },
    enforce_would_have: [{ role: 'write', change: 'run on R0 (sonnet/medium)', spawns: 2 }],
    repriced: { enforce_usd: 1.5, ladder_usd: 1 },
    placed_lower: [{ client: 'claude', agents: 1, rung: 'R0', usd: 1, same_tokens_at_that_rung_usd: 0.5 }],
  });
  expect(await text()).toMatch(/changed 2 of 2 sub-agents.*1 sub-agent left no transcript/s);
});

test('what it cannot read is counted and named, and the rest is read', async () => {
  const { json, text } = open({ [MAIN]: `{"torn\n${claude(aDollar)}`, '~/.claude/projects/p/folder.jsonl/x': '' });
  const { total_usd, unread } = await json();
  expect([total_usd, unread.length]).toEqual([1, 2]);
  const shown = await text();
  expect(shown).toContain('2 files could not be read in full');
  expect(shown).toContain('1 line of s.jsonl: not a JSON object');
  expect(shown).toContain('folder.jsonl: not a file');
});

describe('the cache', () => {
  const SINCE = ['--since', '2020-01-01'];

  test('changes no result, whether it is sound, damaged or unwritable', async () => {
    const { world, json, cache, kept } = open({ [MAIN]: claude(stuck), '~/file': '' });
    const first = await json(SINCE);
    const [file] = kept();
    const sound = readFileSync(file, 'latin1');
    expect(await json(SINCE)).toEqual(first);
    for (const damaged of ['', sound.slice(0, -9), sound.replace('10000', '90000')]) {
      writeFileSync(file, damaged, 'latin1');
      expect(await json(SINCE)).toEqual(first);
      expect(readFileSync(file, 'latin1')).toBe(sound);
    }
    rmSync(cache, { recursive: true });
    writeFileSync(cache, '');
    expect(await json(SINCE)).toEqual(first);
    expect(await json(SINCE, { RUNGS_HOME: join(world.home, 'file/rungs') })).toEqual(first);
  });

  test('follows a transcript that grows or goes, and a change of the table', async () => {
    const { world, json, kept } = open({ [MAIN]: claude(aDollar) });
    expect((await json()).total_usd).toBe(1);
    world.write({ [MAIN]: claude((it) => aDollar(aDollar(it))) });
    expect([(await json()).total_usd, kept().length]).toEqual([2, 1]);
    world.write({ '~/.rungs/tiers.yaml': 'prices:\n  claude-opus-5-6: { output: 120 }\n' });
    expect((await json()).total_usd).toBe(4);
    rmSync(join(world.home, '.claude'), { recursive: true });
    expect([(await json()).total_usd, kept().length]).toEqual([0, 0]);
  });

  test('holds no secret', async () => {
    const secret = githubToken('history');
    const lines = claude(stuck).replaceAll('::test_sum', `::test_sum[${secret}]`).replaceAll('/project', `/${secret}`);
    const { text, kept } = open({ [MAIN]: lines, [`~/.claude/projects/${secret}/t.jsonl`]: 'torn\n' });
    for (const held of [
      await text(),
      await text(['--json']),
      kept()
        .map((it) => readFileSync(it, 'utf8'))
        .join(),
    ]) {
      expect(held).toContain('test_sum[');
      expect(held).not.toContain(secret.slice(4));
    }
  });
});

test('a terminal gets a progress bar, which leaves no trace', async () => {
  const { world } = open({ [MAIN]: claude(aDollar) });
  const { shows, screen } = terminal(world, ['script', '-qec', `${process.execPath} ${RUNGS} report --history`, 'raw']);
  await shows(/\[exit 0\]/);
  expect(readFileSync(join(world.cwd, 'raw'), 'utf8')).toMatch(/\r\.+ 0% of 1 MB/);
  expect(screen()).toMatch(/^Your agents used \$1\.00/);
});

test.each([
  ['ladder', { ladder_usd: 50 }],
  ['enforce', { enforce_usd: 90, ladder_usd: 85 }],
  ['warn', { stuck: [{}] }],
  ['nothing', { enforce_usd: 98, ladder_usd: 90 }],
  ['nothing', { ladder_usd: 120 }],
  ['nothing', { total_usd: 4, enforce_usd: 2, ladder_usd: 1 }],
  ['report', { enforce_usd: 90, ladder_usd: 85, mode: 'enforce' }],
  ['report', { ladder_usd: 50, mode: 'enforce', session: 'ladder' }],
])('the next step is %s for %j', (step, given) => {
  const { total_usd = 100, enforce_usd = 100, ladder_usd = 100, stuck = [], mode = 'warn', session = 'watch' } = given;
  const past = { total_usd, estimated_usd: 0, repriced: { enforce_usd, ladder_usd }, stuck };
  expect(adviceFor(past, { mode, session }).step).toBe(step);
});
