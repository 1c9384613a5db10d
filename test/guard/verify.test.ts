import { once } from 'node:events';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readCriteria } from '../../guard/criteria.ts';
import { PROJECT, RIGHT, wrong } from '../support/project.ts';
import { makeWorld, ROOT } from '../support/world.ts';

const GREEN = "import test from 'node:test';\ntest('is fine', () => {});\n";

function setUp(criteria) {
  const world = makeWorld({ files: { ...PROJECT, 'test/fine.test.js': GREEN, 'criteria.yaml': criteria } });
  async function verify(flags = [], env = {}) {
    const { code, stdout } = await world.rungs(['verify', 'criteria.yaml', '--json', ...flags], { env });
    return { code, results: JSON.parse(stdout).criteria };
  }
  return { world, verify, started: async () => (await world.receipts()).filter(({ kind }) => kind === 'run').length };
}

test('each criterion is PASSED, FAILED or UNVERIFIED, a shared command runs once, and --reuse takes the earlier result', async () => {
  const { world, verify } = setUp([
    { id: 'sum', text: 'Adds', verify: 'npm test' },
    { id: 'same', text: 'Still adds', verify: "npm  'test'", priority: 'should' },
    { id: 'fine', text: 'Is fine', verify: 'node --test test/fine.test.js' },
    { id: 'none', text: 'Has tests', verify: 'node --test --test-name-pattern=nothing test/fine.test.js' },
    { id: 'pretty', text: 'Looks good' },
  ]);
  for (const flags of [[], ['--reuse']]) {
    const { code, results } = await verify(flags);
    expect([code, ...results.map(({ status }) => status)]).toEqual([
      1,
      'FAILED',
      'FAILED',
      'PASSED',
      'UNVERIFIED',
      'UNVERIFIED',
    ]);
  }
  expect(
    (await world.receipts()).filter(({ kind, label }) => kind === 'run' && label !== 'none').map(({ label }) => label),
  ).toEqual(['sum', 'fine']);
  expect((await world.rungs(['verify', 'criteria.yaml', '--reuse'])).stdout).toMatch(
    /^FAILED +sum +must +Adds +adds two numbers.*, in an earlier run[\s\S]*UNVERIFIED +pretty .*no verify command/m,
  );
});

test("from an agent's shell only one plain command that the table knows is run", async () => {
  const lines = [
    'npm test | touch ran',
    'npm test; touch ran',
    'npm test && touch ran',
    'npm test $(touch ran)',
    'npm test `touch ran`',
    'npm test > ran',
    'npm test &',
    'npm test\ntouch ran',
    'npm test $X',
    'node --test test/*.js',
    'touch ran',
    "sh -c 'npm test > ran'",
    'npm test "',
    'A=1 npm test',
  ];
  const { world, verify, started } = setUp(lines.map((line, id) => ({ id, text: line, verify: line })));
  const { code, results } = await verify([], { CLAUDECODE: '1' });
  expect([code, ...results.map(({ status }) => status)]).toEqual([3, ...lines.map(() => 'UNVERIFIED')]);
  expect([await started(), existsSync(join(world.cwd, 'ran'))]).toEqual([0, false]);
});

test("from a person's terminal a must that is no test runs too", async () => {
  const { world, verify } = setUp([{ id: 'types', verify: 'npx --offline tsc --noEmit' }]);
  world.write({
    'tsconfig.json': { compilerOptions: { types: [], lib: ['es5'] } },
    'a.ts': 'export const a: number = "";',
  });
  mkdirSync(join(world.cwd, 'node_modules/.bin'), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules/.bin/tsc'), join(world.cwd, 'node_modules/.bin/tsc'));
  expect(await verify()).toMatchObject({ code: 1, results: [{ status: 'FAILED' }] });
  world.write({ 'a.ts': 'export const a: number = 1;' });
  expect(await verify()).toMatchObject({ code: 0, results: [{ status: 'PASSED' }] });
});

test.each([
  [{ verify: 'no-such-program --check' }, 3, 'no such program'],
  [{ verify: 'npm test | tail' }, 3, 'one plain command'],
  [{ verify: 'rungs guard -- npm test' }, 3, 'leave out'],
  [{ verify: 'node --test --test-name-pattern=nothing test/fine.test.js' }, 3, 'no tests'],
  [{ verify: 'no-such-program', priority: 'should' }, 0, 'no such program'],
  [{ text: 'Reads well' }, 0, 'no verify command'],
])('%j gives no result, and exits %i', async (criterion, code, reason) => {
  expect(await setUp([{ id: 'it', ...criterion }]).verify()).toMatchObject({
    code,
    results: [{ status: 'UNVERIFIED', reason: expect.stringContaining(reason) }],
  });
});

test('a service that stops and starts gives a new result each time, on the same tree', async () => {
  const { world, verify } = setUp([{ id: 'up', verify: 'node --test test/up.test.js' }]);
  const socket = join(world.root, 'service');
  world.write({
    'test/up.test.js': `import { once } from 'node:events';
import { connect } from 'node:net';
import test from 'node:test';
test('is up', () => once(connect(${JSON.stringify(socket)}), 'connect'));`,
  });
  const service = createServer((client) => client.end());
  world.defer(() => void service.close());
  const codes = [];
  for (const isUp of [true, false, true]) {
    await once(isUp ? service.listen(socket) : service.close(), isUp ? 'listening' : 'close');
    codes.push((await verify()).code);
  }
  expect(codes).toEqual([0, 1, 0]);
});

test.each([
  ['must', 1, 'R2'],
  ['should', 0, 'R0'],
])(
  'a failed %s exits %i and leaves the task on %s, although the test was red from the start',
  async (priority, code, rung) => {
    const { world, verify } = setUp([{ id: 'sum', text: 'Adds', verify: 'npm test', priority }]);
    await world.rungs(['guard', '--', 'npm', 'test']);
    for (const n of [1, 2, 3, 4]) {
      world.write({ 'sum.js': wrong(n) });
      await world.rungs(['claim-fix']);
      expect((await verify()).code).toBe(code);
    }
    expect((await world.status()).rung).toBe(rung);
    world.write({ 'sum.js': RIGHT });
    expect([(await verify()).code, (await world.status()).rung]).toEqual([0, 'R0']);
  },
);

const CLEAN = '- id: 1\n  text: Adds\n  verify: npm test\n  priority: should\n';
const read = (text) => readCriteria({ file: 'c.yaml', text });

test.each([
  `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`,
  '- ID: "1"\n  Text: " Adds "\n  Verify: "npm test "\n  Priority: SHOULD',
  `Criteria:\n${CLEAN}`,
])('%j reads as the clean file', (text) => {
  expect(read(text)).toEqual([{ id: '1', text: 'Adds', verify: 'npm test', priority: 'should' }]);
});

test.each([
  ['', 'c.yaml:1: the file must be a list'],
  [`${CLEAN}- id: 2\n  verfy: pytest`, 'c.yaml:6: unknown key "verfy". The nearest valid key is "verify"'],
  [CLEAN + CLEAN, 'c.yaml:5: 2.id must differ from every other id'],
  [CLEAN.replace('should', 'high'), 'c.yaml:4: 1.priority must be one of must, should, not "high"'],
  ['- text: Adds', 'c.yaml:1: 1.id is missing'],
])('%j is refused', (text, message) => expect(() => read(text)).toThrow(message));
