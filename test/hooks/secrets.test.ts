// Secrets in what tests and agents say, through the real hooks, guard and views.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { placeOf } from '../../base/repository.ts';
import { inboxFile } from '../../ledger/inbox.ts';
import { ledgerFile } from '../../ledger/ledger.ts';
import { serve } from '../clients/rig/script.ts';
import { check, lines } from '../support/drafts.ts';
import { hooksOf } from '../support/hooks.ts';
import { seed, today } from '../support/ledger.ts';
import { githubToken, madeUp } from '../support/secrets.ts';
import { makeWorld } from '../support/world.ts';

const [FIRST, SECOND, TOKEN] = [madeUp('first', 12), madeUp('second', 12), githubToken('a')];
const ANY = new RegExp([FIRST, SECOND, TOKEN.slice(4, 16)].join('|'), 'i');
const MARK = String.raw`\[secret#\w{8}\]`;

function worldWith(files = {}) {
  const world = makeWorld({ files: { '.gitignore': '.env\n', '~/.rungs/tiers.yaml': 'mode: enforce', ...files } });
  world.write({ '.env': `export ADMIN_PASSWORD="${FIRST}"\r\nGUEST_PASSWORD=${SECOND}\r\n` });
  const ledger = () => readFileSync(ledgerFile(world.rungsHome, placeOf(world.cwd).repo), 'utf8');
  const open = async () => (await world.status()).open_findings;
  return { world, ledger, open, ...hooksOf(world) };
}

test('tests that differ only in a password stay apart, each the same from run to run, until each passes', async () => {
  const { world, ledger, open, send, sample } = worldWith();
  const nameOf = (password) => `test_a.py::test_login[${password}]`;
  let serial = 0;
  async function attempt(command, ...red) {
    world.write({ 'code.py': String(++serial) });
    await world.rungs(['claim-fix']);
    const output = [...red.map((it) => `FAILED ${nameOf(it)} - assert 0`), `${red.length} failed in 0.01s`].join('\n');
    await send(sample.ran(`run-${serial}`, command, red.length && 1, red.length ? output : '1 passed in 0.01s'));
  }
  await attempt('pytest -q', FIRST, SECOND);
  await attempt('pytest -q', FIRST, SECOND);
  const both = await open();
  expect(both.map(({ id }) => id)).toEqual(Array(2).fill(expect.stringMatching(`test_login\\[${MARK}\\]$`)));
  expect(await world.status()).toMatchObject({ rung: 'R1' });

  await attempt(`pytest -q '${nameOf(FIRST)}'`);
  expect(await open()).toHaveLength(1);
  await attempt('pytest -q', SECOND);
  expect(both.map(({ id }) => id)).toContain((await open())[0].id);
  await attempt('pytest -q');
  expect(await open()).toEqual([]);
  expect(ledger()).not.toMatch(ANY);
});

test("the guard's receipts hold no secret, a test is waived by its real name, and its command is kept for a rescue", async () => {
  const { world, ledger, open } = worldWith({
    'a.test.js': `const test = require('node:test');
      for (const name of process.env.NAMES.split(',')) test(name, { skip: name.startsWith('skips') }, () => { throw 1; });`,
  });
  const env = { NAMES: `admits ${FIRST},admits ${SECOND},skips ${TOKEN},rejects an empty password` };
  await world.rungs(['claim-fix']);
  const argv = ['node', '--test', `--title=${TOKEN}`];
  await world.rungs(['guard', '--label', `as ${TOKEN}`, '--', ...argv], { env });
  expect(await open()).toHaveLength(3);
  expect(await world.rungs(['waive', `admits ${FIRST}`, '--reason', `${FIRST} has expired`])).toMatchObject({
    code: 0,
  });

  expect((await open()).map(({ id }) => id)).toEqual([expect.stringMatching(MARK), 'rejects an empty password']);
  expect(ledger()).not.toMatch(ANY);
  const [{ log }] = await world.receipts('--kind', 'check');
  expect(JSON.parse(readFileSync(log.replace(/log$/, 'note.log'), 'utf8')).command).toEqual(argv);
});

test("a spawn's reason and a reviewer's findings are masked, in the names made from them too", async () => {
  const { ledger, open, send, sample } = worldWith();
  const findings = [
    { id: 'F1', file: 'a.js', summary: `The client is built with ${TOKEN} and ${FIRST} in its source` },
  ];
  await send(sample.spawn('c1', { model: 'opus', prompt: `[rung-above:needs ${SECOND}] Fix it` }));
  await send(sample.spawn('c2', { subagent_type: 'code-reviewer', description: 'Review', prompt: 'Review it.' }));
  await send(sample.spawned('c2', 'r'));
  await send(sample.start('r'));
  await send(sample.stop('r', JSON.stringify({ verdict: 'BLOCK', findings }), {}));

  expect(await open()).toMatchObject([{ summary: expect.stringMatching(`built with ${MARK} and ${MARK} in`) }]);
  expect(ledger()).toMatch(new RegExp(`"reason":"needs ${MARK}"`));
  expect(ledger()).not.toMatch(ANY);
});

test('what a sandbox could not know for a secret is masked as the inbox is collected', async () => {
  const { world, ledger } = worldWith();
  const findings = [{ id: `admits ${FIRST}` }, { id: 'admits [secret#0123abcd]' }];
  world.write({ [inboxFile(placeOf(world.cwd))]: lines(check('a', { findings })) });
  await world.status();
  expect(JSON.parse(ledger()).findings).toEqual([{ id: expect.stringMatching(`^admits ${MARK}$`) }, findings[1]]);
});

test('an older ledger gives no secret, nor its hash, to a briefing, the page, the log or the export', async () => {
  const { world, send, sample } = worldWith();
  const s = today();
  for (const _ of [1, 2]) {
    s.edit();
    s.claim({ worktree: world.cwd });
    const findings = [{ id: `admits ${FIRST}` }, { id: `sends ${TOKEN}` }, { id: 'takes [secret#0123abcd]' }];
    s.red([], { findings, worktree: world.cwd });
  }
  seed(world, s.receipts);
  const bodies = [];
  const endpoint = await serve(world, ({ body }, res) => res.end(bodies.push(body) && '{}'));
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: endpoint, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' };
  // The export is of every project, wherever it is run.
  await world.rungs(['export', '--otlp'], { env, cwd: world.home });
  await world.rungs(['report', '--html', join(world.root, 'page.html')]);
  await send(sample.spawn('c', { prompt: '[task:main] Fix it' }));

  const texts = {
    briefing: (await send(sample.start('w'))).additionalContext,
    page: readFileSync(join(world.root, 'page.html'), 'utf8'),
    log: (await world.rungs(['log', '--csv'])).stdout,
    report: (await world.rungs(['report', '--json'])).stdout,
    export: JSON.stringify(bodies),
  };
  for (const [name, text] of Object.entries(texts)) {
    expect(text, name).not.toMatch(ANY);
    expect(text, name).not.toContain('0123abcd');
    expect(text, name).toContain('admits [secret]');
  }
});
