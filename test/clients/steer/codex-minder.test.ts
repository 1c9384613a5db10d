// One minder for each of Codex's servers puts a thread on its rung before the first prompt.
import { existsSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { entryPath } from '../../../clients/settings.ts';
import { flails } from '../days/stuck.ts';
import { codex } from '../rig/codex.ts';
import { say } from '../rig/script.ts';
import { atCodex, OWN, PICK, PICKED, R0, SOON } from './codex.ts';

test("a server's first thread keeps a long cache; each later one starts low, unless the person has chosen", async () => {
  const it = await atCodex({ minded: false });
  const opened = async (open) => {
    const { length } = await it.moves();
    await open();
    await expect.poll(async () => (await it.moves()).length, SOON).toBeGreaterThan(length);
    await it.footerShows(R0);
  };
  it.size.tokens = 100_000;
  expect([await it.turn(), await it.turn()]).toEqual([OWN, OWN]);

  await opened(() => it.keys('/new', 'Enter', 'Enter'));
  expect(await it.turn()).toBe(R0);
  await it.keys('/fork', 'Enter', 'Enter');
  await sleep(500);
  expect(await it.turn()).toBe(R0);
  expect((await it.moves()).at(-1).own).toEqual({ model: 'gpt-6.3-astra', effort: 'high' });

  await opened(() => it.keys('/clear', 'Enter'));
  expect((await it.moves()).at(-1).own).toEqual({ model: 'gpt-6.3-astra', effort: 'high' });
  await it.keys(...PICK);
  expect([await it.turn(), await it.turn()]).toEqual([PICKED, PICKED]);

  // A model that is named at the start is only where the thread would have begun.
  await opened(() => it.reopen('-m', 'gpt-6.2-sol'));
  expect(await it.turn()).toBe(R0);
  for (const command of ['resume', 'fork']) {
    await it.keys('/quit', 'Enter');
    await it.reopen(command, '--last');
    await it.footerShows(R0);
    expect(await it.turn(), command).toBe(R0);
    expect((await it.moves()).at(-1).own.model, command).toBe('gpt-6.2-sol');
  }
  expect(it.minders()).toHaveLength(1);
  expect(it.config().match(/^model(_reasoning_effort)? = .*/gm)).toEqual([
    'model = "gpt-6.3-astra"',
    'model_reasoning_effort = "high"',
  ]);
}, 120_000);

test('a prompt on the command line runs on the own model; the minder ends with an upgrade, Rungs or the server', async () => {
  const it = await atCodex();
  const ends = () => expect.poll(it.minders, SOON).toEqual([]);
  const install = async () => {
    await it.world.rungs(['install', '--client', 'codex', '--session', 'ladder']);
    await expect.poll(it.minders, SOON).toHaveLength(1);
  };
  it.script.given = () => [say('That was given.')];
  await it.reopen('[[given]] Go on.');
  await it.shows(/That was given/);
  expect(it.ranOn('given')).toEqual([OWN]);
  await it.footerShows(R0);

  utimesSync(entryPath(it.world.rungsHome), new Date(), new Date());
  await ends();
  await install();
  await it.world.rungs(['uninstall']);
  await it.footerShows(OWN);
  await ends();
  await install();
  await it.footerShows(R0);
  const { pid } = JSON.parse(readFileSync(join(it.world.home, '.codex/app-server-daemon/daemon.pid'), 'utf8'));
  process.kill(pid, 'SIGTERM');
  await ends();
});

test('where the hooks are not trusted, no thread is moved', async () => {
  const it = await atCodex({ trusted: false });
  await it.keys('/clear', 'Enter');
  await sleep(1000);
  expect(await it.turn()).toBe(OWN);
  expect(await it.moves()).toEqual([]);
  expect(it.minders()).toHaveLength(1);
});

test('/model from before the minder came holds', async () => {
  const it = await atCodex({ minded: false });
  await it.keys(...PICK);
  await it.world.rungs(['mode', 'enforce']);
  await expect.poll(async () => (await it.moves())[0]?.cause, SOON).toBe('chosen');
  expect(await it.turn()).toBe(PICKED);
});

test.for([[['-c', 'model_verbosity="low"']], [['--dangerously-bypass-hook-trust']]])(
  'with %j Codex keeps its thread to itself, and Rungs only watches',
  async ([flags]) => {
    const it = await atCodex();
    await it.keys('/quit', 'Enter');
    await it.reopen(...flags);
    expect(await it.turn(...flails(codex, it.world, 3))).toBe(OWN);
    expect(it.api.heardBy('turn1')).toContain('Hand the failure to a fresh sub-agent');
    expect(await it.turn()).toBe(OWN);
  },
);

test('the minder ends when its home folder is deleted', async () => {
  const it = await atCodex();
  await it.turn();
  await sleep(1000);
  rmSync(it.world.rungsHome, { recursive: true });
  await expect.poll(it.minders, SOON).toEqual([]);
  expect(existsSync(it.world.rungsHome)).toBe(false);
});
