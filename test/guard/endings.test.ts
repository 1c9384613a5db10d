import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { isRunning } from '../support/processes.ts';
import { setUp } from './set-up.ts';

describe('a run that does not finish', () => {
  test('by its timeout is ended with its grandchildren, even those that ignore TERM', async () => {
    const { guard, last } = setUp();
    const line = `setsid sh -c 'trap "" TERM; echo $$; sleep 600' & sleep 600`;
    for (const _ of ['first', 'not used up']) {
      const { code, stdout } = await guard(['--timeout', '1s'], line);
      expect([code, isRunning(Number(stdout))]).toEqual([3, false]);
    }
    expect(await last()).toMatchObject({ execution: 'INTERRUPTED', reason: 'TIMEOUT', class: 'NOT_COUNTED' });
  });

  test.each([
    ['SIGINT', 130],
    ['SIGTERM', 143],
    ['SIGHUP', 129],
  ])('by %s passes it on, and writes its final receipt', async (signal, code) => {
    const { start, last } = setUp();
    const { child, first } = await start([], 'echo $$; exec sleep 600');
    child.kill(signal);
    expect([(await once(child, 'exit'))[0], isRunning(Number(first))]).toEqual([code, false]);
    expect(await last()).toMatchObject({ execution: 'INTERRUPTED', reason: 'SIGNAL' });
  });

  test('by kill -9 is closed by the next run, which goes ahead', async () => {
    const { world, start, guard } = setUp();
    const line = 'echo $$; test -e ~/again || exec sleep 600';
    const { child, first } = await start([], line);
    expect(await guard([], line)).toMatchObject({ code: 2, stderr: expect.stringContaining('under way') });
    for (const pid of [child.pid, Number(first)]) process.kill(pid, 'SIGKILL');
    world.write({ '~/again': '' });
    expect((await guard([], line)).code).toBe(0);
    expect((await world.receipts()).flatMap(({ reason }) => reason ?? [])).toEqual([
      'BUDGET_EXHAUSTED',
      'PROCESS_GONE',
      'NONE',
    ]);
  });

  test('frees what it reserved on reconcile', async () => {
    const { world, start } = setUp();
    const { child, first } = await start(['--review', '--budget', '2'], 'echo $$; exec sleep 600');
    expect((await world.rungs(['guard', 'reconcile'])).stdout).toContain('Closed 0 runs');
    expect((await world.status()).reserved_usd).toBe(2);
    for (const pid of [child.pid, Number(first)]) process.kill(pid, 'SIGKILL');
    await once(child, 'exit');
    expect((await world.rungs(['guard', 'reconcile'])).stdout).toContain('$2.00 is free again');
    expect((await world.status()).reserved_usd).toBe(0);
  });
});

test('a lock whose holder was killed does not hang the next run', async () => {
  const { world, guard } = setUp();
  await guard([], 'true');
  const folder = join(world.rungsHome, 'ledger');
  await world.run('mkdir', [join(folder, `${readdirSync(folder)[0]}.lock`)]);
  expect((await guard([])).code).toBe(0);
});
