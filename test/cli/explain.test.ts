import { expect, test } from 'vitest';
import { hooksOf } from '../support/hooks.ts';
import { failTimes } from '../support/project.ts';
import { makeWorld } from '../support/world.ts';

test('explain gives the steps of a past decision, a spawn and a shell line, and records nothing', async () => {
  const world = makeWorld({ files: { '~/.rungs/tiers.yaml': 'mode: enforce' } });
  const explain = async (...args) => (await world.rungs(['explain', ...args])).stdout;
  expect(await world.rungs(['explain'])).toMatchObject({ code: 2, stderr: expect.stringContaining('no decision yet') });
  await failTimes(world, 2);
  await hooksOf(world).spawn({ model: 'sonnet' });
  await world.rungs(['guard', '--', 'false', 'again']);
  const receipts = await world.receipts();
  const { id, trace } = receipts.find(({ kind }) => kind === 'spawn');

  const past = await explain(id.slice(0, 8));
  expect(past).toBe(await explain());
  expect(past.split('\n').slice(1, -2)).toEqual([
    expect.stringContaining('2. Earlier: Task main climbed'),
    ...trace.map((step, at) => `${at + 3}. ${step}`),
  ]);
  expect(await explain('--model', 'gpt-6.2-sol', '--effort', 'xhigh')).toMatch(
    /4\. .*gpt-6.2-sol\/xhigh, which is above R1.*\n.*gpt-6.2-sol\/medium.*\n6\. Decision: rewrite \[above-rung\]/,
  );
  expect(await explain('--', 'pytest | tail; claude -p x --model haiku')).toMatch(
    /pytest, tail, claude.*runner's summary.*deny \[below-rung\].*claude --model opus --effort medium -p x/s,
  );
  expect(await explain('rungs trust')).toMatch(/It is denied.*a person's decision/);
  expect(await world.receipts()).toEqual(receipts);
});

test.each([
  ['a class tag', { prompt: 'Fix it [class:critical]' }],
  ['a class tag and a cheaper model', { prompt: 'Fix it [class:critical]', model: 'haiku' }],
  ['a class tag on a named task', { prompt: 'Fix it [class:critical] [task:auth]', model: 'sonnet' }],
  ['the top rung', { prompt: 'Fix it', model: 'fable' }],
  ['a reviewer', { prompt: 'Review the change', subagent_type: 'code-reviewer' }],
])('explain takes the same steps as the hook for %s', async (_, input) => {
  const world = makeWorld({ files: { '~/.rungs/tiers.yaml': 'mode: enforce' } });
  const { prompt, model, subagent_type: type } = input;
  const flags = ['--prompt', prompt, ...(model ? ['--model', model] : []), ...(type ? ['--type', type] : [])];
  const { stdout } = await world.rungs(['explain', ...flags]);
  await hooksOf(world).spawn({ ...input, description: prompt }, { model: 'opus', effort: { level: 'xhigh' } });

  const { trace, action, rule } = (await world.receipts()).find(({ kind }) => kind === 'spawn');
  const steps = stdout
    .trim()
    .split('\n')
    .map((line) => line.replace(/^\d+\. /, ''));
  expect(steps.slice(-1 - trace.length)).toEqual([...trace, `Decision: ${action} [${rule}].`]);
});

test.each(['enforce', 'warn'])(
  'in %s, explain says what the hook says of a line that must be guarded',
  async (mode) => {
    const world = makeWorld({ files: { '~/.rungs/tiers.yaml': `mode: ${mode}\nguard: { require: [npm test] }` } });
    const { send, sample } = hooksOf(world);
    const { stdout } = await world.rungs(['explain', '--', 'npm test']);
    const { permissionDecisionReason: denial, systemMessage } = await send(sample.shell('call', 'npm test'));
    expect(denial ?? systemMessage).toContain('[guard-required]');
    expect(stdout).toContain(denial ? `It is denied. ${denial}` : systemMessage);
  },
);
