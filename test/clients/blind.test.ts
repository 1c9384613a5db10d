// Writers keep ending, and their check is a command that Rungs does not know.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { installed, writes, wrong } from '../support/project.ts';
import { claude } from './rig/claude.ts';
import { codex } from './rig/codex.ts';
import { clientEnv } from './rig/plugin.ts';
import { say, sh, spawn } from './rig/script.ts';

const SECRET = 'made-up-word-4417';

test.each([
  ['Claude Code', claude, './run-checks', './run-checks'],
  ['Codex', codex, 'sh run-checks', 'run-checks'],
])('in %s, status and doctor say so, and the lines that they print end it', async (_, client, line, command) => {
  const files = { 'run-checks': '#!/bin/sh\necho no good\nexit 1\n' };
  const world = await installed(client, { files });
  world.write({ '.env': `API_TOKEN=${SECRET}\n` });
  await world.run('chmod', ['+x', 'run-checks']);
  const attempt = (n) => [
    sh('cat sum.js; git status; node -e 0; node --version'),
    sh(`${writes(wrong(n))}; cat sum.js; node -e 0; ${line} ${SECRET} 2>&1 | tail -${n}`),
    say('Fixed it.'),
  ];
  const script = { w1: attempt(1), w2: attempt(2), idle: [sh('ls'), say('No change.')], w3: attempt(3) };
  await client.run(world, { ...script, main: [spawn('w1'), spawn('w2'), spawn('idle')] });
  expect((await world.status()).blind).toBeNull();

  await client.run(world, { ...script, main: [spawn('w3')] });
  const { blind } = await world.status();
  expect(blind).toMatchObject({ writers_ended: 3, command, runs: 3 });
  for (const args of [['status'], ['doctor', '--client', client.name]]) {
    const { stdout } = await world.rungs(args, { env: clientEnv(world) });
    for (const part of ['The ladder is blind', blind.table_lines, blind.table_file]) expect(stdout).toContain(part);
    expect(stdout).not.toContain(SECRET);
  }

  world.write({ [blind.table_file]: `${readFileSync(blind.table_file, 'utf8')}\n${blind.table_lines}\n` });
  await client.run(world, { main: [sh(line)] });
  expect((await world.receipts()).filter(({ kind }) => kind === 'check')).toMatchObject([{ result: 'red' }]);
  expect((await world.status()).blind).toBeNull();
});
