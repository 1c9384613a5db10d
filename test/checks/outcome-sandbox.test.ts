import { describe, expect, test } from 'vitest';
import { sourcesIn } from '../../guard/sandbox.ts';
import { project } from '../support/folders.ts';
import { captured, failingWith, shownBy, shownIn } from '../support/reports.ts';

const LISTENS = 'const server = createServer().listen(0);';
const REFUSAL = 'open /Users/a/Library/Caches/go-build/ab/cd-d: operation not permitted';
const ids = ({ findings }) => findings.map(({ id }) => id);

test.each([
  'Error: listen EPERM: operation not permitted 127.0.0.1',
  'connect EPERM 127.0.0.1:5432',
  'no server:\ndial tcp 127.0.0.1:80: socket: operation not permitted',
  'java.net.SocketException: Operation not permitted',
  'Errno::EPERM: Operation not permitted - bind(2)',
  'PermissionError: [Errno 1] Operation not permitted',
  'PermissionError: [Errno 1] Operat...',
  'an `Err` value: Os { code: 1, kind: PermissionDenied }',
  'Operation not permitted (os error 1)',
  'permission denied while trying to connect to the Docker daemon socket',
  REFUSAL,
  'mkdir /opt/cache/a: operation not permitted',
  "EPERM: operation not permitted, open '/home/ann/.npm/a'",
  'mkdir /root/go/pkg: operation not permitted',
  "Unable to create '/project/.git/index.lock': Operation not permitted",
  "EROFS: mkdir '/home/ann/notes'",
  "EROFS: open '/project/out/a'",
  'mkdir /var/cache/a: read-only file system',
  'Read-only filesystem (os error 30)',
])("%j is a sandbox's refusal", (message) => {
  expect(failingWith(message)).toEqual({
    execution: 'COMPLETED',
    reason: 'SANDBOX',
    counts: { passed: 0, failed: 0, skipped: 0 },
  });
});

test.each([
  'listen EADDRINUSE: address already in use 127.0.0.1:80',
  'connect ECONNREFUSED 127.0.0.1:5432',
  "PermissionError: [Errno 1] Operation not permitted: '/etc/hosts'",
  "PermissionError: [Errno 13] Permission denied: 'a'",
  "EPERM: operation not permitted, unlink '/project/cache'",
  "EPERM: operation not permitted, unlink '/Users/ann/work/socket'",
  "EPERM: operation not permitted, rename 'connect.js'",
  "EROFS: read-only file system, mkdir '/data'",
  "expected 'ok' to be 'listen EPERM'",
  'got nil, want bind: operation not permitted',
  'Expected substring: "read-only file system"',
  '- listen EPERM',
])('%j is a failure', (message) => expect(failingWith(message)).toMatchObject({ result: 'red', partial: undefined }));

describe("in Codex's sandbox", () => {
  test.each(['unittest-sandbox', 'pytest-sandbox'])('%s has no result', (name) => {
    expect(shownIn(name, { exit: 1 })).toEqual({
      execution: 'COMPLETED',
      exit: 1,
      reason: 'SANDBOX',
      counts: { passed: 1, failed: 0, skipped: 0 },
    });
  });

  test.each([
    ['node20-tap-sandbox-guarded', 'adds two numbers'],
    ['node20-spec-sandbox-guarded', 'adds two numbers'],
    ['vitest-sandbox', 'adds'],
  ])('%s keeps only the real failure', (name, id) => {
    const outcome = shownIn(name);
    expect(outcome).toMatchObject({ result: 'red', partial: true, findings: [{ id }] });
    expect(outcome.report).not.toContain('EPERM');
  });

  test.each(['node20-tap-sandbox', 'node20-spec-sandbox'])('%s names only files, so their source decides', (name) => {
    const source = (path) => (path === 'test/sum.test.js' ? 'assert(sum());' : LISTENS);
    expect(ids(shownIn(name))).toEqual(['test/hook.test.js', 'test/serve.test.js', 'test/sum.test.js']);
    expect(shownIn(name, { source })).toMatchObject({
      findings: [{ id: 'test/sum.test.js' }],
      partial: true,
      counts: { failed: 1 },
    });
    expect(shownIn(name, { source: () => LISTENS }).reason).toBe('SANDBOX');
  });

  test('a file that listens but did not load is red', () => {
    expect(ids(shownIn('node20-tap-red', { source: () => LISTENS }))).toContain('node/broken.test.mjs');
  });
});

