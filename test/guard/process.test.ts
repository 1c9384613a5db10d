import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findProgram, type Launch, runProcess } from '../../guard/process/run.ts';
import { openLog } from '../../ledger/logs.ts';
import { shippedTable } from '../support/table.ts';
import { makeWorld } from '../support/world.ts';

const entryPoints = [join(import.meta.dirname, 'process-driver.ts')];
const driver = buildSync({ entryPoints, bundle: true, platform: 'node', write: false }).outputFiles[0]?.text ?? '';
const isAlive = (pid: string) =>
  /^[^Z]/.test(spawnSync('ps', ['-o', 'state=', '-p', pid], { encoding: 'utf8' }).stdout.trim());

/** Counts signals, and leaves a while after the first. */
const COUNTER = `
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => {
    console.log(name);
    setTimeout(() => process.exit(0), 400);
  });
  console.log('ready');
  setTimeout(() => {}, 60000);`;

function setUp(files = {}) {
  const world = makeWorld({ git: false, files: { 'driver.cjs': driver, 'counter.cjs': COUNTER, ...files } });
  const { cwd, env } = world;
  return {
    ...world,
    async direct(argv: string[], more: Partial<Launch> = {}) {
      const log = openLog(join(cwd, 'logs'), 'run', shippedTable());
      const ending = await runProcess({ argv, cwd, env, log, show: false, input: '', ...more });
      return { ending, text: log.close() };
    },
    shell: (line: string, input = '') => world.run('sh', ['-c', line], { input }),
    result: () => JSON.parse(readFileSync(join(cwd, 'result.json'), 'utf8')),
  };
}

test('passes stdin, both streams and the exit code, with no shell between', async () => {
  const { shell, result, cwd } = setUp();
  const shown = await shell(`node driver.cjs sh -c 'cat; echo "$0" > /dev/stderr; exit 7' '$HOME *'`, 'in\n');
  expect(shown).toEqual({ code: 0, stdout: 'in\n', stderr: '$HOME *\n' });
  expect(result().ending).toEqual({ kind: 'exited', code: 7 });
  expect(result().text.split('\n').sort()).toEqual(['', '$HOME *', 'in']);
  expect(readdirSync(join(cwd, 'logs')).sort()).toEqual(['.pruned', 'run.log']);
});

test('gives the command no socket, which a sandbox may not let it use', async () => {
  const script = 'console.log([0, 1, 2].some((fd) => fs.fstatSync(fd).isSocket()))';
  expect((await setUp().direct(['node', '-e', script])).text).toBe('false\n');
});

test('feeds a long input and hands stdout alone to the callback', async () => {
  const chunks: Buffer[] = [];
  const input = 'é'.repeat(500_000);
  await setUp().direct(['sh', '-c', 'cat; echo other >&2'], { input, onStdout: (chunk) => chunks.push(chunk) });
  expect(Buffer.concat(chunks).toString()).toBe(input);
});

test.each([
  ['no-such-program', 'no such program'],
  ['', 'no such program'],
  ['./plain', 'not executable'],
  ['./crlf', 'interpreter'],
])('says why "%s" cannot run', async (program, reason) => {
  const { direct, cwd } = setUp({ plain: '', crlf: '#!/bin/sh\r\n' });
  chmodSync(join(cwd, 'crlf'), 0o755);
  expect((await direct([program])).ending).toEqual({ kind: 'missing', message: expect.stringContaining(reason) });
});

test('reports a command that a signal killed', async () => {
  expect((await setUp().direct(['sh', '-c', 'kill -9 $$'])).ending).toEqual({ kind: 'signalled', signal: 'SIGKILL' });
});

test('a timeout beyond the range of timers does not fire', async () => {
  expect((await setUp().direct(['sleep', '0.1'], { timeoutMs: 2 ** 40 })).ending).toEqual({ kind: 'exited', code: 0 });
});

