// The transcripts of a stuck day tell the same story as the hooks that watched it.
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { installed } from '../../support/project.ts';
import { filesIn } from '../rig/plugin.ts';
import { attempt, CODEX, fixer, flails, MODULE, TEST, TOOLS } from './stuck.ts';

const climbsIn = (receipts) =>
  receipts.filter(({ move }) => move).map(({ call, move: { from, to, rule } }) => ({ call, from, to, rule }));
const contentsOf = (folder) => filesIn(folder).map((path) => [path, readFileSync(path, 'utf8')]);

describe.each([MODULE, CODEX])('%s', (_, client) => {
  test.each([
    ['the main agent', 'R3', (world) => flails(client, world, 5)],
    ['two writers with an idle one between', 'R1', () => [fixer('w1'), TEST, fixer('idle'), TEST, fixer('w2'), TEST]],
  ])('log --history finds the climb of %s, names a damaged file and writes nothing', async (_, to, steps) => {
    const world = await installed(client);
    await client.run(world, { main: steps(world), idle: [], w1: attempt(1), w2: attempt(2) }, TOOLS);
    const live = climbsIn(await world.receipts());
    expect(live).toEqual([{ call: expect.any(String), from: 'R0', to, rule: 'repeat' }]);

    const folder = join(world.home, client.name === 'claude' ? '.claude/projects' : '.codex/sessions');
    const damaged = filesIn(folder).find((path) => path.endsWith('.jsonl') && !path.includes('subagents'));
    appendFileSync(damaged, '{"type": "cut off in the mid\n');
    const before = contentsOf(world.rungsHome);
    const { code, stdout, stderr } = await world.rungs(['log', '--history', '--json']);

    expect(code, stderr).toBe(0);
    const lines = stdout.trim().split('\n');
    expect(climbsIn(lines.map((line) => JSON.parse(line)))).toEqual(live);
    expect(stderr).toContain(`${damaged}: 1 line skipped`);
    expect(contentsOf(world.rungsHome)).toEqual(before);
  });
});