describe('a file that failed with no message', () => {
  const reason = (files, name = 'test/a.js', folder = undefined) =>
    failingWith(
      'test failed',
      { source: (path) => files[path], test: folder && { runner: 'node', folder, filters: [] } },
      name,
    ).reason;
  const calls = (line) => `${line}\nawait fetch(url);`;

  test.each([
    [{ 'test/a.js': "import request from 'supertest';" }],
    [{ 'test/a.js': `start(); // soon\n${LISTENS}` }],
    [{ 'test/a.js': calls("import './b.js';\nimport { start } from '../app.js';"), 'app.js': LISTENS }],
    [{ 'test/a.js': calls("require('../app')"), 'app.js': LISTENS }],
    [{ 'test/a.js': 'await import("../app.js"); server.address()', 'app.ts': LISTENS }],
    [{ 'api/a.mts': LISTENS, 'a.mts': '' }, 'a.mts', 'api'],
    [{ 'api/a.cjs': LISTENS }, 'api/a.cjs', 'api'],
  ])('is not counted in %j', (...given) => expect(reason(...given)).toBe('SANDBOX'));

  test.each([
    [{}],
    [{ 'test/a.js': `a();\n  // ${LISTENS}\n * ${LISTENS}` }],
    [{ 'test/a.js': "import { sum } from '../app.js';", 'app.js': LISTENS }],
    [{ 'test/a.js': calls("import '../app.js';"), 'app.js': 'export {};' }],
    [{ 'test/a.js': calls("import '../../app.js';"), '../app.js': LISTENS }],
    [{ 'test/a.js': calls(`${"import './b.js';".repeat(20)}import '../app.js';`), 'app.js': LISTENS }],
    [{ '/etc/a.js': LISTENS, 'etc/a.js': LISTENS }, '/etc/a.js'],
    [{ 'a.json': LISTENS }, 'a.json'],
  ])('is red in %j', (...given) => expect(reason(...given)).toBe('CODE_FINDINGS'));

  test('is read from the worktree, if it is a file', () => {
    const { world } = project();
    world.write({ 'test/a.js': LISTENS });
    expect(['test/a.js', 'test', 'gone.js', 'a\0.js'].map(sourcesIn(world.cwd))).toEqual([
      LISTENS,
      undefined,
      undefined,
      undefined,
    ]);
  });
});

describe('Go', () => {
  const panic =
    'panic: httptest: failed to listen on a port: listen tcp 127.0.0.1:0: socket: operation not permitted [recovered]';
  const serves = `--- FAIL: TestServes (0.00s)\n    a_test.go:3: starting\n${panic}\nFAIL\tdemo\t0.1s\n`;

  test.each([
    serves,
    `# ./...\npattern ./...: ${REFUSAL}\nFAIL\t./... [setup failed]\nFAIL\n`,
    `${REFUSAL}\nFAIL\tdemo [build failed]\n`,
  ])('has no result for %j', (output) => expect(shownBy(output).reason).toBe('SANDBOX'));

  test('keeps a test that failed before the panic, or only logged a refusal', () => {
    const adds = `--- FAIL: TestAdds (0.00s)\n    a_test.go:7: ${REFUSAL}\n    a_test.go:8: got 1\n`;
    expect(shownBy(adds + serves)).toMatchObject({ findings: [{ id: 'demo > TestAdds' }], partial: true });
    expect(shownBy(`${REFUSAL}\n${captured('go-crash')}`).findings).toHaveLength(3);
  });
});

test('a run that names no failure is refused only if its end shows that', () => {
  const reason = (output, failed = undefined) =>
    shownBy(output, { exit: 1 }, failed && { passed: 0, failed, failures: [] }).reason;
  expect([reason(`go: ${REFUSAL}\nexit 1`), reason(REFUSAL, 1), reason("EROFS '/project/a'")]).toEqual(
    Array(3).fill('SANDBOX'),
  );
  const red = [
    reason(REFUSAL, 2),
    reason(`Warning: ${REFUSAL}`),
    reason(`go: writing stat cache: ${REFUSAL}`),
    reason(REFUSAL + '\n'.repeat(4000)),
  ];
  expect(red).toEqual(Array(4).fill('CODE_FINDINGS'));
  expect(shownBy(REFUSAL, { exit: 0 }).result).toBe('green');
});
