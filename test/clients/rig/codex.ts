// The real Codex, in its default sandbox, against a scripted Responses API.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { ended, eventStream, lastTag, PINNED, seen, serve, stepsOf, stringsIn } from './script.ts';

const USAGE = {
  input_tokens: 10_000,
  input_tokens_details: { cached_tokens: 4000 },
  output_tokens: 2000,
  output_tokens_details: { reasoning_tokens: 1000 },
  total_tokens: 12_000,
};

const client = (version, model) => ({
  name: 'codex',
  rungs: { R0: 'gpt-6.1-terra/medium', R1: 'gpt-6.2-sol/medium', R2: 'gpt-6.2-sol/high', R5: 'gpt-6.2-astra/medium' },
  models: { cheap: 'gpt-6-luna', low: 'gpt-6.1-terra', mid: 'gpt-6.2-sol', top: 'gpt-6.2-astra' },
  parent: `${model}/high`,
  reviewer: version === 2 ? { taskName: 'review' } : { type: 'reviewer' },

  /**
   * Starts the mock, and returns the environment that points the client at it.
   * `refuses` gives the status with which a request fails, whatever the script says, `tokens` its size.
   * `headers` go with every answer.
   */
  async mock(
    world,
    script,
    { config = '', provider = 'mock', refuses = (_) => 0, tokens = (_) => USAGE.input_tokens, headers = {} } = {},
  ) {
    const requests = [];
    const url = await serve(world, respond(script, requests, version, { refuses, tokens, extra: headers }));
    const PATH = `${PINNED}:${world.env.PATH}`;
    world.write({
      // The agent's commands run in a login shell, which resets PATH.
      '~/.bash_profile': `export PATH='${PATH}'\n`,
      '~/.codex/agents/reviewer.toml':
        'name = "reviewer"\ndescription = "Reviews code"\ndeveloper_instructions = "Review."\n',
      '~/.codex/config.toml': `model_provider = "mock"
approval_policy = "never"
${config}
[model_providers.mock]
name = "${provider}"
base_url = "${url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
[agents]
max_threads = 40
[analytics]
enabled = false
[sandbox_workspace_write]
exclude_slash_tmp = true # the throwaway home is under /tmp, and must be read-only as a real one is
[projects.${JSON.stringify(world.cwd)}]
trust_level = "trusted"
`,
    });
    return { env: { PATH, MOCK_KEY: 'made-up-key' }, ...seen(requests) };
  },

  async run(
    world,
    script,
    { args = [], env = {}, trusted = true, prompt = '', program = join(PINNED, 'codex'), ...options } = {},
  ) {
    const api = await this.mock(world, script, options);
    const flags = [
      '--json',
      '--skip-git-repo-check',
      '-m',
      options.model ?? model,
      '-c',
      'model_reasoning_effort="high"',
    ];
    const trust = trusted ? ['--dangerously-bypass-hook-trust'] : [];
    const result = await world.run(program, ['exec', ...flags, ...trust, ...args, `[[main]] ${prompt}`.trim()], {
      env: { ...api.env, ...env },
      timeout: 100_000,
    });
    return { ...api, ...result };
  },
});

export const codex = client(2, 'gpt-6.2-sol');
/** The parent's model decides which version of the agent tools it gets. */
export const codexV1 = client(1, 'gpt-5.5');

const call = (namespace, name, input) => ({ type: 'function_call', namespace, name, arguments: JSON.stringify(input) });
const message = (text) => ({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] });

function respond(script, requests, version, { refuses, tokens, extra }) {
  const actors = new Map();
  return async ({ url, headers, body }, res) => {
    if (!url.endsWith('/responses')) return res.writeHead(404).end();
    const thread = headers['thread-id'];
    const who = lastTag(stringsIn(body.input.filter(({ type = '' }) => !type.includes('call'))), script);
    const child = Boolean(headers['x-openai-subagent']);
    const request = {
      who,
      thread,
      child,
      model: body.model,
      effort: body.reasoning?.effort,
      text: stringsIn(body.input),
      body,
    };
    const serial = requests.push(request);

    const key = `${thread} ${who}`;
    if (!actors.has(key)) actors.set(key, { steps: stepsOf(script, request), calls: [], awaited: [] });
    const actor = actors.get(key);
    const status = refuses(request);
    const items = status ? { status } : await next(actor, request, { requests, version });
    if (items.status) {
      const error = {
        type: { 400: 'invalid_request_error', 401: 'invalid_api_key', 429: 'usage_limit_reached' }[items.status],
        message: 'Scripted failure',
      };
      request.failed = true;
      return res.writeHead(items.status, { 'content-type': 'application/json' }).end(JSON.stringify({ error }));
    }

    for (const [name, value] of Object.entries(extra)) res.setHeader(name, value);
    const send = eventStream(res);
    const id = `resp_${randomUUID()}`;
    send('response.created', { response: { id } });
    actor.calls = items.map((item, at) => ({
      [item.type === 'message' ? 'id' : 'call_id']: `item_${serial}_${at}`,
      ...item,
    }));
    for (const { awaits: _, ...item } of actor.calls) send('response.output_item.done', { item });
    const input_tokens = tokens(request);
    request.usage = { ...USAGE, input_tokens, total_tokens: input_tokens + USAGE.output_tokens };
    send('response.completed', { response: { id, usage: request.usage } });
    res.end();
  };
}

