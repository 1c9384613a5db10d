import { execFileSync } from 'node:child_process';
import { readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { placeOf } from '../../base/repository.ts';
import { environmentFor, maskerOf, secretsIn } from '../../ledger/secrets.ts';
import { githubToken, madeUp, privateKey } from '../support/secrets.ts';
import { shippedTable } from '../support/table.ts';
import { makeWorld, ROOT } from '../support/world.ts';

function whereWith({ tracked = {}, files = {}, env = {}, layer = '', git = false } = {}) {
  const world = makeWorld({ files: tracked, git });
  world.write(files);
  return { world, table: shippedTable(layer), env: { ...world.env, ...env }, place: placeOf(world.cwd) };
}
const [A, B] = [madeUp('a'), madeUp('b')];
const WEAK = ['hunter', 2, 'x'].join('');

describe('by value', () => {
  test.each([
    ['.env', `API_TOKEN=${A}\r\nOTHER=1\r\n`, A],
    ['.env.local', `export DB_PASSWORD="two words ${WEAK}" # ours\n`, `two words ${WEAK}`],
    ['.env', `\uFEFFDB_PASS = '${WEAK}#$'\n`, `${WEAK}#$`],
    ['.env', `DB_PASSWORD=${WEAK} # ours\n`, WEAK],
    ['.env', `DB_PASSWORD="a\\"${WEAK}"\n`, `a"${WEAK}`],
    ['.env', 'DB_PASSWORD=swordfish', 'swordfish'],
    ['.env', `# OLD_TOKEN=${A}\n`, A],
    ['.env', Buffer.from(`\uFEFFAPI_KEY=${A}\r\n`, 'utf16le'), A],
    ['.env', `DATABASE_URL=postgres://app:${WEAK}%21@db/app\n`, `${WEAK}!`],
    ['.env', `DB=Server=db;User Id=sa;Password=${WEAK};\n`, WEAK],
    ['.env', `AWS_SECRET_ACCESS_KEY=/${A}/${B}\n`, `/${A}/${B}`],
    ['apps/web/.env.production', `SESSION_SECRET=${A}\n`, A],
    ['.envrc', `export NPM_TOKEN=${A}\n`, A],
    ['.npmrc', `//registry.example.invalid/:_authToken=${A}\n`, A],
    ['.netrc', `machine example.invalid login me password ${WEAK}\n`, WEAK],
    ['.pgpass', `db:5432:app:me:${WEAK}\n`, WEAK],
    ['config/master.key', A, A],
    ['config/secrets.yml', `production:\n  secret_key_base: ${A}\n`, A],
    ['credentials.json', JSON.stringify({ web: { client_id: 'ours', client_secret: A } }), A],
    ['deploy.pem', privateKey('c'), privateKey('c').split('\n')[2]],
  ])('%s, case %#', async (file, content, value) => {
    const where = whereWith({ files: { [file]: content } });
    expect((await maskerOf(where))(`got <${value}> back`)).toBe('got <[secret]> back');
    expect(await secretsIn(where, `got <${value}> back`)).toEqual([expect.stringContaining(file)]);
  });

  test('a value is found escaped, cut short or in lower case, and only a whole one is sure', async () => {
    const where = whereWith({ env: { API_TOKEN: A, DB_PASSWORD: `${WEAK}"/ x` }, files: { '.env': `STRIPE=${B}` } });
    const mask = await maskerOf(where);
    const parts = `'${A.slice(0, 12)}...${A.slice(-13)}' ${A.toLowerCase()} ${B}`;
    expect(mask(parts)).toBe("'[secret]...[secret]' [secret] [secret]");
    expect(mask(`${WEAK}\\"/ x, ${WEAK}%22%2F%20x`)).toBe('[secret], [secret]');
    expect([await secretsIn(where, parts), await secretsIn(where, A)]).toEqual([[], ['API_TOKEN']]);
  });

  test('commonplace values, templates and tracked files make no secret', async () => {
    const settings = {
      ...{ DB_PASSWORD: 'postgres', AUTH_ENABLED: 'true', AUTH_SERVER: 'localhost', API_KEY: 'your-api-key-here' },
      ...{ SSH_AUTH_SOCK: '/tmp/ssh-Xa81Kq/agent.12', GOOGLE_APPLICATION_CREDENTIALS: './keys/dev.json' },
      ...{ GIT_AUTHOR_NAME: 'Ada Lovelace', NEXTAUTH_URL: 'http://localhost:3000', COOKIE_NAME: 'visitor_id' },
      ...{
        MAX_THINKING_TOKENS: '128000',
        JWT_SECRET: 'changeme',
        SECRET_KEY: 'dev-secret-key',
        SORT_KEY: 'created_at',
      },
      ...{ PGUSER: 'billing', PGPASSWORD: 'billing', AWS_REGION: 'eu-west-1', NEXT_PUBLIC_KEY: madeUp('public') },
      ...{ COPIED_TOKEN: WEAK, DATABASE_URL: 'postgres://shop:shop@localhost/shop' },
    };
    const lines = Object.entries(settings).map((pair) => pair.join('='));
    const where = whereWith({
      git: true,
      tracked: { '.env.test': `TRACKED_TOKEN=${B}`, '.env.example': `COPIED_TOKEN=${WEAK}` },
      files: { '.env': `${lines.join('\n')}\nAN_EMPTY_SECRET_KEY=\n` },
      env: settings,
    });
    const text = `${Object.values(settings).join(' ')} ${B} AN_EMPTY_SECRET_KEY=`;
    expect([(await maskerOf(where))(text), await secretsIn(where, text)]).toEqual([text, []]);
  });

  test('a secret that is copied into a template stays one', async () => {
    const text = `API_TOKEN=${A}\nDB_PASSWORD=${WEAK}\n`;
    const where = whereWith({ files: { '.env': text, '.env.example': text } });
    utimesSync(join(where.world.cwd, '.env'), 1, 1);
    expect(await secretsIn(where, text)).toEqual(['API_TOKEN in .env', 'DB_PASSWORD in .env']);
  });

  test("a linked worktree knows the main checkout's secrets, and a named pipe is not waited for", async () => {
    const { world, ...where } = whereWith({ git: true, files: { '.env': `API_TOKEN=${A}` } });
    world.git('worktree', 'add', '-q', '../linked');
    execFileSync('mkfifo', [join(world.root, 'linked/.env')]);
    expect(await secretsIn({ ...where, place: placeOf(join(world.root, 'linked')) }, A)).toEqual(['API_TOKEN in .env']);
  });

  test("the table's names and patterns count, besides the known shapes", async () => {
    const layer = "escalate: { secret_names: '^acme_', secret_values: ['order-\\d+'] }";
    const mask = await maskerOf(whereWith({ layer, env: { ACME_DOOR: 'swordfish' } }));
    expect(mask(`swordfish Order-12 ${githubToken('a')} swordfishes`)).toBe('[secret] [secret] [secret] swordfishes');
  });
});

describe('by shape', () => {
  const jwt = ['{"alg":"HS256"}', '{"sub":"1"}', A].map((it) => Buffer.from(it).toString('base64url')).join('.');
  test.each([
    ['got %', githubToken('a'), 'a GitHub token'],
    ['line\\n%', githubToken('a'), 'a GitHub token'],
    ['\u001b[31m%\u001b[0m', githubToken('a'), 'a GitHub token'],
    ["'%...'", githubToken('a').slice(0, 18)],
    ['%', ['sk', 'ant', 'oat01', A + B].join('-'), 'an Anthropic key'],
    ['%', ['sk', 'proj', A + B].join('-'), 'an OpenAI key'],
    ['%', ['AK', 'IA', A.slice(0, 16).toUpperCase()].join(''), 'an AWS access key'],
    ['%', ['sk', 'live', A].join('_'), 'a Stripe key'],
    ['%', ['sk', 'test', A].join('_')],
    ['%', jwt],
    ['Authorization: Bearer %', A],
    ['connects to redis://:%@cache:6379', WEAK],
    ['logs in with password=%', WEAK],
    ['logs in with password: %', WEAK],
    ['logs in with password "%"', WEAK],
    ['{"client_secret": "%"}', A],
    ['GET /feed?access_token=%&page=2', A],
    ['FAILED test_db - postgres://app:%...', A],
  ])('%s, case %#', async (frame, secret, sure) => {
    const [where, text] = [whereWith(), frame.replace('%', secret)];
    expect((await maskerOf(where))(text)).toBe(frame.replace('%', '[secret]'));
    expect(await secretsIn(where, text)).toEqual(sure ? [sure] : []);
  });

  test('a private key is masked in a diff, in JSON and with either end cut off, and the lines stay', async () => {
    const [where, key] = [whereWith(), privateKey('a')];
    const mask = await maskerOf(where);
    for (const text of [
      key.replace(/^/gm, '+'),
      key.replace(/^/gm, '-  '),
      JSON.stringify(key),
      key.slice(0, 200),
      key.slice(100),
    ]) {
      const masked = mask(`before\n${text}\nafter`);
      expect(masked).not.toMatch(/[A-Za-z\d]{12}/);
      expect(masked.split('\n')).toEqual(['before', ...text.split('\n').map(() => expect.any(String)), 'after']);
    }
    expect(await secretsIn(where, key)).toEqual(['a private key']);
  });

  test('ordinary code, names and hashes are left alone', async () => {
    const text = `password: string; token = next(); secret: Uint8Array, apiKey: config.s3Key, token: base64Token
      rejects an empty password; password = sha256(input); password: user1.password; token = tokens2[0]
      password = hashed2; login(password=password1); token: 'utf8'; "password": "Password is required"
      postgres://\${user}:\${password}@db https://example.invalid:8080/a@b http://localhost:8080... git@example.invalid:me/it.git
      npm_config_registry sk-spinner-circle hf_hub_download task-1234567890abcdef Bearer \${token} basic authentication
      6cc7ae1f0b9d4c2a8e3f5a7b9c1d2e4f6a8b0c2d 123e4567-e89b-12d3-a456-426614174000 test/auth/token.test.ts:12:3
      if (pem.startsWith('${privateKey('a').split('\n')[0]}')) return parsePrivateKeyFromString(pem);
      ${['ghp', 'x'.repeat(36)].join('_')} ${readFileSync(join(ROOT, 'package-lock.json'), 'utf8')}`;
    expect((await maskerOf(whereWith()))(text)).toBe(text);
  });

  test('megabytes of awkward text do not hang it', { timeout: 60_000 }, async () => {
    const mask = await maskerOf(whereWith({ env: { API_TOKEN: A } }));
    const units = ['a', ' ', 'eyJ', 'sk-', '://a:', 'token=', 'bearer ', `${A} `, `${privateKey('a').slice(0, 40)}\n`];
    const text = units.map((unit) => unit.repeat(500_000 / unit.length)).join('\n');
    expect(mask(`${text}\n${githubToken('a')}`).slice(-9)).toBe('\n[secret]');
  });
});

describe("a child's environment", () => {
  const ours = {
    ...{ GH_TOKEN: A, GITHUB_TOKEN: 'b', GH_ENTERPRISE_TOKEN: 'c', GITHUB_ENTERPRISE_TOKEN: 'd', INPUT_REPO: `x:${A}` },
    ...{ ACTIONS_RUNTIME_TOKEN: 'e', ACTIONS_ID_TOKEN_REQUEST_TOKEN: 'f', OTEL_EXPORTER_OTLP_TRACES_HEADERS: 'g' },
  };
  const claude = { ANTHROPIC_API_KEY: 'h', ANTHROPIC_AUTH_TOKEN: 'i', CLAUDE_CODE_OAUTH_TOKEN: 'j' };
  const codex = { OPENAI_API_KEY: 'k', CODEX_API_KEY: 'l', AZURE_OPENAI_API_KEY: 'm', GATEWAY: 'n' };
  const plain = { DATABASE_URL: 'o', ANTHROPIC_BASE_URL: 'p' };
  const project = { ...plain, STRIPE_TEST_KEY: 'q', AWS_SECRET_ACCESS_KEY: 'r', CLAUDE_CODE_MAX_OUTPUT_TOKENS: '9' };
  const config = (key) => ({
    '~/.codex/config.toml': `model_provider = "own"\n[model_providers.own]\nenv_key = "${key}"`,
  });

  test.each([
    ['claude', { ...project, ...claude }],
    ['codex', { ...project, ...codex }],
    ['check', project],
    ['classifier', plain],
  ])('%s gets only its own', (child, expected) => {
    const where = whereWith({ env: { ...ours, ...claude, ...codex, ...project }, files: config('GATEWAY') });
    expect(environmentFor(where, child)).toEqual({ ...where.world.env, ...expected });
  });

  test('Codex keeps a token that its provider signs in with', () => {
    const where = whereWith({ env: ours, files: config('GITHUB_TOKEN') });
    expect(environmentFor(where, 'codex')).toEqual({ ...where.world.env, GITHUB_TOKEN: 'b' });
  });

  test('git loses its credentials and keeps its other settings', () => {
    const settings = [
      ['http.https://example.invalid/.extraheader', `AUTHORIZATION: basic ${A}`],
      ['safe.directory', '*'],
      [`url.https://me:${A}@example.invalid/.insteadOf`, 'https://example.invalid/'],
    ].flatMap(([key, value], at) => [
      [`GIT_CONFIG_KEY_${at}`, key],
      [`GIT_CONFIG_VALUE_${at}`, value],
    ]);
    const GIT_CONFIG_PARAMETERS = `'credential.helper'='!echo password=${A}' 'user.name'='O'\\''Neil Two'`;
    const where = whereWith({ env: { ...Object.fromEntries(settings), GIT_CONFIG_COUNT: '3', GIT_CONFIG_PARAMETERS } });
    const env = environmentFor(where, 'check');
    expect(JSON.stringify(env)).not.toContain(A);
    expect(execFileSync('git', ['config', '--list'], { env, cwd: where.world.cwd, encoding: 'utf8' })).toContain(
      "safe.directory=*\nuser.name=O'Neil Two\n",
    );
  });
});
