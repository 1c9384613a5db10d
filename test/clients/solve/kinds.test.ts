// The guard, verify and rescue name what a type check, a lint and a build find.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../../support/world.ts';
import { crew, edits } from '../rig/crew.ts';

const BIN = join(ROOT, 'node_modules/.bin');
const TSCONFIG = { compilerOptions: { noEmit: true, types: [] }, files: ['a.ts'] };

test.each([
  [`${BIN}/tsc`, 'a.ts', 'export const a: number = "1";', 'export const a = 1;', 'TS2322'],
  [`${BIN}/biome lint a.ts`, 'a.ts', 'debugger;', 'export const a = 1;', 'noDebugger'],
  ['gcc -fsyntax-only a.c', 'a.c', 'int a = b;', 'int a = 1;', 'undeclared'],
])('%s', async (verify, file, wrong, right, name) => {
  const files = { 'tsconfig.json': TSCONFIG, 'c.yaml': [{ id: 'clean', verify }], [file]: wrong };
  const { rungs, launches, world } = await crew({ writers: [edits(right, file)], files });
  await rungs(['guard', '--', ...verify.split(' ')]);
  const [{ findings }] = await world.receipts('--kind', 'check');
  expect(findings).toMatchObject([{ id: expect.stringContaining(name), file }]);
  expect(await rungs(['verify', 'c.yaml'], { env: { CLAUDECODE: '1' } })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(name),
  });
  expect([(await rungs(['rescue'])).code, launches[0].text]).toEqual([0, expect.stringContaining(name)]);
});

test("from an agent's shell, verify runs no task that only its name makes a check", async () => {
  const criteria = ['just test', 'npm run build', 'make lint'].map((verify) => ({ id: verify, verify }));
  const files = { 'c.yaml': criteria, 'package.json': { scripts: { build: 'node ship.js' } } };
  const { rungs, world } = await crew({ files });
  expect([(await rungs(['verify', 'c.yaml'], { env: { CLAUDECODE: '1' } })).code, await world.receipts()]).toEqual([
    3,
    [],
  ]);
});
