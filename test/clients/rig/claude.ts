// The real Claude Code against a scripted Messages API.
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { ended, eventStream, lastTag, PINNED, seen, serve, stepsOf, stringsIn } from './script.ts';

const USAGE = {
  input_tokens: 1000,
  output_tokens: 200,
  cache_creation_input_tokens: 300,
  cache_read_input_tokens: 5000,
};
const ERRORS = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};
export const KEY = 'made-up-key';

export const claude = {
  name: 'claude',
  rungs: {
    R0: 'claude-sonnet-5-6/medium',
    R1: 'claude-opus-5-6/medium',
    R2: 'claude-opus-5-6/high',
    R5: 'claude-fable-5-2/medium',
  },
  models: { cheap: 'haiku', low: 'sonnet', mid: 'opus', top: 'fable' },
  parent: 'claude-opus-5-6/high',
  reviewer: { type: 'code-reviewer' },

  /**
   * Starts the mock, and returns the environment that points the client at it.
   * `refuses` gives the status with which a request fails, whatever the script says. `usage` changes its tokens,
   * and `headers` are sent with every answer.
   */
  async mock(
    world,
    script,
    { background = false, bedrock = false, refuses = (_) => 0, usage = (_) => ({}), headers = () => ({}) } = {},
  ) {
    world.write({
      '~/.claude/agents/code-reviewer.md': '---\nname: code-reviewer\ndescription: Reviews code\n---\nReview.\n',
    });
    const requests = [];
    const url = await serve(world, respond(script, requests, { background, refuses, usage, headers }));
    const env = {
      PATH: `${PINNED}:${world.env.PATH}`,
      SHELL: '/bin/bash',
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_MAX_RETRIES: '0',
      ...(bedrock && {
        CLAUDE_CODE_USE_BEDROCK: '1',
        CLAUDE_CODE_SKIP_BEDROCK_AUTH: '1',
        ANTHROPIC_BEDROCK_BASE_URL: url,
        AWS_ENDPOINT_URL: url,
        AWS_REGION: 'us-east-1',
        AWS_EC2_METADATA_DISABLED: 'true',
      }),
    };
    return { env, ...seen(requests) };
  },

  async run(
    world,
    script,
    {
      mode = 'default',
      model = 'opus',
      effort = 'high',
      allow = ['Bash'],
      args = [],
      env = {},
      prompt = '',
      program = join(PINNED, 'claude'),
      ...options
    } = {},
  ) {
    const api = await claude.mock(world, script, options);
    const flags = ['--output-format', 'json', '--permission-mode', mode, '--model', model, '--effort', effort];
    const allowed = allow.length > 0 ? ['--allowedTools', ...allow] : [];
    const result = await world.run(program, ['-p', `[[main]] ${prompt}`.trim(), ...flags, ...args, ...allowed], {
      env: { ...api.env, ...env },
      timeout: 100_000,
    });
    return { ...api, ...result };
  },
};

/** The same client where mods are missing or forbidden. */
export const claudeHooksOnly = { ...claude, install: ['--no-module'] };

/** Bedrock wraps each event in a binary frame. */
function bedrockStream(res) {
  res.writeHead(200, { 'content-type': 'application/vnd.amazon.eventstream' });
  const number = (value) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
  const summed = (...parts) => Buffer.concat([...parts, number(crc32(Buffer.concat(parts)))]);
  const headers = Buffer.from('\x0b:event-type\x07\x00\x05chunk\x0d:message-type\x07\x00\x05event');
  return (type, data) => {
    const event = Buffer.from(JSON.stringify({ type, ...data }));
    const payload = Buffer.from(JSON.stringify({ bytes: event.toString('base64') }));
    res.write(summed(summed(number(16 + headers.length + payload.length), number(headers.length)), headers, payload));
  };
}

/** Ids stay unique when a session is continued against another mock. */
let serial = 0;

