// Made-up secrets, planted wherever a project keeps them, and then looked for wherever Rungs sends or stores anything.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PROJECT, RIGHT, writes, wrong } from '../../support/project.ts';
import { ACCEPT, edits } from '../rig/crew.ts';
import { TOKEN, withGitHub } from '../rig/github.ts';
import { say, serve, sh } from '../rig/script.ts';

const LETTERS = [...'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789'];

function secretsFrom(seed) {
  const letters = fc.sample(fc.noBias(fc.constantFrom(...LETTERS)), { seed, numRuns: 1000 });
  const random = (length) => `${letters.splice(0, length - 1).join('')}7`;
  return {
    ignored: random(24),
    ignoredUrl: random(18),
    ignoredFile: random(30),
    untrackedKey: random(64),
    untrackedToken: `gh${'p'}_${random(36)}`,
    variable: random(32),
    printed: `sk-${'ant'}-api03-${random(93)}AA`,
  };
}

test.each([
  [1, []],
  [2, ['--isolate', 'worktree']],
])(
  'seed %i %j: none reaches a request, a pushed object, a pull request, a receipt or an export',
  async (seed, where) => {
    const it = secretsFrom(seed);
    const leakyTest = `${PROJECT['test/sum.test.js']}import fs from 'node:fs';
const all = [fs.readFileSync('.env', 'utf8'), process.env.PAYMENTS_API_KEY, [...'${[...it.printed].reverse().join('')}'].reverse().join('')];
test('signs in with ' + process.env.PAYMENTS_API_KEY, () => assert.equal(sum(1, 2), 3, all.join(' ')));
`;
    const account = say(`Done. I tried it with ${it.ignored} and ${it.variable}.`);
    const made = await withGitHub({
      writers: [edits(wrong(2)), edits(wrong(3)), [sh(writes(RIGHT)), account]],
      reviews: [ACCEPT, ACCEPT],
      files: { '.gitignore': '.env\nprivate/\n', 'test/sum.test.js': leakyTest },
    });
    const { world, created, pushedObjects, sent, roles } = made;
    const fence = (word) => `-----${word} OPENSSH ${'PRIVATE'} KEY-----`;
    world.write({
      '.env': `export DB_PASSWORD="${it.ignored}"\r\nDATABASE_URL=postgres://app:${it.ignoredUrl}@localhost/app\r\n`,
      'private/notes.txt': it.ignoredFile,
      'deploy-key': `${fence('BEGIN')}\n${it.untrackedKey}\n${it.untrackedKey}\n${fence('END')}\n`,
      'scratch.js': `const github = '${it.untrackedToken}';\n`,
    });
    const exported = [];
    const collector = await serve(world, ({ body }, res) => {
      exported.push(body);
      res.writeHead(200, { 'content-type': 'application/json' }).end('{}');
    });
    const otel = { OTEL_EXPORTER_OTLP_ENDPOINT: collector, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' };
    const run = async (...args) =>
      (await world.rungs(args, { env: { ...made.env, ...otel, PAYMENTS_API_KEY: it.variable } })).code;

    const codes = [await run('review'), await run('guard', '--', 'npm', 'test'), await run('rescue')];
    world.git('checkout', 'sum.js');
    codes.push(await run('solve', 'Make sum add', '--deliver', '--yes', ...where), await run('export', '--otlp'));
    expect([codes, roles(), created.length]).toEqual([[0, 1, 1, 0, 0], 'review write write write review', 1]);
    expect(sent()).toMatch(/signs in with \[secret/);

    const ledgers = readdirSync(world.rungsHome, { recursive: true }).filter((name) => name.endsWith('.jsonl'));
    const receipts = ledgers.map((name) => readFileSync(join(world.rungsHome, name), 'utf8')).join('');
    const places = {
      sent: sent(),
      pushed: pushedObjects(),
      pull: JSON.stringify(created),
      receipts,
      exported: JSON.stringify(exported),
    };
    const found = Object.entries(places).flatMap(([place, text]) =>
      Object.entries({ ...it, TOKEN }).flatMap(([name, secret]) =>
        text.includes(secret.slice(-16)) ? `${name} in ${place}` : [],
      ),
    );
    expect(found).toEqual([]);
    expect([receipts, places.exported]).toEqual([
      expect.stringContaining('signs in'),
      expect.stringContaining('signs in'),
    ]);
  },
);

test('a secret that the writer copies into the change is not pushed, and the work stays on its branch', async () => {
  const { ignored } = secretsFrom(3);
  const { world, solve, pushedObjects, sent } = await withGitHub({
    writers: [[sh(`${writes(RIGHT)} && cp .env settings.txt`)]],
    reviews: [ACCEPT],
    files: { '.gitignore': '.env\n' },
  });
  world.write({ '.env': `DB_PASSWORD=${ignored}\n` });
  const { code, stdout } = await solve('Make sum add', '--deliver', '--yes');
  expect([code, stdout]).toEqual([2, expect.stringMatching(/holds a secret.*git show rungs\/make-sum-add/)]);
  expect(pushedObjects() + sent() + stdout).not.toContain(ignored);
});
