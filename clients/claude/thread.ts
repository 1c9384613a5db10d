// Reads one transcript file.
import { normalize, resolve } from 'pathe';
import { type Fields, fields, isMap, string } from '../../base/json.ts';
import type { Choice } from '../../table/models.ts';
import { BEGINNING, later, type Moment, newThread, type RequestReader, stepOf, type Thread } from '../history.ts';
import { eachLine, type Skip, textsIn } from '../transcript-lines.ts';
import { Background } from './background.ts';
import { failed, succeeded } from './ends.ts';
import { read } from './payload.ts';
import { beginsFork, heardIn, promptIn } from './prompts.ts';

const WANTED = /"type": ?"(user|assistant|queue-operation|queued_command)"/;
const EDITS = new Set(['Edit', 'Write', 'MultiEdit', 'NotebookEdit']);
const TASK_TOOLS = new Set(['TaskOutput', 'BashOutput', 'TaskStop', 'KillShell']);
/** The hook that fires for a call whose input says all. */
const HOOKS = new Map([
  ['Agent', 'PreToolUse'],
  ['Task', 'PreToolUse'],
  ['SendMessage', 'PreToolUse'],
  ['ReportFindings', 'PostToolUse'],
]);

interface Listeners {
  requests?: RequestReader;
  /** Is shown each line of a model's answer, and whose it is unless it is the main agent's. */
  answered?(line: Fields, agent: string | undefined, at: string): void;
}

/** The thread of the file's `owner`, or of the main agent, and those of agents whose lines older clients put among it. */
export function threadsIn(path: string, owner: string | undefined, skip: Skip, { requests, answered }: Listeners = {}) {
  const own = new Reader(requests);
  const inner = new Map<string, Reader>();
  const readerOf = (id: string) => inner.get(id) ?? (inner.set(id, new Reader()).get(id) as Reader);
  /** The oldest sub-agents have no id: each is known by its first line. */
  const chains = new Map<unknown, string>();
  const seen = new Set<unknown>();
  let session: string | undefined;

  let at = BEGINNING.at;

  function hand(line: Fields, agent: string | undefined, reader?: Reader) {
    at = later(BEGINNING.at, line.timestamp ?? at);
    if (line.type === 'assistant') answered?.(line, agent, at);
    reader?.read(line);
  }

  function visit(line: Fields) {
    if (line.uuid && seen.has(line.uuid)) return;
    seen.add(line.uuid);
    session ??= string(line.sessionId);
    const { type, agentId, message } = fields(line.data);
    if (type === 'agent_progress') {
      const call = string(line.parentToolUseID);
      const id = string(agentId) ?? call ?? '';
      readerOf(id).thread.call ??= call;
      hand({ ...line, ...fields(message) }, id, readerOf(id));
    } else if (owner ? (line.agentId ?? owner) === owner : !line.isSidechain) hand(line, owner, own);
    else if (owner) hand(line, string(line.agentId));
    else {
      const id = string(line.agentId) ?? chains.get(line.parentUuid) ?? String(line.uuid);
      chains.set(line.uuid, id);
      hand(line, id, readerOf(id));
    }
  }

  if (!eachLine(path, (text) => WANTED.test(text), visit, skip)) return undefined;
  return { session, own: own.thread, inner: [...inner].map(([id, { thread }]): [string, Thread] => [id, thread]) };
}

interface Call {
  call: string;
  tool: string;
  input: Fields;
  cwd: string;
  acting: Choice;
}

class Reader {
  thread = newThread();
  private now: Moment = BEGINNING;
  private written?: string;
  private readonly called = new Set<string>();
  private readonly waiting = new Map<unknown, Call>();
  private readonly background = new Background((step) => this.thread.steps.push(step));
  private words?: { message: unknown; text: string };
  /** What an agent says after it has handed its report back is only a sign-off. */
  private handedBack = false;

  constructor(private readonly requests?: RequestReader) {}

  read(line: Fields): void {
    const cwd = string(line.cwd);
    this.now = {
      at: later(this.now.at, line.timestamp),
      cwd: cwd && cwd !== this.written ? normalize(cwd) : this.now.cwd,
      branch: string(line.gitBranch) ?? this.now.branch,
    };
    this.written = cwd;
    this.requests?.(line, this.thread, this.now);
    if (line.operation === 'enqueue') this.background.hear(string(line.content) ?? '', this.now, true);
    const message = fields(line.message);
    const blocks = Array.isArray(message.content) ? message.content.map(fields) : [];
    if (line.type === 'assistant') this.speak(line, message, blocks);
    else this.listen(line, blocks);
  }

  private listen(line: Fields, blocks: Fields[]) {
    if (beginsFork(line)) {
      this.thread = { ...newThread(), call: this.thread.call };
      this.waiting.clear();
    }
    for (const block of blocks) if (block.type === 'tool_result') this.result(block, line.toolUseResult);
    for (const text of heardIn(line)) this.background.hear(text, this.now);
    const text = promptIn(line);
    if (text) this.thread.steps.push({ ...this.now, kind: 'prompt', text });
    if (text || fields(line.origin).kind === 'coordinator') this.handedBack = false;
  }

