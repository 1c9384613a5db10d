// Runs inside Claude Code, where there is no Node. It decides nothing: it asks a resident Rungs process, and then sets
// the model on each of an agent's requests. So the call that the client reviews is never rewritten, and Workflow
// agents, forks and forked skills are held like any other.

import type { Choice } from '../../table/models.ts';
import type { Answer } from '../client.ts';
import type { Engine, Fields, On, Step } from './module-api.ts';
import { expanded, printed, switched, typed } from './module-choice.ts';
import { begun, main, mainStep, noteMode, order, record, tell } from './module-main.ts';
import { ask, askAnyhow, duringCall, isLeftToHooks, isSteering, looksLikeCheck } from './module-process.ts';
import { type Held, type Report, request } from './module-request.ts';
import { lastWord, metered, type Spender } from './module-spend.ts';

let skillCalls = 0;

/** By agent id. */
const agents = new Map<
  string,
  Held &
    Spender & {
      cwd?: unknown;
      type?: unknown;
      call?: string;
      spawned?: boolean;
      fresh?: boolean;
      started?: Promise<unknown>;
      /** The size of its conversation. */
      tokens?: number;
    }
>();
/** By tool call, from its decision until it ends. */
const calls = new Map<string, { agent?: string; decided?: Answer }>();
/** Spawns whose agent's id is not known yet. */
const starting = new Set<Promise<unknown>>();

function agentOf(id = '') {
  const agent = agents.get(id) ?? {};
  agents.set(id, agent);
  return agent;
}

/** Asks what a command hook would be asked before this call. */
async function before(
  $: Engine,
  id: string | undefined,
  tool: string,
  call: string,
  input: Fields,
  when = 'early',
  parent?: Choice,
) {
  const { cwd = await $.session.cwd(), acting } = agentOf(id);
  // What the main agent spawns inherits the person's own model.
  const { model, effort } = parent ?? (id ? acting : main.own) ?? {};
  const own = {
    hook_event_name: 'PreToolUse',
    tool_name: tool,
    tool_use_id: call,
    tool_input: input,
    rungs_module: when,
  };
  return ask($, { ...main.base, ...own, ...running(id), cwd, agent_id: id, model, effort: { level: effort } });
}

/** Tells Rungs which agent a spawn has become, where no tool's result will. */
function link($: Engine, call: string, agentId?: string) {
  return ask($, {
    ...main.base,
    hook_event_name: agentId ? 'PostToolUse' : 'PostToolUseFailure',
    tool_name: 'Agent',
    tool_use_id: call,
    tool_response: { agentId },
    agent_id: agentId ?? 'none',
  });
}

/** A payload has the model that the client chose, not the one that was sent. */
const running = (agent: unknown) => (agent || !isSteering() ? undefined : { rungs_running: main.acting });

const withContext = (result: Fields, context?: string): Fields =>
  context
    ? { ...result, additionalContext: [...((result.additionalContext as string[] | undefined) ?? []), context] }
    : result;

async function forward($: Engine, e: Fields, next: (e: Fields) => Promise<Fields>): Promise<Fields> {
  const agent = agentOf(e.agent_id as string | undefined);
  const { acting } = e.agent_id ? agent : main;
  const ran = acting && { model: acting.model, effort: { level: acting.effort } };
  const answer = ask($, { ...e, ...ran, ...running(e.agent_id), rungs_module: 'early' });
  if (e.hook_event_name === 'SubagentStart') {
    // An agent that an earlier run of the client began is held to the model that it had there.
    const started = answer.then((it) => (agent.pin ??= it?.runs));
    Object.assign(agent, { cwd: e.cwd, type: e.agent_type, fresh: true, awaited: undefined, started });
  }
  // An agent's start waits for the answer only if that may hold a briefing.
  const waiting = [...calls.values()].flatMap(({ decided }) => decided ?? []);
  const unbriefed =
    e.hook_event_name === 'SubagentStart' &&
    starting.size > 0 &&
    starting.size === waiting.length &&
    waiting.every((it) => it.unbriefed);
  return unbriefed ? next(e) : withContext(await answer.then(() => next(e)), (await answer)?.context);
}

async function ended($: Engine, e: Fields, next: (e: Fields) => Promise<Fields>): Promise<Fields> {
  if (e.tool_name !== 'Bash') return forward($, e, next);
  const toHooks = () => next({ ...e, ...running(e.agent_id) });
  if (!looksLikeCheck(e)) return toHooks();
  const result = await (isLeftToHooks(e) ? toHooks() : forward($, e, next));
  // If it has proved to be a check, its program is watched from now on.
  await ask($, 'greet');
  return result;
}

async function begin($: Engine, e: Fields, next: (e: Fields) => Promise<Fields>): Promise<Fields> {
  // This also takes in a table that has changed.
  await ask($, 'greet');
  await begun($, e);
  return next(e);
}

/** An agent that no spawn announced, while a skill runs, is that skill's fork. Others are the client's own. */
async function holdSkill($: Engine, e: Step): Promise<string | undefined> {
  const agent = agentOf(e.agentId);
  agent.spawned = true;
  const call = `skill/${e.agentId}`;
  const answer = await before($, undefined, 'Agent', call, { subagent_type: agent.type }, 'late', {
    model: e.model,
    effort: e.effort,
  });
  agent.pin = answer?.runs;
  if (answer && !answer.deny) await link($, call, e.agentId);
  return answer?.deny;
}