function respond(script, requests, { background, refuses, usage: used, headers: sent }) {
  const actors = new Map();
  return async ({ url, headers, body }, res) => {
    for (const [name, value] of Object.entries(sent())) res.setHeader(name, value);
    const json = (status, value) =>
      res.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    const [, onBedrock, streamed] = /^\/model\/(.+)\/invoke(-with-response-stream)?$/.exec(url) ?? [];
    if (onBedrock) Object.assign(body, { model: decodeURIComponent(onBedrock), stream: Boolean(streamed) });
    else if (url.split('?')[0] !== '/v1/messages') return json(404, {});

    const agent = headers['x-claude-code-agent-id'];
    const prompts = body.messages
      .filter(({ role }) => role === 'user')
      .flatMap(({ content }) => (typeof content === 'string' ? content : content.map(({ text }) => text ?? '')));
    const who = body.tools?.length ? lastTag(prompts.join('\n'), script) : undefined;
    const request = {
      who,
      agent,
      at: performance.now(),
      model: body.model,
      effort: body.output_config?.effort,
      text: stringsIn(body.messages),
      body,
    };
    requests.push(request);

    const key = `${agent ?? headers['x-claude-code-session-id'] ?? ''} ${who}`;
    if (!actors.has(key)) actors.set(key, { steps: stepsOf(script, request), calls: [], awaited: [] });
    const actor = actors.get(key);
    const status = refuses(request);
    const parts = status ? { status } : who ? await next(actor, request, { requests, background }) : ['done'];
    if (parts.status)
      return json(parts.status, {
        type: 'error',
        error: {
          type: ERRORS[parts.status],
          message: 'Scripted failure',
        },
      });

    const content = parts.map((part) =>
      typeof part === 'string' ? { type: 'text', text: part } : { type: 'tool_use', id: `toolu_${++serial}`, ...part },
    );
    actor.calls = content.filter(({ type }) => type === 'tool_use');
    const usage = { ...USAGE, ...used(request) };
    request.usage = usage;
    const outcomes = Object.fromEntries(
      actor.calls.map(({ id }) => [id, { type: 'evaluated', outcome: actor.flagged ? 'flagged' : 'not_flagged' }]),
    );
    const head = { id: `msg_${++serial}`, type: 'message', role: 'assistant', model: body.model };
    const tail = {
      stop_reason: actor.calls.length > 0 ? 'tool_use' : 'end_turn',
      stop_sequence: null,
      safeguard_results: body.safeguards && [
        { type: 'dangerous_tool_use', status: { type: 'available', tool_uses: outcomes } },
      ],
    };
    if (!body.stream) return json(200, { ...head, ...tail, content, usage });

    const send = onBedrock ? bedrockStream(res) : eventStream(res);
    send('message_start', {
      message: { ...head, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
    });
    for (const [index, block] of content.entries()) {
      const isText = block.type === 'text';
      send('content_block_start', { index, content_block: { ...block, ...(isText ? { text: '' } : { input: {} }) } });
      send('content_block_delta', {
        index,
        delta: isText
          ? { type: 'text_delta', text: block.text }
          : { type: 'input_json_delta', partial_json: JSON.stringify(block.input) },
      });
      send('content_block_stop', { index });
    }
    send('message_delta', { delta: tail, usage: { output_tokens: usage.output_tokens } });
    send('message_stop');
    res.end();
  };
}

/** The scripted model follows a denial that names the model to retry with, and waits for its background agents. */
async function next(actor, request, { requests, background }) {
  const results = request.body.messages.flatMap(({ content }) => (Array.isArray(content) ? content : []));
  const answer = ({ id }) => stringsIn(results.find((block) => block.tool_use_id === id)?.content);
  const spawns = actor.calls.filter(({ name }) => name === 'Agent');
  const retries = spawns.flatMap((call) => {
    const [, model, effort] =
      /\[retry-on-rung\].*Spawn again with model "(\w+)"(?: and effort "(\w+)")?/.exec(answer(call)) ?? [];
    return model ? { name: 'Agent', input: { ...call.input, model, effort } } : [];
  });
  for (const call of actor.calls) {
    if (/Async agent launched|Resuming agent/.test(answer(call)) && !call.input.description?.includes('unawaited'))
      actor.awaited.push([
        `<tool-use-id>${call.id}<`,
        ended(/\[\[(\w+)/.exec(call.input.prompt ?? call.input.message)[1]),
      ]);
  }
  if (retries.length > 0) return retries;
  if (actor.steps[0]?.kind === 'until') actor.awaited.push([actor.steps.shift().text]);
  if (!actor.awaited.every((signs) => signs.some((text) => request.text.includes(text)))) return ['Waiting.'];

  let step = actor.steps.shift() ?? { kind: 'say', text: '' };
  if (typeof step === 'function') step = await step(request);
  const { kind, flagged, ...rest } = step;
  actor.flagged = flagged;
  if (kind === 'error') return rest;
  if (kind === 'tool') return [rest];
  if (kind === 'shell') return [{ name: 'Bash', input: { description: 'Run it', ...rest } }];
  if (kind === 'resume') {
    const to = requests.find(({ who }) => who === step.name).agent;
    return [{ name: 'SendMessage', input: { to, summary: 'More work', message: `[[${step.as}]] Go on.` } }];
  }
  if (kind === 'spawn') {
    return step.spawns.map(({ name, type = 'general-purpose', tag = '', prompt = '', ...more }) => ({
      name: 'Agent',
      input: {
        description: 'Do the work',
        prompt: `[[${name}]] ${prompt}${tag && ` [${tag}]`}`,
        subagent_type: type,
        run_in_background: background,
        ...more,
      },
    }));
  }
  const message = request.agent ? `${ended(request.who)} ${step.text}` : step.text || 'Done.';
  const handsBack = !actor.handedBack && request.body.tools.some(({ name }) => name === 'SubagentHandback');
  actor.handedBack = true;
  return [handsBack ? { name: 'SubagentHandback', input: { message } } : message];
}
