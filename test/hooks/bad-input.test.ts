// Whatever comes in: never a crash, and never a reply that the client would reject.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import * as z from 'zod/mini';
import { clients } from '../../clients/index.ts';
import { handle } from '../../hooks/handle.ts';
import lines from '../fixtures/launch-lines.json' with { type: 'json' };
import { junk, mostly, pieces, runs, someOf } from '../support/arbitrary.ts';
import { hooksOf } from '../support/hooks.ts';
import { shippedTable } from '../support/table.ts';
import { makeWorld } from '../support/world.ts';

const shellLine = fc.oneof(
  pieces(
    ...'claude |codex exec |--model |-c |opus |model=|npm test|rungs |trust|$(|)|`|"|\'|;|&&|\n|<<E\n|E\n|sh -c |cd |$X|{ |}|for a in b; do |done|--settings |__proto__=1 |\\'.split(
      '|',
    ),
    ' | ',
  ),
  fc
    .tuple(fc.constantFrom(...lines.held, ...lines.free), fc.nat(60), fc.nat(4))
    .map(([line, at, cut]) => line.slice(0, at) + line.slice(at + cut)),
);

/** What each client's page says that it takes. Codex lets a spawn through beside any unknown key. */
const text = z.string().check(z.minLength(1));
const replyOf = (hookEventName, ...decisions) =>
  z.strictObject({
    systemMessage: z.optional(text),
    hookSpecificOutput: z.optional(
      z.union(
        [
          {},
          ...(hookEventName === 'PreToolUse'
            ? [{ permissionDecision: z.literal('deny'), permissionDecisionReason: text }, ...decisions]
            : []),
        ].map((own) =>
          z.strictObject({ hookEventName: z.literal(hookEventName), additionalContext: z.optional(text), ...own }),
        ),
      ),
    ),
  });
const claudeInput = z.looseObject({ model: text, effort: text });
const REPLIES = {
  claude: (event) =>
    replyOf(
      event,
      { updatedInput: claudeInput },
      { permissionDecision: z.literal('ask'), permissionDecisionReason: text, updatedInput: z.optional(claudeInput) },
    ),
  codex: (event) =>
    replyOf(event, {
      permissionDecision: z.literal('allow'),
      updatedInput: z.looseObject({ model: text, reasoning_effort: text }),
    }),
};

