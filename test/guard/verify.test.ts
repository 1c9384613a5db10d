import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readCriteria } from '../../guard/criteria.ts';
import { PROJECT, RIGHT, wrong } from '../support/project.ts';
import { makeWorld } from '../support/world.ts';

const GREEN = "import test from 'node:test';\ntest('is fine', () => {});\n";

function setUp(criteria) {
  const world = makeWorld({ files: { ...PROJECT, 'test/fine.test.js': GREEN, 'criteria.yaml': criteria } });
  async function verify() {
    const { code, stdout } = await world.rungs(['verify', 'criteria.yaml', '--json']);
    return { code, results: JSON.parse(stdout).criteria };
  }
  return { world, verify, started: async () => (await world.receipts()).filter(({ kind }) => kind === 'run').length };
}

test('each criterion is PASSED, FAILED or UNVERIFIED, a shared command runs once, and an unchanged tree takes the earlier result', async () => {
  const { world, verify } = setUp([
    { id: 'sum', text: 'Adds', verify: 'npm test' },
    { id: 'same', text: 'Still adds', verify: "npm  'test'", priority: 'should' },
    { id: 'fine', text: 'Is fine', verify: 'node --test test/fine.test.js' },
    { id: 'none', text: 'Has tests', verify: 'node --test --test-name-pattern=nothing test/fine.test.js' },
    { id: 'pretty', text: 'Looks good' },
  ]);
  for (const _ of ['first', 'unchanged']) {
    const { code, results } = await verify();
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
  expect((await world.rungs(['verify', 'criteria.yaml'])).stdout).toMatch(
    /^FAILED +sum +must +Adds +adds two numbers.*, in an earlier run[\s\S]*UNVERIFIED +pretty .*no verify command/m,
  );
});

test('only one plain command that the table knows is run', async () => {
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
  const { code, results } = await verify();
  expect([code, ...results.map(({ status }) => status)]).toEqual([0, ...lines.map(() => 'UNVERIFIED')]);
  expect([await started(), existsSync(join(world.cwd, 'ran'))]).toEqual([0, false]);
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