export function register(on: On): void {
  on('classic.SessionStart', ($, e, next) => begin($, e, next));
  on('classic.UserPromptSubmit', ($, e, next) => begin($, e, next));
  on('classic.SubagentStart', ($, e, next) => forward($, e, next));
  on('classic.SubagentStop', ($, e, next) => forward($, e, next));
  on('classic.StopFailure', ($, e, next) => forward($, e, next));
  // Each event that reaches a module costs a millisecond, so the client is told which ones matter.
  on('classic.PostToolUse', { tool_name: /^(Agent|Task|ReportFindings|TaskStop|Bash)$/ }, ($, e, next) =>
    ended($, e, next),
  );
  on('classic.PostToolUseFailure', { tool_name: /^(Agent|Task|Bash)$/ }, ($, e, next) => ended($, e, next));

  on('tool.call', async ($, e, next) => {
    // The tree that an agent started on is read before it can change anything.
    const agent = agentOf(e.agentId);
    if (agent.fresh) await ask($, {});
    agent.fresh = false;
    calls.set(e.tool_use_id, { agent: e.agentId });
    if (e.tool === 'Skill') skillCalls++;
    try {
      return await duringCall($, e, () => next(e));
    } finally {
      calls.delete(e.tool_use_id);
      if (e.tool === 'Skill') skillCalls--;
    }
  });

  on('classic.PreToolUse', { tool: /^(Agent|Task|SendMessage|SubagentHandback)$/ }, async ($, e, next) => {
    const call = calls.get(e.tool_use_id);
    if (!call) return next(e);
    const answer = await before($, call.agent, e.tool, e.tool_use_id, e);
    call.decided = answer ?? {};
    if (answer?.deny) return { deny: answer.deny };
    const others = await next(e);
    if (others.deny) return others;
    return withContext(answer?.ask ? { ...others, allow: undefined, ask: answer.ask } : others, answer?.context);
  });

  on('agent.spawn', async ($, e, next) => {
    if (e.resume) return next(e);
    const call = e.workflow ? `${e.workflow.runId}/${e.workflow.agentIndex}/${Date.now()}` : e.tool_use_id;
    const input = { prompt: e.prompt, description: e.description, subagent_type: e.subagentType, model: e.model };
    const answer = e.workflow
      ? await before($, e.parentAgentId, 'Agent', call, input, 'late')
      : calls.get(call)?.decided;
    if (answer?.deny) return { deny: answer.deny };

    const pin = answer?.runs;
    const spawn = next(pin && !e.fork ? { ...e, model: pin.model } : e).then((result) => {
      if (result.agentId) Object.assign(agentOf(result.agentId), { pin, call, spawned: true });
      if (e.workflow && answer) void link($, call, result.agentId);
      return result;
    });
    starting.add(spawn);
    return spawn.finally(() => starting.delete(spawn));
  });

  on('session.start', async ($, e, next) => {
    const description = 'What is running and why, and your orders to Rungs';
    await $.command.register({
      name: 'rungs',
      description,
      argumentHint: '[up | use RUNG | approve]',
      immediate: true,
    });
    return next(e);
  });
  on('command.run', ($, e, next) => {
    if (e.command === 'rungs') return order($, e);
    typed(e);
    return next(e);
  });
  on('skill.prompt', (_$, e, next) => {
    expanded(e.frontmatter as Fields, e.skill);
    return next(e);
  });
  on('session.append', { door: 'command' }, ($, e, next) => record($, printed(e.message)).then(() => next(e)));
  on('session.measure', { changed: 'rateLimits' }, ($, e, next) =>
    tell($, { hook_event_name: 'Quota', windows: e.rateLimits }).then(() => next(e)),
  );
  on('classic.PostModelSwitch', ($, e, next) => record($, switched(e)).then(() => next(e)));
  on('classic.PostToolBatch', (_$, e, next) => {
    noteMode(e);
    return next(e);
  });

  on('turn.step', async function* ($, e, next) {
    if (!e.agentId) return yield* mainStep($, e, next);
    const agent = agentOf(e.agentId);
    if (!agent.spawned) await Promise.allSettled([...starting, agent.started]);
    const refusal = !agent.spawned && agent.type && skillCalls > 0 ? await holdSkill($, e) : undefined;
    if (refusal) return yield* lastWord(e, refusal);
    const own = { ...main.base, agent_id: e.agentId, tool_use_id: agent.call };
    const { acting, tokens, recent = [], cwd = main.base.cwd } = agent;
    const facts = {
      cwd,
      index: e.index,
      model: e.model,
      rungs_running: acting,
      rungs_recent: recent,
      tokens,
      warm: true,
      window: Number.MAX_SAFE_INTEGER,
    };
    const asked = { ...own, hook_event_name: 'Request', ...facts };
    const mayClimb = e.index > 0 && isSteering('agents');
    const answer = !agent.spawned
      ? undefined
      : isSteering('budgets')
        ? await askAnyhow($, asked)
        : mayClimb
          ? await ask($, asked)
          : undefined;
    if (answer?.halt) return yield* lastWord(e, answer.halt);
    agent.pin = answer?.runs ?? agent.pin;
    const { pin } = agent;
    if (!pin) agent.acting = { model: e.model, effort: e.effort };
    const report: Report = (facts) => ask($, { ...own, hook_event_name: 'Unanswered', ...facts });
    const response = yield* metered(agent, answer, () => (pin ? request(agent, pin, e, next, report) : next(e)));
    const { input_tokens = 0, cache_read_input_tokens = 0, cache_creation_input_tokens = 0 } = response.usage ?? {};
    agent.tokens = input_tokens + cache_read_input_tokens + cache_creation_input_tokens;
    return response;
  });
}
