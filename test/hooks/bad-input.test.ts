// Whatever comes in: never a crash, and never a reply that the client would reject.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import * as z from 'zod/mini';
import { clients } from '../../clients/index.ts';
import { testOutcome } from '../../guard/outcome.ts';
import { handle } from '../../hooks/handle.ts';
import { readCriteria } from '../../ladder/criteria.ts';
import { isRefusal } from '../../ladder/refusal.ts';
import { readVerdict } from '../../ladder/verdict.ts';
import lines from '../fixtures/launch-lines.json' with { type: 'json' };
import { hooksOf } from '../support/hooks.ts';
import { SUITE, story } from '../support/story.ts';
import { shippedTable } from '../support/table.ts';
import { makeWorld } from '../support/world.ts';

const runs = (numRuns) => ({ seed: 20_270_102, numRuns });
const junk = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.string({ unit: 'binary' }),
  fc.constantFrom('__proto__', 'constructor', '', '\0', -1, 1e308),
);
/** Mostly one of the real values, so that the input gets past the first check. */
const mostly = (...values) => fc.oneof({ weight: 6, arbitrary: fc.constantFrom(...values) }, junk);
const someOf = (model) => fc.record(model, { requiredKeys: [] });
const pieces = (...parts) =>
  fc
    .array(fc.oneof({ weight: 8, arbitrary: fc.constantFrom(...parts) }, fc.string({ unit: 'binary', maxLength: 4 })), {
      maxLength: 30,
      size: 'max',
    })
    .map((all) => all.join(''));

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

test('any verdict or test output makes a valid receipt', () => {
  const verdict = someOf({
    verdict: mostly('BLOCK', 'ACCEPT', 'incomplete'),
    findings: fc.oneof(junk, fc.array(someOf({ id: junk, file: junk, summary: junk }))),
    gap: junk,
    cost_usd: junk,
    launches: junk,
    error: junk,
  });
  const output = pieces(
    'not ok 1 - a\n',
    '# fail 1\n',
    '# tests ',
    'FAILED a.py::b\n',
    '1 failed',
    ' in 0.1s\n',
    'Tests: ',
    '--- FAIL: T\n',
    'test result: ',
    '  1) a\n',
    '1..2\n',
    'Ran 2 tests',
    '\u001b[31m',
    '\r',
    '99999999999999999999',
    '✖ a\n',
    '{"Action":',
  );
  const s = story();
  fc.assert(
    fc.property(
      verdict,
      pieces('{', '}', '"', '"verdict":', '"BLOCK"', '\\', '[', ','),
      output,
      fc.option(fc.nat(255), { nil: undefined }),
      (object, prose, printed, exit) => {
        const { report, ...outcome } = testOutcome({
          exit,
          output: printed,
          trust: { zero: false, nonzero: false },
          worktree: '/project',
        });
        const effects = [
          s.check(readVerdict(prose + JSON.stringify(object))),
          s.check(readVerdict(prose)),
          s.check({ test: SUITE, ...outcome }),
        ];
        expect(effects.map((effect) => effect.class)).not.toContain(undefined);
      },
    ),
    runs(1500),
  );
});

test('any table or list of criteria is taken, or refused with its file and line', () => {
  const keys = [
    'mode',
    'rungs',
    'R0',
    'R9',
    'limits',
    'max_depth',
    'roles',
    'review',
    'match',
    'checks',
    'guard',
    'ignore',
    'inputs',
    'test_files',
    'prices',
    'classes',
    'start',
    'id',
    'verify',
    '__proto__',
  ];
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      junk,
      fc.dictionary(fc.constantFrom(...keys), tie('value'), { minKeys: 1, maxKeys: 2 }),
    ),
  }));
  const typed = pieces(
    ...keys.map((key) => `${key}: `),
    '\n',
    '\n  ',
    '- ',
    '[',
    '{',
    '&a ',
    '*a ',
    '"',
    '!!binary ',
    '---\n',
    '2',
    '<<: ',
  );
  fc.assert(
    fc.property(
      fc.oneof(
        value.map((it) => JSON.stringify(it)),
        typed,
      ),
      (source) => {
        for (const read of [() => shippedTable(source), () => readCriteria({ file: 'layer.yaml', text: source })]) {
          try {
            read();
          } catch (error) {
            expect(isRefusal(error) && /^layer\.yaml:\d+: /.test(error.message), error.stack).toBe(true);
          }
        }
      },
    ),
    runs(600),
  );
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
