// Shell lines for a task at R0 in enforce, through the installed hook script and its filter.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { claudeSamples } from '../../clients/claude/samples.ts';
import lines from '../fixtures/launch-lines.json' with { type: 'json' };
import { failTimes, installed } from '../support/project.ts';

async function setUp(options) {
  const world = await installed({ name: 'claude' }, options);
  let serial = 0;
  async function denial(line, { client = 'claude', env } = {}) {
    const input = JSON.stringify(claudeSamples(world.cwd, 'session').shell(`call-${serial++}`, line));
    const { stdout } = await world.run(join(world.rungsHome, 'bin/hook'), [client, 'shell'], { input, env });
    const { hookSpecificOutput: reply, systemMessage = '' } = JSON.parse(stdout || '{}');
    expect(systemMessage, line).not.toMatch(/Rungs (failed|could not run)/);
    expect(reply?.updatedInput, line).toBeUndefined();
    return reply?.permissionDecisionReason;
  }
  async function deniedOf(all, options) {
    const denied = [];
    for (const line of all) if (await denial(line, options)) denied.push(line);
    return denied;
  }
  return { world, denial, deniedOf };
}

describe.each(['claude', 'codex'])('from %s', (client) => {
  test('every held line is denied', async () =>
    expect(await (await setUp()).deniedOf(lines.held, { client })).toEqual(lines.held));
  test('every free line runs', async () => expect(await (await setUp()).deniedOf(lines.free, { client })).toEqual([]));
});

test('the line that a denial gives is let through, on a higher rung too', async () => {
  const { world, denial } = await setUp();
  await failTimes(world, 4);
  const held = [
    'claude -p "it\'s" --model=sonnet --fallback-model haiku',
    'CLAUDE_CODE_EFFORT_LEVEL=low claude -p x',
    'npx @openai/codex exec -m gpt-6.2-sol -c model_reasoning_effort=low x',
  ];
  const given = await Promise.all(held.map(async (line) => /Run this instead: `(.*)`/.exec(await denial(line))[1]));
  expect(given).toEqual([
    'claude --model opus --effort high -p "it\'s"',
    'CLAUDE_CODE_EFFORT_LEVEL=high claude --model opus --effort high -p x',
    'npx @openai/codex exec -c model=gpt-6.2-sol -c model_reasoning_effort=high x',
  ]);
  for (const line of given) expect(await denial(line), line).toBeUndefined();
});

test('a launch that names no model runs only if its default is known to fit', async () => {
  const { deniedOf } = await setUp({
    files: {
      '.claude/settings.json': { model: 'sonnet' },
      'dear/.claude/settings.json': { env: { ANTHROPIC_MODEL: 'opus' } },
      'dear.json': { effortLevel: 'max' },
      '~/.codex/config.toml': 'model = "gpt-6.1-terra"\n',
      '~/.codex/deep.config.toml': 'model_reasoning_effort = "xhigh"\n',
    },
  });
  const held = [
    'cd dear && claude -p x',
    'cd "$D" && claude -p x',
    'claude --settings dear.json -p x',
    'claude --continue -p x',
    'claude $FLAGS -p x',
    'codex -p deep exec x',
    'codex exec resume --last',
    'codex exec -p "$P" x',
  ];
  expect(await deniedOf(['claude -p x', 'claude -p "$TASK"', 'codex exec x', ...held])).toEqual(held);
  expect(
    await deniedOf(['claude -p x', 'env -u ANTHROPIC_MODEL claude -p x'], { env: { ANTHROPIC_MODEL: 'fable' } }),
  ).toEqual(['claude -p x']);
});

test("in warn mode a launch runs, and a person's command is still denied", async () => {
  const { deniedOf } = await setUp({ mode: 'warn' });
  expect(await deniedOf(['claude --model fable -p x', 'rungs mode enforce', 'rungs mode warn'])).toEqual([
    'rungs mode warn',
  ]);
});
