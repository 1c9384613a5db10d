// A real terminal, through tmux, on a server of the test's own.
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { readText } from '../../base/files.ts';
import { quote } from '../../base/shell-words.ts';
import { isRunning } from './processes.ts';
import { RUNGS } from './world.ts';

let serial = 0;

export function terminal(world, argv, env = {}) {
  const socket = join(world.root, `tmux-${serial++}`);
  const tmux = (...args) =>
    spawnSync('tmux', ['-u', '-S', socket, ...args], {
      cwd: world.cwd,
      env: { ...world.env, ...env, SHELL: '/bin/sh' },
      encoding: 'utf8',
    }).stdout;
  tmux('new-session', '-d', '-x', '200', '-y', '80', `${argv.map(quote).join(' ')}; echo "[exit $?]"; read _`);
  // Hung up on, a client goes on writing to its home while that is being removed.
  onTestFinished(() => {
    for (const group of tmux('list-panes', '-a', '-F', '#{pane_pid}').match(/\d+/g) ?? [])
      process.kill(-Number(group), 'SIGKILL');
    tmux('kill-server');
    if (argv[0].endsWith('/codex')) stopSharedServer(world);
  });
  const screen = (...flags) => tmux('capture-pane', '-p', '-J', '-S', '-200', ...flags);
  return {
    screen,
    press: (...keys) => tmux('send-keys', ...keys),
    shows: (pattern) => expect.poll(() => screen(), { timeout: 60_000 }).toMatch(pattern),
  };
}

/** Codex's terminal leaves a server and its updater behind, each with its id in the throwaway home. */
export function stopSharedServer(world) {
  for (const name of ['daemon-updater.pid', 'daemon.pid']) {
    const file = join(world.home, '.codex/app-server-daemon', name);
    const { pid } = JSON.parse(readText(file) || '{}');
    if (pid && isRunning(pid)) process.kill(-pid, 'SIGKILL');
    rmSync(file, { force: true });
  }
}

/** Runs a Rungs command as a person would, and answers its question if `answer` is given. */
export async function asPerson(world, args, { answer, env } = {}) {
  const { shows, press, screen } = terminal(world, [process.execPath, RUNGS, ...args], env);
  await shows(/\[y\/N\]|\[exit \d+\]/);
  if (answer !== undefined) press(answer, 'Enter');
  await shows(/\[exit \d+\]/);
  return { screen: screen(), code: Number(/\[exit (\d+)\]/.exec(screen())[1]) };
}