test('a timeout ends grandchildren that ignore TERM, left the session or lost their parent', async () => {
  const { direct } = setUp({
    'family.sh': `
      (trap '' TERM; exec env -i sleep 60) & echo $!
      node -e 'const c = child_process.spawn("sleep", ["60"], { detached: true, stdio: "ignore" }); c.unref(); console.log("" + c.pid)'
      wait`,
  });
  const { ending, text } = await direct(['sh', 'family.sh'], { timeoutMs: 3000 });
  expect(ending).toEqual({ kind: 'timeout' });
  expect(text.trim().split('\n').map(isAlive)).toEqual([false, false]);
});

test('an abort ends the command', async () => {
  const controller = new AbortController();
  const more = { signal: controller.signal, onStdout: () => controller.abort() };
  expect(await setUp().direct(['node', 'counter.cjs'], more)).toEqual({
    ending: { kind: 'signalled', signal: 'SIGTERM' },
    text: 'ready\nSIGTERM\n',
  });
});

test('a background process that holds the output is neither awaited nor ended', async () => {
  const { ending, text } = await setUp().direct(['sh', '-c', 'sleep 600 & echo $!']);
  onTestFinished(() => void process.kill(Number.parseInt(text, 10)));
  expect([ending, isAlive(text.trim())]).toEqual([{ kind: 'exited', code: 0 }, true]);
});

test.each(
  (['SIGINT', 'SIGTERM', 'SIGHUP'] as const).flatMap((signal) => ['process', 'group'].map((to) => ({ signal, to }))),
)('$signal to the $to reaches the command once', async ({ signal, to }) => {
  const { cwd, env, result } = setUp();
  const guard = spawn('node', ['driver.cjs', 'node', 'counter.cjs'], { cwd, env, detached: true });
  await once(guard.stdout, 'data');
  process.kill((to === 'group' ? -1 : 1) * Number(guard.pid), signal);
  await once(guard, 'close');
  expect(result()).toMatchObject({ ending: { kind: 'signalled', signal }, text: `ready\n${signal}\n` });
});

test.runIf(process.platform === 'linux')('at a terminal, the command reads it and gets Ctrl-C once', async () => {
  const { cwd, env, result } = setUp({ 'ask.sh': 'read word < /dev/tty; echo "got $word"; exec node counter.cjs' });
  const terminal = spawn('script', ['-qc', 'exec node driver.cjs sh ask.sh', '/dev/null'], { cwd, env });
  let screen = '';
  terminal.stdout.on('data', (chunk) => (screen += chunk));
  terminal.stdin.write('yes\n');
  await vi.waitUntil(() => screen.includes('ready'), 60_000);
  terminal.stdin.write('\x03');
  await once(terminal, 'close');
  expect(result()).toMatchObject({ ending: { kind: 'signalled', signal: 'SIGINT' }, text: 'got yes\nready\nSIGINT\n' });
});

test('runs to the end after its reader has left', async () => {
  const { shell, result } = setUp();
  expect(await shell('node driver.cjs seq 300000 | head -1')).toEqual({ code: 0, stdout: '1\n', stderr: '' });
  expect([result().ending, result().text.slice(-7)]).toEqual([{ kind: 'exited', code: 0 }, '300000\n']);
});

test.each([150_000, 1e9])('passes %i bytes to a slow reader in bounded memory', async (bytes) => {
  const { shell, result } = setUp();
  const { stdout } = await shell(`node driver.cjs head -c ${bytes} /dev/zero | (sleep 1; wc -c)`);
  expect(Number(stdout)).toBe(bytes);
  expect(result().text.length).toBeLessThanOrEqual(4 << 20);
  if (process.platform === 'linux') expect(result().peakMb).toBeLessThan(150);
});

test('finds a program from the given folder and PATH', () => {
  const { cwd } = setUp({ 'bin/tool': '', 'bin/plain': '' });
  const tool = join(cwd, 'bin/tool');
  chmodSync(tool, 0o755);
  const found = ['tool', 'bin/tool', './tool', 'plain', 'sh'].map((name) => findProgram(name, cwd, { PATH: 'bin' }));
  expect(found).toEqual([tool, tool, undefined, undefined, undefined]);
});
