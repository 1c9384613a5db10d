// Windows' branches, as far as another system can run them: no FIFO, no witness process, and taskkill for the tree.
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { userHome } from '../../base/home.ts';
import { runProcess } from '../../guard/process/run.ts';
import { openLog } from '../../ledger/logs.ts';
import { shippedTable } from '../support/table.ts';
import { makeWorld } from '../support/world.ts';

test('output is kept, and an early end goes through taskkill, with no POSIX tool on the PATH', async () => {
  const world = makeWorld({ git: false, files: { 'bin/taskkill': '#!/bin/sh\necho "$@" > "$0.args"; kill -9 $2\n' } });
  chmodSync(join(world.cwd, 'bin/taskkill'), 0o755);
  vi.stubEnv('PATH', join(world.cwd, 'bin'));
  vi.spyOn(process, 'platform', 'get').mockReturnValue('win32');
  world.defer(() => void vi.unstubAllEnvs().restoreAllMocks());

  const log = openLog(world.home, 'run', shippedTable());
  const timeUp = new AbortController();
  const script = 'console.log(fs.fstatSync(1).isFIFO() ? "fifo" : "own pipe"); setInterval(() => {}, 1000)';
  const ending = await runProcess({
    argv: [process.execPath, '-e', script],
    cwd: world.cwd,
    env: {},
    log,
    show: false,
    signal: timeUp.signal,
    onStdout: () => timeUp.abort(),
  });
  expect([ending.kind, log.close(), readFileSync(join(world.cwd, 'bin/taskkill.args'), 'utf8')]).toEqual([
    'signalled',
    'own pipe\n',
    expect.stringMatching(/^\/pid \d+ \/t \/f/),
  ]);
  expect(userHome({ HOME: '/c/bash', USERPROFILE: 'C:\\Users\\me' })).toBe('C:\\Users\\me');
});
