// The person stays in charge of Codex's main agent.
import { expect, test } from 'vitest';
import { asPerson, stopSharedServer } from '../../support/terminal.ts';
import { flails } from '../days/stuck.ts';
import { codex } from '../rig/codex.ts';
import { say, sh } from '../rig/script.ts';
import { atCodex, OWN, PICK, PICKED, R0, R1 } from './codex.ts';

test("plan mode runs on the person's model, and its end is not taken for their choice", async () => {
  const it = await atCodex();
  for (const when of ['before the first prompt', 'later']) {
    await it.keys('BTab');
    await it.footerShows('gpt-6.3-astra/medium');
    expect(await it.turn(), when).toBe('gpt-6.3-astra/medium');
    await it.keys('BTab');
    await it.footerShows(R0);
    expect(await it.turn(), when).toBe(R0);
  }
  expect((await it.moves()).at(-1).own).toEqual({ model: 'gpt-6.3-astra', effort: 'high' });
  await asPerson(it.world, ['mode', 'warn']);
  await it.footerShows(OWN);
});

test('/model between turns holds through a climb, until `rungs use`; watch gives the model back', async () => {
  const it = await atCodex();
  await it.turn();
  await it.keys(...PICK);
  expect(await it.turn(...flails(codex, it.world, 5))).toBe(PICKED);
  expect(await it.turn()).toBe(PICKED);

  await asPerson(it.world, ['use', 'R0']);
  await it.footerShows(R0);
  expect(await it.turn()).toBe(R0);
  await asPerson(it.world, ['mode', 'enforce', '--session', 'watch']);
  await it.footerShows(PICKED);
  await expect.poll(it.minders, { timeout: 10_000 }).toEqual([]);
  expect(await it.turn()).toBe(PICKED);
});

test('/model in mid-turn holds', async () => {
  const it = await atCodex();
  await it.turn(async () => {
    await it.keys(...PICK);
    return say('That was turn1.');
  });
  expect(await it.turn()).toBe(PICKED);
});

test('an interrupted turn keeps its climb', async () => {
  const it = await atCodex();
  await it.begin([...flails(codex, it.world, 3), () => it.keys('Escape').then(() => say(''))]);
  await it.footerShows(R1);
  expect(await it.turn()).toBe(R1);
});

test("a compaction, a resume and a fork do not forget the person's model across a new server", async () => {
  const it = await atCodex();
  await it.turn();
  await it.keys('/compact', 'Enter');
  await it.shows(/compacted/i);
  expect(await it.turn()).toBe(R0);

  for (const command of ['resume', 'fork']) {
    await it.keys('/quit', 'Enter');
    stopSharedServer(it.world);
    await it.reopen(command, '--last');
    await it.turn();
    expect(await it.turn(), command).toBe(R0);
    expect((await it.moves()).at(-1).own.model, command).toBe('gpt-6.3-astra');
  }
}, 120_000);

test('a prompt that was queued behind a stuck turn runs one rung up', async () => {
  const it = await atCodex();
  it.script.queued = [say('That was the queued one.')];
  await it.begin([
    () => it.keys('[[queued]] And then this.', 'Tab').then(() => sh('true')),
    ...flails(codex, it.world, 3),
  ]);
  await it.shows(/That was the queued one/);
  expect(it.ranOn('queued')).toEqual([R1]);
});

test("a change of effort alone holds, and is not taken for a choice of Rungs' model", async () => {
  const it = await atCodex({ own: 'gpt-6.3-astra' });
  await it.footerShows(R0);
  await it.keys('/model', 'Enter', 'Enter', 'Down', 's');
  await it.turn();
  expect(await it.turn()).toBe('gpt-6.1-terra/high');
  expect((await it.moves()).at(-1).own).toEqual({ model: 'gpt-6.3-astra', effort: 'high' });
});