describe.each(['claude', 'codex'])('%s', (name) => {
  async function survives(arbitrary, numRuns) {
    const world = makeWorld({
      git: false,
      files: { '~/.rungs/tiers.yaml': 'mode: enforce\nlimits: { max_live_agents: 40 }' },
    });
    const kinds = new Set();
    const property = fc.asyncProperty(arbitrary, async (fields) => {
      const payload = JSON.parse(JSON.stringify({ session_id: 's', cwd: world.cwd, ...fields }));
      const { rest, ...reply } = await handle(clients[name], payload, world.env);
      await rest?.();
      const sent = JSON.parse(JSON.stringify(clients[name].write(payload, reply)));
      expect(REPLIES[name](payload.hook_event_name).safeParse(sent).success, JSON.stringify(sent)).toBe(true);
      // A refusal of bad input names its cause. Anything else that is thrown is a fault.
      expect(`${reply.deny} ${reply.message}`).not.toMatch(/Rungs failed: (?!The )/);
      kinds.add(Object.keys(reply).find((key) => reply[key]));
    });
    await fc.assert(property, runs(numRuns));
    expect((await world.rungs(['log'])).stderr).toBe('');
    return [...kinds];
  }

  test('any payload', async () => {
    const models = ['sonnet', 'opus', 'fable', 'gpt-6.2-sol', 'gpt-6.1-terra'];
    const events = [
      ...'Agent Agent spawn_agent spawn_agent Bash Skill Workflow SendMessage followup_task resume_agent SubagentHandback'
        .split(' ')
        .map((tool) => ['PreToolUse', tool]),
      ...'Agent spawn_agent Bash ReportFindings TaskStop wait_agent'.split(' ').map((tool) => ['PostToolUse', tool]),
      ['PostToolUseFailure', 'Bash'],
      ...'SubagentStart SubagentStop StopFailure Stop SessionStart UserPromptSubmit'.split(' ').map((event) => [event]),
    ];
    const fields = someOf({
      ...{
        tool_use_id: fc.oneof(fc.uuid(), junk),
        agent_id: mostly(undefined, undefined, 'a', 'b'),
        agent_type: mostly('general-purpose', 'code-reviewer'),
      },
      ...{
        model: mostly(...models),
        effort: mostly({ level: 'high' }),
        permission_mode: mostly('default', 'auto'),
        transcript_path: fc.constantFrom(null, 7, '/nowhere/s.jsonl'),
      },
      ...{
        last_assistant_message: mostly('{"verdict": "BLOCK", "findings": [{"id": "x-y"}]}'),
        error: mostly('Exit code 1\n'),
        prompt: mostly('<task-notification><status>killed</status>'),
      },
      tool_response: mostly({ agentId: 'a' }, '{"agent_id": "b"}', { stdout: '1 passed in 0.1s' }),
      tool_input: fc.oneof(junk, {
        weight: 9,
        arbitrary: someOf({
          model: mostly(...models),
          effort: mostly('low', 'max'),
          reasoning_effort: mostly('high'),
          subagent_type: mostly('fork', 'Explore'),
          agent_type: mostly('reviewer'),
          task_name: mostly('x__task_y'),
          prompt: mostly('[task:__proto__]', '[class:huge]'),
          description: mostly('Fix auth'),
          command: mostly('pytest'),
          skill: mostly('x'),
          script: mostly('agent(1)'),
          findings: mostly([{}]),
          to: mostly('a'),
          target: mostly('b'),
        }),
      }),
    });
    const payloads = fc
      .tuple(fc.constantFrom(...events), fields)
      .map(([[hook_event_name, tool_name], rest]) => ({ hook_event_name, tool_name, ...rest }));
    expect(await survives(payloads, 1200)).toEqual(expect.arrayContaining(['deny', 'context']));
  });

  test('any shell line', async () => {
    const payloads = shellLine.map((command) => ({
      hook_event_name: 'PreToolUse',
      tool_name: 'Bash',
      tool_input: { command },
    }));
    expect(await survives(payloads, 800)).toEqual(expect.arrayContaining(['deny', undefined]));
  });
});

test('a payload of 32 MB is decided, and what is past a limit is refused by name', async () => {
  const { send, sample, spawn } = hooksOf(makeWorld({ files: { '~/.rungs/tiers.yaml': 'mode: enforce' } }));
  const prompt = `${'[task: a.test.js '.repeat(1_975_000)}`;
  expect((await spawn({ prompt })).updatedInput.prompt.length).toBe(prompt.length);

  const nested = JSON.stringify(sample.spawn('call', { extra: 0 })).replace(
    '"extra":0',
    `"extra":${'['.repeat(100_000)}${']'.repeat(100_000)}`,
  );
  const replies = [
    await send(sample.spawn('call', { prompt: 'x'.repeat(65 << 20) }), 'spawn'),
    await send(nested),
    await spawn({ model: 'x'.repeat(5000) }),
  ];
  expect(
    replies.map((reply) => /larger than 64 MB|100 levels|longer than 4096/.exec(reply.permissionDecisionReason)?.[0]),
  ).toEqual(['larger than 64 MB', '100 levels', 'longer than 4096']);
  expect(await send(sample.shell('call', `npm test ${'x '.repeat(1 << 20)}`))).toEqual({
    systemMessage: expect.stringContaining('longer than 1 MB'),
  });
  expect(() => shippedTable('#'.repeat(2 << 20))).toThrow('larger than 1 MB');
});
