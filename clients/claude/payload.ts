import { readText } from '../../base/files.ts';
import type { Env } from '../../base/home.ts';
import { type Fields, fields, isMap, parseJson, string } from '../../base/json.ts';
import { tagsIn } from '../../ladder/gate/tags.ts';
import type { Outage } from '../../ladder/state.ts';
import type { Choice } from '../../table/models.ts';
import type { Event } from '../client.ts';
import { open } from '../hook-protocol.ts';
import { isBefore } from '../version.ts';
import { callerOf } from './acting.ts';
import { failed, notifications, succeeded } from './ends.ts';
import { AGENT_TAKES_EFFORT, fallbacksOf, familyName, isUnlisted } from './offer.ts';
import { skillPassages } from './skills.ts';
import { runningClient, settingsAt } from './startup.ts';
import { responseIn, steeringEvent } from './steering.ts';
import { agentTranscript, lastChoice } from './transcript.ts';

/** The errors that are about the model. With the parent at work, a refused key or bill is about the model too. */
const OUTAGES = new Map<unknown, Outage['cause']>([
  ['rate_limit', 'quota'],
  ['billing_error', 'quota'],
  ['overloaded', 'overload'],
  ['server_error', 'overload'],
  ['model_not_found', 'unknown'],
  ['authentication_failed', 'unknown'],
]);

const isFork = (root: string, agent: string) =>
  /^[\w-]{1,100}$/.test(agent) &&
  fields(parseJson(readText(agentTranscript(root, agent).replace(/jsonl$/, 'meta.json')) ?? '')).agentType === 'fork';