/** The scripted model waits for each agent that it has started before it goes on. */
async function next(actor, request, { requests, version }) {
  const namespace = version === 2 ? 'collaboration' : 'multi_agent_v1';
  const threadOf = (name) => requests.find(({ who }) => who === name)?.thread;
  for (const { call_id, name, awaits } of actor.calls) {
    const output = stringsIn(
      request.body.input.find((item) => item.call_id === call_id && item.output !== undefined)?.output,
    );
    const refused =
      name === 'spawn_agent' ? !output.startsWith('{') : /blocked by PreToolUse|error|failed/i.test(output);
    if (awaits && !refused) {
      actor.awaited.push({ name: awaits, id: /"agent_id":"([^"]+)"/.exec(output)?.[1] ?? actor.resumed });
    }
  }
  const failures = requests.filter(({ failed }) => failed).map(({ who }) => who);
  const halts = request.text.split('Rungs has stopped a sub-agent').length;
  if (halts > (actor.halts ?? 1)) actor.awaited = [];
  actor.halts = halts;
  const heardOfFailure = /usage limit|errored/i.test(request.text);
  actor.awaited = actor.awaited.filter(
    ({ name }) => !request.text.includes(ended(name)) && !(heardOfFailure && failures.includes(name)),
  );
  if (actor.awaited.length > 0) {
    return [
      call(namespace, 'wait_agent', {
        timeout_ms: 10_000,
        ...(version === 1 && { targets: actor.awaited.map(({ id }) => id) }),
      }),
    ];
  }

  let step = actor.steps.shift() ?? { kind: 'say', text: '' };
  if (typeof step === 'function') step = await step(request);
  if (step.kind === 'error') return step;
  if (step.kind === 'tool') return [call(namespace, step.name, step.input)];
  if (step.kind === 'shell') {
    const input = { cmd: step.command, workdir: step.workdir, yield_time_ms: step.yieldMs ?? 30_000 };
    if (request.model === 'gpt-5.5') return [call(undefined, 'exec_command', input)];
    return [
      {
        type: 'custom_tool_call',
        name: 'exec',
        input: `// @exec: {"yield_time_ms": 60000}\ntext(await tools.exec_command(${JSON.stringify(input)}))`,
      },
    ];
  }
  if (step.kind === 'resume') {
    actor.resumed = threadOf(step.name);
    const [name, target] = version === 2 ? ['followup_task', step.name] : ['send_input', actor.resumed];
    return [{ ...call(namespace, name, { target, message: `[[${step.as}]] Go on.` }), awaits: step.as }];
  }
  if (step.kind === 'spawn') {
    return step.spawns.map(({ name, taskName, type, model, effort, tag = '', prompt = '', unawaited, ...rest }) => {
      // Codex refuses a field that it does not know.
      const { description: _, ...more } = rest;
      const suffix = tag && `__${tag.replace('rung-', '').replace(/\W+/g, '_')}`;
      const own =
        version === 2
          ? { task_name: `${taskName ? `${taskName}_` : ''}${name}${suffix}`, message: `[[${name}]] ${prompt}` }
          : { message: `[[${name}]] ${prompt}${tag && ` [${tag}]`}` };
      return {
        ...call(namespace, 'spawn_agent', { ...own, agent_type: type, model, reasoning_effort: effort, ...more }),
        awaits: !unawaited && name,
      };
    });
  }
  return [message(request.child ? `${ended(request.who)} ${step.text}` : step.text || 'Done.')];
}
