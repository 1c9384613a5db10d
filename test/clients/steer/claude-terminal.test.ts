// `session: ladder` with a person at Claude Code's prompt.
import { expect, test } from 'vitest';
import { installed } from '../../support/project.ts';
import { claude } from '../rig/claude.ts';
import { say, sh, tool } from '../rig/script.ts';
import { atPrompt, FIXES, LARGE, moves, OWN, onLadder, R0, R1, R2, R5, ran, times, tries } from './claude.ts';

const STUCK = tries(1, 2, 3);
const answers = (...words) => words.map((word) => say(`${word}.`));
const ANSWERS = { main: answers('One', 'Two', 'Three', 'Four', 'Five', 'Six') };

test('the line under the prompt shows what really runs, before and after a climb', async () => {
  const world = await onLadder();
  let cached = true;
  const usage = () =>
    cached ? LARGE() : { input_tokens: 150_000, cache_read_input_tokens: 0, cache_creation_input_tokens: 0 };
  const uncached = () => {
    cached = false;
    return say('Four.');
  };
  const main = [say('One.'), ...STUCK, say('Two.'), ...FIXES, say('Three.'), uncached, say('Five.')];
  const it = await atPrompt(world, { main }, { usage });

  await it.type('[[main]]', /One\./);
  await it.shows(/Running sonnet\/medium \(R0\): work starts on the lowest rung/);
  await it.type('fix it', /Two\./);
  await it.shows(/Running opus\/medium \(R1\): .*adds two numbers.* still failed after 2 attempts/);
  expect(it.screen()).not.toContain('Running sonnet');
  await it.type('go on', /Three\./);
  await it.type('warm', /Four\./);
  await it.shows(/Running opus\/medium \(R1\): it comes down after a pause/);
  await it.type('cold', /Five\./);
  await it.shows(/Running sonnet\/medium \(R0\)/);
  expect(ran(it)).toEqual([...times(7, R0), ...times(5, R1), R0]);
});

test('the effort that is shown is the one in force', async () => {
  const it = await atPrompt(await onLadder(), { main: [...tries(1, 2, 3, 4, 5), ...answers('One', 'Two')] });
  await it.type('[[main]]', /One\./);
  await it.shows(/Running opus\/medium \(R1\), and high from your next prompt/);
  await it.type('go on', /Two\./);
  await it.shows(/Running opus\/high \(R2\)/);
  expect(ran(it).slice(-2)).toEqual([R1, R2]);
});

test('/model is obeyed, though it names the model that the client had all along, and /clear keeps it', async () => {
  const it = await atPrompt(await onLadder(), { main: [...answers('One', 'Two'), ...STUCK, say('Three.')] });
  await it.type('[[main]]', /One\./);
  await it.type('/model opus', /Your own choice of model holds/);
  await it.type('next', /Two\./);
  await it.shows(/Running opus\/high \(R2\): you chose it/);
  await it.type('fix it', /Three\./);
  await it.type('/clear', /from the next prompt/);
  await it.type('[[main]] afresh', /One\./);
  expect(ran(it)).toEqual([R0, ...times(9, OWN)]);
});

test('the picker holds a model only if one is picked, and /effort holds the effort alone', async () => {
  const it = await atPrompt(await onLadder(), ANSWERS);
  await it.type('/model', /Select model/);
  it.press('Escape');
  await it.shows(/Kept model/);
  await it.type('[[main]]', /One\./);
  await it.type('/effort low', /Your own choice of effort holds/);
  await it.type('next', /Two\./);
  await it.type('/model', /Select model/);
  it.press('Enter');
  await it.shows(/Your own choice of model holds/);
  await it.type('again', /Three\./);
  await it.type('/rungs use auto', /chooses the rung of task main again/);
  await it.type('last', /Four\./);
  expect(ran(it)).toEqual([R0, 'claude-sonnet-5-6/low', 'claude-opus-5-6/low', R0]);
});

