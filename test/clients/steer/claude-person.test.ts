// A person's choice at Claude Code's prompt outlasts whatever else happens in the session.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { readText } from '../../../base/files.ts';
import { say, sh, tool } from '../rig/script.ts';
import { atPrompt, OWN, onLadder, R0, R1, R2, ran, tries } from './claude.ts';

const answers = (...words) => words.map((word) => say(`${word}.`));
const skill = (name, sets) => ({
  [`~/.claude/skills/${name}/SKILL.md`]: `---\nname: ${name}\ndescription: A skill\n${sets}\n---\nDo it.\n`,
});

test('/model holds when it is typed while the agent works', async () => {
  let release = (_?) => {};
  const held = new Promise((resolve) => (release = resolve));
  const it = await atPrompt(await onLadder(), { main: [() => held.then(() => sh('true')), ...answers('One', 'Two')] });
  for (const text of ['[[main]]', '/model opus']) {
    it.press('-l', text);
    await expect.poll(() => it.screen(), { timeout: 30_000 }).toContain(text);
    await sleep(200);
    it.press('Enter');
    await expect.poll(() => ran(it).length, { timeout: 30_000 }).toBe(1);
  }
  await it.shows(/Set model to/);
  release();
  await it.shows(/One\./);
  await it.type('next', /Two\./);
  // The effort can change only with the next prompt.
  expect(ran(it)).toEqual([R0, R1, OWN]);
});

test("/model outlasts another session's order, /branch, and a visit to another repository", async () => {
  const world = await onLadder();
  world.git('init', '-q', 'vendor');
  const main = [say('One.'), sh('cd vendor'), ...answers('Two', 'Three')];
  const it = await atPrompt(world, { main, later: answers('Four') });
  await it.type('/model opus', /Your own choice of model holds/);
  const other = await atPrompt(world, { main: answers('Other') });
  await other.type('/rungs use auto', /chooses the rung/);
  await it.type('[[main]]', /One\./);
  await it.type('go there', /Two\./);
  await it.type('stay', /Three\./);
  await it.type('/branch', /Branched/);
  await it.type('[[later]]', /Four\./);
  expect([...ran(it), ...ran(it, 'later')]).toEqual([OWN, OWN, OWN, OWN, OWN]);
});

test('a skill that the person types runs on what it names, for one turn, and one that the agent loads does not', async () => {
  const files = { ...skill('cheap', 'model: haiku'), ...skill('deep', 'model: opus'), ...skill('hard', 'effort: max') };
  const main = [...answers('One', 'Two', 'Three', 'Four'), tool('Skill', { skill: 'deep' }), say('Five.')];
  const args = ['--model', 'opus', '--effort', 'high', '--allowedTools', 'Skill'];
  const it = await atPrompt(await onLadder({ files }), { main }, { args });
  await it.type('[[main]]', /One\./);
  await it.type('/cheap', /Two\./);
  await it.type('/deep', /Three\./);
  await it.type('/hard', /Four\./);
  await it.type('next', /Five\./);
  expect(ran(it)).toEqual([R0, 'claude-haiku-5-5/high', OWN, 'claude-sonnet-5-6/max', R0, R0]);
});

test('/rungs use follows the session to a new branch, and leaves the old one free', async () => {
  const world = await onLadder();
  const it = await atPrompt(world, { main: [sh('git checkout -qb feature'), ...answers('One', 'Two')] });
  await it.type('/rungs help', /let Rungs choose again/);
  await it.type('/rungs use opus[1m]/high', /Your order holds from the next request/);
  await it.type('[[main]]', /One\./);
  await it.type('next', /Two\./);
  expect(ran(it)).toEqual([R2, R2, R2]);
  expect([(await world.status('--task', 'main')).held, (await world.status()).held.rung]).toEqual([null, 'R2']);
});

test('the line shows the effort that maxEffortLevel allows, and a table that breaks is mentioned', async () => {
  const world = await onLadder({ files: { '~/.claude/settings.json': { maxEffortLevel: 'low' } } });
  const it = await atPrompt(world, { main: [...tries(1, 2, 3), ...answers('One', 'Two')] });
  await it.type('[[main]]', /One\./);
  await it.shows(/Running opus\/low \(under R1\):/);
  expect(it.last()).toBe(R1.replace('medium', 'low'));
  world.write({ '~/.rungs/tiers.yaml': `${readText(`${world.rungsHome}/tiers.yaml`)}\nidle_huors: 3\n` });
  await it.type('next', /idle_huors/);
});
