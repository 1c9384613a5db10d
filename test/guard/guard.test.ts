import { chmodSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hooksOf } from '../support/hooks.ts';
import { PROJECT, RIGHT } from '../support/project.ts';
import { RUNGS } from '../support/world.ts';
import { setUp } from './set-up.ts';

const REFUSED = { execution: 'NOT_STARTED', reason: 'BUDGET_EXHAUSTED' };

describe('a run', () => {
  test('that is green shows its output, keeps it, and has a start and a final receipt', async () => {
    const { world, guard } = setUp();
    const run = await guard(['--label', 'smoke'], 'cat; echo err >&2', { input: 'from stdin\n' });
    expect(run).toMatchObject({
      code: 0,
      stdout: 'from stdin\n',
      stderr: expect.stringMatching(/^err\nrungs: COMPLETED \/ NONE/),
    });
    const [start, final] = await world.receipts();
    expect(final).toMatchObject({
      run: start.id,
      execution: 'COMPLETED',
      reason: 'NONE',
      label: 'smoke',
      program: 'sh',
      class: 'PASS',
    });
    expect(readFileSync(final.log, 'utf8').split('\n').sort()).toEqual(['', 'err', 'from stdin']);
  });

  test("that is red exits with the command's own status, and names the failing test", async () => {
    const { world, guard, last } = setUp({ files: PROJECT });
    expect((await guard([], 'exit 42')).code).toBe(42);
    expect(await last()).toMatchObject({ execution: 'COMPLETED', reason: 'CODE_FINDINGS' });
    expect((await world.rungs(['guard', '--', 'npm', 'test'])).stderr).toContain(
      'CODE_FINDINGS; adds two numbers (test/sum.test.js)',
    );
  });

  test('gets its arguments with no shell between', async () => {
    const { world } = setUp();
    expect((await world.rungs(['guard', '--', 'echo', '$HOME', '*', ';', '--reuse'])).stdout).toBe(
      '$HOME * ; --reuse\n',
    );
  });

  test('of zero tests is not a pass', async () => {
    const { world, last } = setUp();
    expect((await world.rungs(['guard', '--', 'node', '--test'])).code).toBe(3);
    expect(await last()).toMatchObject({ reason: 'NO_TESTS', class: 'NOT_COUNTED' });
  });

  test('of a missing program says so, and does not use up the allowance', async () => {
    const { world } = setUp();
    for (const _ of [1, 2]) {
      expect(await world.rungs(['guard', '--', 'gate'])).toMatchObject({
        code: 127,
        stderr: expect.stringContaining('no such program'),
      });
    }
  });

  test('that is green but changed the tree names the files, unless they are litter or ignored', async () => {
    const { guard, last } = setUp({
      files: { '~/.rungs/tiers.yaml': 'guard: { ignore: [reports/] }', 'reports/old.txt': '' },
    });
    expect(await guard([], 'touch snapshot.txt')).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('snapshot.txt'),
    });
    expect(await last()).toMatchObject({
      execution: 'COMPLETED',
      reason: 'INPUT_CHANGED',
      changed: ['snapshot.txt'],
      class: 'NOT_COUNTED',
    });
    const litter =
      'mkdir -p a/__pycache__ coverage; touch a/__pycache__/a.pyc coverage/index.html .coverage; date > reports/old.txt';
    expect((await guard([], litter)).code).toBe(0);
  });

  test('takes its failures from a JUnit file, but never from a stale one', async () => {
    const { world, guard, last } = setUp({ files: PROJECT });
    await guard(['--junit', 'out.xml'], 'node --test --test-reporter=junit > out.xml');
    expect(await last()).toMatchObject({
      result: 'red',
      findings: [{ id: expect.stringContaining('adds two numbers') }],
    });
    world.write({ 'sum.js': RIGHT });
    expect(await guard(['--junit', 'out.xml'], 'true')).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('did not write it'),
    });
  });

  test.each([
    ['--timeout', 'soon'],
    ['--timeout', '0'],
    ['--repeat', ' '],
    ['--budget', '2'],
    ['--review', '--budget', '1,5'],
  ])('with %s %s is refused', async (...flags) => {
    const { guard, runs } = setUp();
    expect(await guard(flags)).toMatchObject({ code: 2, stderr: expect.stringMatching(/--(timeout|repeat|budget)/) });
    expect(runs()).toBe(0);
  });
});