export function read(value: unknown, env: Env): Event | undefined {
  const { payload, common: base, tool, call, input } = open(value, env);
  const root = string(payload.transcript_path);
  const transcript =
    string(payload.agent_transcript_path) ?? (root && base.agent ? agentTranscript(root, base.agent) : root);
  const startup = () => runningClient(base.cwd, env, base.pid);
  const lacks: Event['lacks'] = (model, table) =>
    isUnlisted(settingsAt(startup()), model, table) ? 'availableModels leaves it out' : undefined;
  const effortless = isBefore(/^claude-code_([\d-]+)/.exec(env.AI_AGENT ?? '')?.[1], AGENT_TAKES_EFFORT);
  const response = fields(payload.tool_response);
  const choice = ({ model, effort }: Fields | Choice) => ({
    model: familyName(string(model), env),
    effort: string(effort),
  });
  const recent = Array.isArray(payload.rungs_recent) ? payload.rungs_recent.map(fields).map(responseIn) : undefined;
  const running = isMap(payload.rungs_running) ? choice(payload.rungs_running) : undefined;
  const common = { ...base, transcript, lacks, effortless, running, recent, origin: env.CLAUDE_PROJECT_DIR };
  const { agent } = common;
  // The module sets the model on each request, whatever the mode or the kind of agent. It is `late` once no dialog can be raised.
  const held = payload.rungs_module !== undefined;
  const spawns = payload.hook_event_name === 'PreToolUse' && /^(Agent|Task|Workflow|Skill|SendMessage)$/.test(tool);
  const model = payload.model ?? (tool && transcript && !held ? callerOf(transcript, call, spawns) : undefined);
  const acting = choice({ model, effort: fields(payload.effort).level });
  const command = string(input.command) ?? '';

  switch (`${payload.hook_event_name} ${tool === 'Task' ? 'Agent' : tool}`.trim()) {
    case 'PreToolUse Agent': {
      const prompt = [input.description, input.prompt].map(string).join('\n');
      const type = string(input.subagent_type) ?? 'general-purpose';
      return {
        ...common,
        kind: 'spawn',
        call,
        type,
        name: string(input.name),
        prompt,
        description: string(input.description) ?? '',
        tags: tagsIn(prompt),
        asked:
          type === 'fork' ? {} : { model: string(input.model), effort: effortless ? undefined : string(input.effort) },
        parent: acting,
        fork: type === 'fork' && !held,
        // In these modes the client refuses a rewritten call, or spends a request on having it repeated.
        canRewrite: held || (payload.permission_mode !== 'auto' && payload.permission_mode !== 'plan'),
        canAsk: payload.rungs_module !== 'late',
      };
    }
    case 'PreToolUse Workflow':
      return {
        ...common,
        kind: 'door',
        door: 'workflow',
        call,
        passages: async (table) => (await import('./workflow.ts')).passages(input, common.cwd, acting, table, env),
      };
    case 'PreToolUse Skill':
      return {
        ...common,
        kind: 'door',
        door: 'skill',
        call,
        passages: async (table) => skillPassages(string(input.skill) ?? '', common.cwd, acting, table, env),
      };
    case 'PreToolUse SendMessage': {
      // A request to shut down, or an answer to one, is no work.
      if (isMap(input.message)) return undefined;
      const target = string(input.to) ?? '';
      const fork = root !== undefined && isFork(root, target);
      return { ...common, kind: 'resume', call, target, canAsk: true, fork, parent: acting, held };
    }
    // The module's own event.
    case 'Unanswered': {
      const [failed, next] = [choice(fields(payload.failed)), payload.next ? choice(fields(payload.next)) : undefined];
      const facts = { call, failed, next, answered: payload.answered === true, fallbacks: fallbacksOf(startup()) };
      return { ...common, kind: 'unanswered', ...facts };
    }
    case 'PostToolUse Skill':
    case 'PostToolUse Agent':
      return {
        ...common,
        kind: 'spawned',
        call,
        child: string(response.agentId),
        ended: response.status === 'completed',
        failed: tool === 'Skill' && !response.agentId,
      };
    case 'PostToolUseFailure Skill':
    case 'PostToolUseFailure Agent':
      return { ...common, kind: 'spawned', call, failed: true };
    case 'PreToolUse Bash':
      return { ...common, kind: 'shell', call, command };
    case 'PostToolUse Bash':
      return {
        ...common,
        kind: 'ran',
        call,
        command,
        acting,
        end: response.backgroundTaskId ? undefined : succeeded(response),
      };
    case 'PostToolUseFailure Bash':
      return { ...common, kind: 'ran', call, command, acting, end: failed(payload) };
    case 'PostToolUse ReportFindings':
      return { ...common, kind: 'verdict', verdict: verdictOf(input) };
    case 'PostToolUse TaskStop':
      return { ...common, kind: 'heard', commands: [], stopped: [string(input.task_id) ?? ''] };
    case 'UserPromptSubmit':
      return { ...common, kind: 'heard', ...notifications(string(payload.prompt) ?? '') };
    case 'SubagentStart':
      return agent ? { ...common, kind: 'start', agent, type: string(payload.agent_type) } : undefined;
    // In auto mode the parent gets the report, and may act on it, before the agent's stop is announced.
    case 'PreToolUse SubagentHandback':
      return agent ? { ...common, kind: 'stop', agent, said: string(input.message) ?? '', ran: acting } : undefined;
    case 'SubagentStop':
    case 'StopFailure': {
      const said = string(payload.last_assistant_message) ?? '';
      const failed = payload.hook_event_name === 'StopFailure';
      return agent
        ? {
            ...common,
            kind: 'stop',
            agent,
            failed,
            outage: failed ? OUTAGES.get(payload.error) : undefined,
            said,
            // A request that failed is not in the transcript.
            ran:
              held || (failed && acting.model)
                ? acting
                : choice({ ...acting, ...(transcript && lastChoice(transcript)) }),
          }
        : undefined;
    }
    case 'SessionStart':
      return {
        ...common,
        kind: 'session-start',
        fresh: payload.source === 'startup' || payload.source === 'clear',
        cleared: payload.source === 'clear',
      };
    case 'Stop':
      return {
        ...common,
        kind: 'rest',
        idle: Array.isArray(payload.background_tasks) && payload.background_tasks.length === 0,
      };
    case 'SessionEnd':
      return { ...common, kind: 'rest', idle: true, ended: true };
  }
  return steeringEvent(payload, common, env);
}

function verdictOf(input: Fields) {
  const all = Array.isArray(input.findings) ? input.findings.map(fields) : [];
  const findings = all.filter(({ severity }) => string(severity)?.trim().toLowerCase() !== 'nit');
  return { verdict: findings.length > 0 ? 'BLOCK' : 'ACCEPT', findings };
}