test('/rungs shows, moves up until a pass, and holds, and the model reads none of it', async () => {
  const world = await onLadder();
  const it = await atPrompt(world, { main: [say('One.'), ...FIXES, ...answers('Two', 'Three', 'Four')] });
  await it.type('[[main]]', /One\./);
  await it.type('/rungs', /Task main is on R0 after 0 climbs/);
  await it.type('/rungs UP', /on opus\/medium \(R1\) until its checks pass/);
  await it.type('fix it', /Two\./);
  await it.type('next', /Three\./);
  await it.type('/rungs use R4', /R4 only reviews/);
  await it.type('/rungs use  r5', /held on R5/);
  await it.type('last', /Four\./);
  expect(ran(it)).toEqual([R0, R1, R1, R1, R0, R5]);
  expect(it.heardBy('main')).not.toContain('only reviews');
});

test('/rungs approve takes a stuck main agent to the top', async () => {
  const world = await onLadder({ files: { '~/.rungs/tiers.yaml': 'rungs: { R2: null, R3: null }\n' } });
  const it = await atPrompt(world, { main: [...tries(1, 2, 3, 4, 5), ...answers('One', 'Two')] });
  await it.type('/rungs approve', /Nothing waits/);
  await it.type('[[main]]', /One\./);
  await it.shows(/\/rungs approve goes up to R5/);
  await it.type('/rungs approve', /Granted for 12 hours/);
  await it.type('go on', /Two\./);
  expect(ran(it).slice(-2)).toEqual([R1, R5]);
});

test('a climb outlasts a compaction and /clear, and a pass then brings it down', async () => {
  const world = await onLadder();
  const script = {
    main: [...STUCK, say('One.')],
    later: answers('Two'),
    last: [...FIXES, ...answers('Three', 'Four')],
  };
  const it = await atPrompt(world, script);
  await it.type('[[main]]', /One\./);
  await it.type('/compact', /Compacted/);
  await it.type('[[later]]', /Two\./);
  await it.type('/clear', /from the next prompt/);
  await it.type('[[last]]', /Three\./);
  await it.type('next', /Four\./);
  expect([ran(it, 'later'), ran(it, 'last')]).toEqual([[R1], [R1, R1, R1, R0]]);
});

test('a compaction after a pass is the moment to come down', async () => {
  const world = await onLadder();
  const it = await atPrompt(
    world,
    { main: [...STUCK, ...FIXES, say('One.')], later: answers('Two') },
    { usage: LARGE },
  );
  await it.type('[[main]]', /One\./);
  await it.type('/compact', /Compacted/);
  await it.type('[[later]]', /Two\./);
  expect([ran(it, 'later'), (await moves(world)).at(-1)]).toEqual([[R0], ['start', 'R0', 0]]);
});

test("a continued conversation still plans on the person's model, not on the rung's that the client restores", async () => {
  const world = await onLadder();
  const before = await atPrompt(world, ANSWERS, { args: ['--model', 'opus'] });
  await before.type('[[main]]', /One\./);
  await before.type('/exit', /\[exit 0\]/);
  const main = [sh('true'), tool('EnterPlanMode', {}), say('Planned.')];
  const it = await atPrompt(world, { main }, { args: ['--continue'] });
  await it.type('plan it', /Planned\./);
  await it.shows(/plan mode runs on your own model/);
  expect(ran(it)).toEqual([R0, R0, R1]);
});

test('/model holds when it is the very first thing typed', async () => {
  const it = await atPrompt(await onLadder(), ANSWERS);
  await it.type('/model opus', /Set model/);
  await it.type('[[main]]', /One\./);
  expect(ran(it)).toEqual([OWN]);
});

test('as shipped nothing is pinned, and /rungs still answers', async () => {
  const it = await atPrompt(await installed(claude), ANSWERS);
  await it.type('[[main]]', /One\./);
  expect(it.screen()).not.toMatch(/Running|ladder/);
  await it.type('/rungs', /runs on your own model/);
  expect(ran(it)).toEqual([OWN]);
});