  private speak(line: Fields, { id, model, content }: Fields, blocks: Fields[]) {
    // The client makes up messages of its own, such as errors.
    if (string(model)?.startsWith('<')) return;
    this.thread.ran = { model: string(model), effort: string(line.effort) };
    const text = textsIn(content).join('\n');
    if (text && !this.handedBack) {
      // One message takes a line for each of its blocks.
      this.words = { message: id, text: id && this.words?.message === id ? `${this.words.text}\n${text}` : text };
      this.thread.steps.push({ ...this.now, kind: 'said', text: this.words.text });
    }
    for (const block of blocks) if (block.type === 'tool_use') this.use(block);
  }

  private use(block: Fields) {
    const { now, thread } = this;
    const [call, tool = '', input] = [string(block.id), string(block.name), fields(block.input)];
    if (!call || this.called.has(call)) return;
    this.called.add(call);
    this.waiting.set(call, { call, tool, input, cwd: now.cwd, acting: thread.ran });
    if (tool === 'Bash') thread.commands.set(call, { line: string(input.command) ?? '', cwd: now.cwd });
    if (tool === 'SubagentHandback') {
      this.handedBack = true;
      thread.steps.push({ ...now, kind: 'said', text: string(input.message) ?? '' });
    }
    // Telling a teammate to shut down gives it no work.
    if (!HOOKS.has(tool) || (tool === 'SendMessage' && (input.type ?? 'message') !== 'message')) return;
    const payload = { hook_event_name: HOOKS.get(tool), session_id: '-', cwd: now.cwd, tool_name: tool };
    const event = read({ ...payload, tool_use_id: call, tool_input: { to: input.recipient, ...input } }, {});
    const step = stepOf(event, now, thread.ran);
    if (step) thread.steps.push(step);
  }

  /** Sub-agents' lines have the text that the model saw, and seldom the `details`. */
  private result({ tool_use_id: id, content, is_error }: Fields, details: unknown) {
    const use = this.waiting.get(id);
    if (!use) return;
    this.waiting.delete(id);
    const { tool, input, cwd } = use;
    const text = textsIn(content).join('\n');
    const file = string(input.file_path) ?? string(input.notebook_path);
    if (tool === 'Bash') this.ran(use, text, is_error === true, details);
    else if (tool === 'Agent' || tool === 'Task') this.spawned(use, text, is_error === true, fields(details));
    else if (is_error) return;
    else if (TASK_TOOLS.has(tool)) this.background.answered(tool, input, text, this.now);
    else if (EDITS.has(tool) && file)
      this.thread.steps.push({ ...this.now, kind: 'edit', files: [resolve(cwd, file)] });
  }

  private ran({ call, input, cwd, acting }: Call, text: string, isError: boolean, details: unknown) {
    const command = string(input.command) ?? '';
    const ran = { ...this.now, cwd, kind: 'ran', call, command, acting } as const;
    // Commands that were asked for together run in turn, each where the one before has left the shell.
    for (const other of this.waiting.values()) other.cwd = this.now.cwd;
    this.thread.commands.set(call, { line: command, cwd });
    if (isError) {
      const cut = /^(\[Request interrupted|Command (timed out|was aborted)|<error>Command was aborted)/m.test(text);
      const end = failed({ error: text, is_interrupt: cut });
      // With no exit status it was refused, and the text is the refusal.
      if (cut || end.exit !== undefined) this.thread.steps.push({ ...ran, end });
      else this.thread.commands.delete(call);
      return;
    }
    const response = isMap(details)
      ? details
      : {
          stdout: text,
          backgroundTaskId: /^Command .*background.* ID: (\w+)/.exec(text)?.[1],
          persistedOutputPath: /^<persisted-output>\n.*saved to: (.+)/.exec(text)?.[1],
        };
    const task = string(response.backgroundTaskId);
    if (task) this.background.began(task, ran);
    else this.thread.steps.push({ ...ran, end: succeeded(response) });
  }

  private spawned({ call, input }: Call, text: string, isError: boolean, details: Fields) {
    const child =
      string(details.agentId) ??
      string(details.agent_id) ??
      [...text.matchAll(/^agent(?:Id|_id): (\S+)/gm)].at(-1)?.[1];
    const model = string(details.resolvedModel) ?? string(details.model);
    const ran = model ? { model, effort: string(input.effort) } : undefined;
    this.thread.answers.set(call, { child, failed: isError, name: string(details.name) ?? string(input.name), ran });
    const goesOn = details.status ? details.status !== 'completed' : /^(Async agent|Spawned successfully)/.test(text);
    if (goesOn) return;
    const report = string(fields(details.handbackReport).text) ?? textsIn(details.content).join('\n');
    const said = isError ? '' : report || text.replace(/\nagentId: \w+ \(.*$/s, '');
    this.thread.steps.push({ ...this.now, kind: 'ended', child: child ?? call, said, failed: isError });
  }
}
