import { expect, test } from 'vitest';
import { browse, dashboard } from '../support/page.ts';
import { installed } from '../support/project.ts';
import { claude } from './rig/claude.ts';
import { say, spawn } from './rig/script.ts';
import { atPrompt } from './steer/claude.ts';

test("after a no in Claude Code's dialog, nobody waits on the page, in status or in the log", async () => {
  const world = await installed(claude);
  const main = [spawn('w', { model: 'fable', run_in_background: undefined }), say('Understood.')];
  const it = await atPrompt(world, { main, w: [] });
  const { text, open } = await browse(world, (await dashboard(world)).url);
  await it.type('[[main]]', /Do you want/);
  await text('.card.waiting').toContain('approval for R5');

  const answered = () => {
    if (/Do you want/.test(it.screen())) it.press('Escape');
    return it.screen();
  };
  await expect.poll(answered, { timeout: 60_000, interval: 1000 }).toMatch(/Interrupted/);
  await text('.cards').toBe('Nobody waits for you, and nothing is stuck.');
  await open('main');
  await text('.timeline').toContain('You said no, so that sub-agent did not start.');
  expect(await world.status()).toMatchObject({ needs_approval: false, live_agents: 0, grants: [] });

  await it.type('go on without it', /Understood\./);
  expect((await world.rungs(['log'])).stdout.match(/You said no/g)).toHaveLength(1);
  expect(it.ranOn('w')).toBeUndefined();
});
