import type { Env } from '../../base/home.ts';
import { type Fields, fields, parseJson, string } from '../../base/json.ts';
import { splitName, tagsIn } from '../../ladder/gate/tags.ts';
import type { Choice } from '../../table/models.ts';
import type { Common, Event } from '../client.ts';
import { open } from '../hook-protocol.ts';
import { setupOf, whyLacking } from './offer.ts';
import { quotaIn, rolloutBeside } from './spent.ts';
import { effortIn, folderOf, transcripts } from './transcript.ts';

/** Agent tools carry a namespace in front of their name, which the configuration can change. */
const TOOLS = /(spawn_agent|followup_task|send_input|resume_agent|wait_agent|close_agent|^Bash)$/;

export function read(value: unknown, env: Env): Event | undefined {
  const { payload, common: base, tool, call, input } = open(value, env);
  const transcript = string(
    payload.hook_event_name === 'SubagentStop' ? payload.agent_transcript_path : payload.transcript_path,
  );
  const forks =
    tool.endsWith('spawn_agent') &&
    (input.task_name ? (input.fork_turns ?? 'all') === 'all' : input.fork_context === true);
  const lacks: Event['lacks'] = (model, table) =>
    whyLacking({ ...setupOf(transcript, env), parent: string(payload.model), forks }, model, table);
  // The server refuses to change a sub-agent's settings.
  const live: Event['live'] =
    transcript && !base.agent
      ? async (use) => (await import('./live-thread.ts')).withThread({ id: base.session, transcript, env }, use)
      : undefined;
  const turn = string(payload.turn_id);
  // A review's hooks name no agent, and the session that has asked for it.
  const isHelper = transcript && !base.agent && isOthers(transcript, base.session);
  const common: Common = {
    ...{ ...base, transcript, lacks, live },
    origin: transcript && folderOf(transcript),
    quota: transcript ? () => quotaIn(transcript) : undefined,
    mainTranscript: isHelper ? () => rolloutBeside(transcript, base.session) : undefined,
    ongoing: turn
      ? { id: turn, interrupt: async () => (await import('./interrupt.ts')).interrupt(common, turn, env) }
      : undefined,
  };
  const { agent } = common;
  const acting = () => ({ model: string(payload.model), effort: transcript && effortIn(transcript) });
  const command = string(input.command) ?? '';
  const target = string(input.target) ?? string(input.id) ?? '';

  switch (`${payload.hook_event_name} ${TOOLS.exec(tool)?.[0] ?? tool}`.trim()) {
    case 'PreToolUse spawn_agent':
      return {
        ...common,
        ...request(input),
        kind: 'spawn',
        call,
        type: string(input.agent_type) ?? 'default',
        asked: { model: string(input.model), effort: string(input.reasoning_effort) },
        parent: acting(),
        canRewrite: true,
        // The client takes `ask` for a failed hook, and goes ahead.
        canAsk: false,
      };
    case 'PreToolUse followup_task':
    case 'PreToolUse send_input':
      return { ...common, kind: 'resume', call, target, canAsk: false };
    case 'PreToolUse resume_agent': {
      const retry = ({ model, effort }: Choice) =>
        `A resumed agent comes back on your own model. Spawn a fresh one with model "${model}" and reasoning_effort "${effort}"`;
      return {
        ...common,
        kind: 'door',
        door: 'revive',
        call,
        target,
        passages: async () => [{ asked: {}, implied: acting(), parentModel: acting().model, retry }],
      };
    }
    case 'PostToolUse spawn_agent':
      return {
        ...common,
        kind: 'spawned',
        call,
        child: string(fields(parseJson(string(payload.tool_response) ?? '')).agent_id),
      };
    case 'PostToolUse wait_agent':
      return { ...common, kind: 'heard', commands: [], stopped: [] };
    case 'PostToolUse close_agent':
      return { ...common, kind: 'heard', commands: [], stopped: [target] };
    case 'PreToolUse Bash':
      return { ...common, kind: 'shell', call, command };
    case 'PostToolUse Bash': {
      // The payload has no exit status, and for a long command only the last of its output.
      const end = (transcript && transcripts.commandEnd(transcript, call)) || {
        output: string(payload.tool_response) ?? '',
      };
      return { ...common, kind: 'ran', call, command, end, acting: acting() };
    }
    case 'SubagentStart':
      return agent ? { ...common, kind: 'start', agent, type: string(payload.agent_type) } : undefined;
    case 'SubagentStop': {
      const said = string(payload.last_assistant_message) ?? '';
      return agent ? { ...common, kind: 'stop', agent, said, ran: acting(), turn } : undefined;
    }
    case 'SessionStart':
      return { ...common, kind: 'session-start', fresh: /^(startup|clear|fork)$/.test(String(payload.source)) };
    case 'Idle':
      return { ...common, kind: 'idle' };
    case 'Stop':
      return { ...common, kind: 'rest', idle: false };
    case 'SessionEnd':
      return { ...common, kind: 'rest', idle: true, ended: true };
  }
  return undefined;
}

const isOthers = (rollout: string, thread: string) =>
  (/-([\da-f-]{36})\.jsonl$/.exec(rollout)?.[1] ?? thread) !== thread;

/** A spawn with a task name has an encrypted message. One without has plain text. */
function request(input: Fields) {
  const name = string(input.task_name);
  if (name) return { name, prompt: name, description: splitName(name).name, tags: splitName(name).tags };
  const items = Array.isArray(input.items) ? input.items.map((item) => fields(item).text) : [];
  const prompt = [input.message, ...items].map(string).join('\n');
  return { prompt, description: prompt.trim().slice(0, 200).split('\n')[0] ?? '', tags: tagsIn(prompt) };
}