describe('an identical run', () => {
  test('is refused with the earlier result and its log, repeats once, and can be reused if green', async () => {
    const { world, guard, runs, last } = setUp();
    await guard([]);
    const first = await last();
    expect(await guard([])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(new RegExp(`was green.*${first.log}`)),
    });
    expect(await last()).toMatchObject({ ...REFUSED, earlier: first.id });
    expect((await guard(['--reuse'])).code).toBe(0);
    expect(await last()).toMatchObject({ execution: 'NOT_STARTED', earlier: first.id });
    expect(runs()).toBe(1);

    expect([(await guard(['--repeat', 'flaky'])).code, (await guard(['--repeat', 'again'])).code, runs()]).toEqual([
      0, 2, 2,
    ]);
    expect(await world.receipts()).toContainEqual(expect.objectContaining({ kind: 'run', excuse: 'flaky' }));
  });

  test('is not reused if red, and after red a claim makes it new', async () => {
    const { world, guard, mark, runs } = setUp();
    const codes = async (flags) => [(await guard(flags, `${mark}; exit 1`)).code, (await guard(flags)).code];
    expect([await codes([]), await codes(['--reuse'])]).toEqual([
      [1, 0],
      [2, 0],
    ]);
    await world.rungs(['claim-fix']);
    expect([await codes([]), await codes([]), runs()]).toEqual([[1, 2], [2, 2], 3]);
  });

  test('is made new by each edit, and not by committing or by what changes with every call', async () => {
    const { world, guard, runs } = setUp({ files: { 'a.txt': '0' } });
    for (const text of '1234') {
      world.write({ 'a.txt': text });
      expect((await guard([])).code).toBe(0);
    }
    world.commit();
    expect((await guard([], undefined, { env: { SHLVL: '9', CODEX_TOOL_CALL_ID: 'x', OLDPWD: '/' } })).code).toBe(2);
    expect(runs()).toBe(4);
  });

  test('is made new by the folder, a variable, the executable, or an ignored input', async () => {
    const { world, mark, runs } = setUp({ files: { '.gitignore': '.env\nnode_modules\nscratch', 'sub/a': '' } });
    const tool = join(world.home, 'tool');
    const install = (extra) => {
      world.write({ [tool]: `#!/bin/sh\n${mark}\n${extra}` });
      chmodSync(tool, 0o755);
    };
    const run = async (options) => (await world.rungs(['guard', '--', tool], options)).code;
    install('');
    const codes = [await run(), await run({ cwd: join(world.cwd, 'sub') }), await run({ env: { DEBUG: '1' } })];
    const changes = [
      () => install('# v2'),
      () => world.write({ '.env': 'A=1' }),
      () => world.write({ 'node_modules/.package-lock.json': '{}' }),
      () => world.write({ scratch: '' }),
    ];
    for (const change of changes) {
      change();
      codes.push(await run());
    }
    expect([codes, runs()]).toEqual([[0, 0, 0, 0, 0, 0, 2], 6]);
  });

  test('is not reused once a plain run of the same tree has contradicted it', async () => {
    const { world } = setUp({ files: { ...PROJECT, 'sum.js': RIGHT } });
    const { send, sample } = hooksOf(world);
    await world.rungs(['guard', '--', 'npm', 'test']);
    await send(sample.ran('call', 'npm test', 1, 'it broke'));
    expect((await world.rungs(['guard', '--reuse', '--', 'npm', 'test'])).stdout).toMatch(/[#ℹ] pass 1/);
  });

  test('is never called so outside git, or after the hours that the table gives', async () => {
    for (const options of [{ git: false }, { files: { '~/.rungs/tiers.yaml': 'guard: { identical_hours: 0 }' } }]) {
      const { world, guard, runs } = setUp(options);
      expect([(await guard([])).code, (await guard([])).code, runs(), (await world.receipts()).length]).toEqual([
        0, 0, 2, 4,
      ]);
    }
  });

  test('of 32 at once on a new home runs exactly once, and 32 different ones all run', async () => {
    const many = async (lineOf) => {
      const { guard, mark, runs } = setUp();
      const all = await Promise.all(Array.from({ length: 32 }, (_, n) => guard([], lineOf(mark, n))));
      return [runs(), all.filter(({ code }) => code === 0).length, all.filter(({ code }) => code === 2).length];
    };
    expect(await many((mark) => `${mark}; sleep 1`)).toEqual([1, 1, 31]);
    expect(await many((mark, n) => `${mark} # ${n}`)).toEqual([32, 32, 0]);
  });
});

describe('a full run', () => {
  test('needs a green focused run of the same tree, an accepted review, or a reason', async () => {
    const { world, guard, runs, last } = setUp();
    const gate = async () => (await world.rungs(['guard', 'gate'])).code;
    expect([(await guard(['--full'])).code, await gate(), runs()]).toEqual([2, 1, 0]);
    expect(await last()).toMatchObject({ execution: 'NOT_STARTED', reason: 'GATE_REQUIRED' });

    const openers = [() => guard([], 'true'), () => guard(['--review'], `echo '{"verdict": "ACCEPT"}'`)];
    for (const [n, open] of openers.entries()) {
      await open();
      expect([await gate(), (await guard(['--full'])).code]).toEqual([0, 0]);
      world.write({ edit: String(n) });
      expect(await gate()).toBe(1);
    }
    expect([(await guard(['--full', '--reason', 'release'])).code, await gate(), runs()]).toEqual([0, 1, 3]);
  });

  test('is any way of running what guard.full lists, and not a part of it', async () => {
    const { world } = setUp({
      files: { ...PROJECT, 'sum.js': RIGHT, '~/.rungs/tiers.yaml': 'guard: { full: [npm test, echo e2e*] }' },
    });
    const codes = [];
    for (const line of ['npm test', 'node --test', 'echo e2e-all', 'node --test test/sum.test.js', 'npm test']) {
      codes.push((await world.rungs(['guard', '--', ...line.split(' ')])).code);
    }
    expect(codes).toEqual([2, 2, 2, 0, 0]);
  });
});

test("a review's verdict gives the exit status, and its cost replaces what was reserved", async () => {
  const { world, guard } = setUp();
  const review = async (text) => (await guard(['--review'], `echo '${text}'`)).code;
  expect(await review('{"verdict": "BLOCK", "findings": [{"id": "null-deref"}], "cost_usd": 0.42}')).toBe(1);
  expect(await world.status()).toMatchObject({ failures_at_rung: 1, spend_usd: 0.42, reserved_usd: 0 });
  expect(await review('Looks fine to me')).toBe(3);
  expect(await world.status()).toMatchObject({ spend_usd: 0.42, reserved_usd: 5, unknown_costs: 1 });
});

test('1 GB of output passes through in under 150 MB of memory, and the log stays bounded', async () => {
  const { world, last } = setUp({
    files: { '~/peak.cjs': "process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS));" },
  });
  const command = `node -r ~/peak.cjs ${RUNGS} guard -- sh -c 'yes a line of test output | head -c 1073741824' | wc -c`;
  const { stdout, stderr } = await world.run('sh', ['-c', command]);
  expect(Number(stdout)).toBe(2 ** 30);
  expect(Number(/peak (\d+)/.exec(stderr)[1]) * 1024).toBeLessThan(150e6);
  expect(statSync((await last()).log).size).toBeLessThanOrEqual(4 * 2 ** 20);
});
