// Plays docs/guide.md from top to bottom: each prompt in the real Claude Code, and each command in a terminal.
// With GUIDE_OUTPUT set to a file, it writes what the commands print there, for pasting.
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT, RIGHT, writes, wrong } from '../support/project.ts';
import { terminal } from '../support/terminal.ts';
import { makeWorld, ROOT, RUNGS } from '../support/world.ts';
import { TEST } from './days/stuck.ts';
import { claude } from './rig/claude.ts';
import { say, sh, spawn } from './rig/script.ts';
import { tries } from './steer/claude.ts';

const MEAN = `import assert from 'node:assert';
import test from 'node:test';
import { mean } from '../mean.js';
test('finds the mean', () => assert.equal(mean([1, 2, 6]), 3));`;
const mean = (code) => [sh(writes(`export const mean = (all) => ${code};`, 'mean.js')), TEST];
const fixes = [sh(writes(RIGHT)), say('Mended.')];

/** What the model does on each of the guide's prompts. */
const PROMPTS = {
  'Have a sub-agent fix the failing test.': { main: [spawn('w', { prompt: 'Fix sum.js' }), TEST], w: fixes },
  'Add mean(), with a test.': {
    main: [
      sh(`cat > test/mean.test.js <<'END'\n${MEAN}\nEND`),
      ...['all[0]', 'all[1]', 'all.at(-1)', 'all.length - 1'].flatMap(mean),
    ],
  },
  'Go on.': { main: mean('all.reduce((a, b) => a + b) / all.length') },
};

/** Times, ids and paths differ from run to run, and so does the terminal's width. */
const steady = (text, home) =>
  text
    .replaceAll(home, '~')
    .replace(/\d{4}-\d\d-\d\d( \d\d:\d\d)?|\b[\da-f]{32}\b|\b[\da-f]{8}\b|(?<=127\.0\.0\.1:)\d+/g, '#')
    .replace(/\s+/g, ' ')
    .trim();

test('every command in the guide runs, and prints what the guide shows', { timeout: 300_000 }, async () => {
  const world = makeWorld({ files: { ...PROJECT, '~/bin/rungs': `#!/bin/sh\nexec node ${RUNGS} "$@"\n` } });
  await world.run('chmod', ['+x', join(world.home, 'bin/rungs')]);
  const usage = () => ({ cache_read_input_tokens: 60_000, cache_creation_input_tokens: 4000, output_tokens: 1500 });
  const options = { usage, effort: 'high' };
  // The week before, with no Rungs.
  await claude.run(world, { main: tries(1, 2, 3, 4) }, { ...options, prompt: 'Fix the failing test.' });
  world.write({ 'sum.js': wrong(0) });
  const { env } = await claude.mock(world, {});
  const PATH = `${world.home}/bin:${env.PATH}`;

  const guide = readFileSync(join(ROOT, 'docs/guide.md'), 'utf8');
  const steps = [...guide.matchAll(/^> (.+)$|^\$ (.+)\n((?:(?!\$ |```).*\n)*)/gm)];
  expect(steps.length).toBeGreaterThan(10);
  for (const [, prompt, command, shown] of steps) {
    if (prompt) {
      const args = prompt === 'Go on.' ? ['--continue'] : [];
      expect((await claude.run(world, PROMPTS[prompt], { ...options, prompt, args })).code).toBe(0);
      continue;
    }
    const tty = terminal(world, ['sh', '-c', `stty cols 118; ${command}`], { ...env, PATH, NO_COLOR: '1' });
    await tty.shows(/\[y\/N\]|\[exit \d+\]|Ctrl-C stops/);
    if (/\[y\/N\]/.test(tty.screen())) tty.press('y', 'Enter');
    await tty.shows(/\[exit 0\]|Ctrl-C stops/);
    if (process.env.GUIDE_OUTPUT) appendFileSync(process.env.GUIDE_OUTPUT, `$ ${command}\n${tty.screen().trimEnd()}\n`);

    // A line of dots stands for what the guide leaves out.
    for (const part of shown.split(/^…\n/m))
      expect.soft(steady(tty.screen(), world.home), command).toContain(steady(part, world.home));
  }
});
