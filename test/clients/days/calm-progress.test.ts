// Nobody is stuck while failures fall, however much the runner prints.
import { describe, expect, test } from 'vitest';
import { claude } from '../rig/claude.ts';
import { sh, spawn } from '../rig/script.ts';
import { each, expectCalm, healthy, put, receiptsOf, TEST, testFile, times } from './calm.ts';

const { R0, R1 } = claude.rungs;

describe.each([
  ['from 300 to 270 to 240', [300, 270, 240], 0],
  ['from 6 to 4 to 2 in 86 KB of output', [6, 4, 2], 430],
])('failures fall %s', (_, falling, padding) => {
  const [cases] = falling;
  const passing = (label) => `for (let n = 0; n < ${padding}; n++) test(\`${label} record \${n} is kept\`, () => {});`;

  /** Each writer leaves so many failures, and one more writer follows the last check. */
  async function day(left, checks) {
    const world = await healthy(claude, {
      'port.js': 'export const ported = () => false;\n',
      'test/port.test.js': testFile(`import { ported } from '../port.js';
${passing('old')}
for (let n = 0; n < ${cases}; n++) test(\`format \${n} is ported\`, () => assert.ok(ported(n)));
${passing('new')}`),
    });
    const writers = left.map((_, at) => `w${at}`);
    const port = (name) =>
      spawn(name, { description: 'Port more formats', prompt: 'Fix the failing tests in test/port.test.js.' });
    const api = await claude.run(world, {
      main: [...writers.flatMap((name) => [port(name), ...checks]), port('last')],
      ...each(writers, (name, at) => [
        put({ 'port.js': `export const ported = (n) => n < ${cases - left[at]}; // ${name}` }),
      ]),
      last: [],
    });
    return { world, api, writers: [...writers, 'last'], seen: await receiptsOf(world, 'check') };
  }

  // Of a command that fails, the client keeps nothing past the first 30,000 characters: not even the summary.
  test('and the client cuts every run short', async () => {
    const { world, api, writers, seen } = await day(falling, [TEST]);

    expectCalm(claude, api, writers);
    expect(seen.map(({ exit }) => exit)).toEqual([1, 1, 1]);
    expect((await world.run('npm', ['test'])).stdout.length).toBeGreaterThan(86_000);
  });

  test('and the parent looks again for the summary: progress, until they stop falling', async () => {
    // Progress takes no failure back, so the first round and the one that stands still make two.
    const left = [...falling, falling.at(-1)];
    const { api, writers, seen } = await day(left, [TEST, sh('npm test 2>&1 | tail -12')]);

    expect(writers.map(api.ranOn)).toEqual([...times(4, R0), R1]);
    const counted = seen.filter(({ counts }) => counts);
    expect(counted.map(({ counts }) => counts.failed)).toEqual(left);
    expect(counted.slice(1, 3).map((it) => it.class)).toEqual(times(2, 'PROGRESS'));
  });
});
