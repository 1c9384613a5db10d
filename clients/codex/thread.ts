// Reads one rollout file.
import { normalize, resolve } from 'pathe';
import { count, type Fields, fields, parseJson, string } from '../../base/json.ts';
import { BEGINNING, later, type Moment, newThread, type RequestReader, stepOf, type Thread } from '../history.ts';
import { eachLine, type Skip, textsIn } from '../transcript-lines.ts';
import { Commands } from './commands.ts';
import { chunkIn, chunksIn } from './outputs.ts';
import { read } from './payload.ts';
import { isOwn, promptIn } from './prompts.ts';

export type CellReader = (source: string) => { tool: string; input: Fields }[];

const BULK = /"type":"(token_count|token_usage_record|reasoning|agent_reasoning|compacted|world_state)"/;
const USAGE = /"type":"(token_count|token_usage_record|compacted)"/;
const SHELLS = /^(exec_command|shell|shell_command|local_shell|container\.exec)$/;
const AGENT_TOOLS = /(spawn_agent|followup_task|send_input)$/;
const PATCHED = /^Success\. Updated the following files:\n((?:[AMD] .*\n?)+)/;
/** How long the client waits for a command before it answers anyway. */
const YIELD_MS = 10_000;

/** With `inherited`, also what a fork has copied from the thread that it came from. */
export function threadIn(
  path: string,
  cells: CellReader,
  inherited: boolean,
  skip: Skip,
  requests?: RequestReader,
): Thread | undefined {
  const reader = new Reader(cells, inherited, requests);
  const wanted = (head: string) => !BULK.test(head) || (requests !== undefined && USAGE.test(head));
  if (
    !eachLine(
      path,
      (text) => wanted(text.slice(0, 160)),
      (line) => reader.read(line),
      skip,
    )
  )
    return undefined;
  reader.commands.close();
  return reader.thread;
}

interface Use {
  call: string;
  tool: string;
  input: Fields;
}

/** A call that awaits its answer: of one tool, or of a cell that may use several. */
interface Call {
  id: string;
  uses: Use[];
  cell?: { source: string; at: string; printed: string[]; ids: number };
}

class Reader {
  readonly thread = newThread();
  readonly commands = new Commands(this.thread);
  private now: Moment = BEGINNING;
  private meta?: Fields;
  /** What a fork has copied is over. */
  private own = false;
  /** This thread, and those that it was forked from. */
  private readonly threads = new Set<unknown>();
  private lastCell?: Call;
  private readonly waiting = new Map<unknown, Call>();
  /** Cells that have answered before their end, by the id that `wait` takes. */
  private readonly yielded = new Map<string, Call>();
  /** By agent, the call that last gave it more work. Its parent hears of each turn's end several times. */
  private readonly resumed = new Map<string, string>();
  private readonly seen = new Set<string>();

  constructor(
    private readonly cells: CellReader,
    private readonly inherited: boolean,
    private readonly requests?: RequestReader,
  ) {}

  read(line: Fields): void {
    const body = fields(line.payload);
    this.meta ??= line.type === 'session_meta' ? body : {};
    if (line.type === 'session_meta') this.threads.add(body.id);
    this.now = { ...this.now, at: later(this.now.at, line.timestamp) };
    this.own ||= isOwn(line, this.meta) === true;
    // A copy bears the fork's time, so its requests belong to no period and are never billed.
    const copied = !this.own && body !== this.meta;
    if (copied) this.requests?.(line, this.thread, this.now, true);
    if (copied && !this.inherited) return;
    if (line.type === 'session_meta' || line.type === 'turn_context') {
      const cwd = normalize(string(body.cwd) ?? this.now.cwd);
      this.now = { at: this.now.at, cwd, branch: string(fields(body.git).branch) ?? this.now.branch };
    }
    if (line.type === 'turn_context') this.thread.ran = { model: string(body.model), effort: string(body.effort) };
    // A review's work is also written to the thread that asked for it.
    const foreign = body.thread_id && this.threads.size > 0 && !this.threads.has(body.thread_id);
    if (!foreign && !copied) this.requests?.(line, this.thread, this.now);
    if (line.type === 'response_item') this.item(body);
    if (line.type === 'event_msg' && !foreign) this.event(body, line.timestamp);
  }

  /** A resumed conversation may repeat its lines, and some facts are written in two ways. */
  private isNew(...key: unknown[]): boolean {
    const { size } = this.seen;
    return this.seen.add(key.join(' ')).size > size;
  }

  private event(body: Fields, stamp: unknown) {
    const { now, thread } = this;
    const item = body.type === 'item_completed' ? fields(body.item) : body;
    const id = string(item.id) ?? string(item.call_id) ?? '';
    const text = promptIn(body);
    if (text && this.isNew('prompt', stamp, text)) thread.steps.push({ ...now, kind: 'prompt', text });
    switch (item.type) {
      case 'CommandExecution':
      case 'exec_command_end':
        if (/user_?shell|interaction/i.test(String(item.source)) || !this.isNew('end', id)) return;
        return this.commands.record(item, now, () => (this.lastCell ? nextId(this.lastCell) : id));
      case 'FileChange':
      case 'patch_apply_end': {
        if (!(item.success ?? item.status === 'completed')) return;
        const changes = Object.entries(fields(item.changes));
        return this.edited(
          id,
          changes.flatMap(([file, change]) => [file, string(fields(change).move_path) ?? file]),
        );
      }
      case 'SubAgentActivity':
      case 'CollabAgentToolCall':
        return this.activity(id, item);
      case 'task_complete':
      case 'turn_aborted': {
        const [turn, said] = [string(item.turn_id), string(item.last_agent_message)];
        if (!this.isNew('turn', turn ?? stamp)) return;
        if (said) thread.steps.push({ ...now, kind: 'said', text: said });
        thread.steps.push({ ...now, kind: 'ended', turn, failed: item.type === 'turn_aborted' || Boolean(item.error) });
      }
    }
  }

  private activity(id: string, item: Fields) {
    for (const [child, status] of Object.entries(fields(item.agents_states))) this.heard(child, status);
    if ((item.kind !== 'started' && item.tool !== 'spawn_agent') || !this.isNew('started', id)) return;
    const { answers } = this.thread;
    const inCell = this.lastCell?.uses.find(({ call, tool }) => tool.endsWith('spawn_agent') && !answers.has(call));
    const call = this.waiting.has(id) ? id : (inCell?.call ?? id);
    // One of several spawns in a loop, which the cell's text does not show.
    if (call === id) this.use({ call, tool: 'spawn_agent', input: { message: item.prompt } });
    const child = string(item.agent_thread_id) ?? textsIn(item.receiver_thread_ids)[0];
    const ran = { model: string(item.model), effort: string(item.reasoning_effort) };
    answers.set(call, { child, failed: !child, ran });
  }

  private item(body: Fields) {
    const id = string(body.call_id) ?? '';
    const text = () => textsIn(body.content).join('\n');
    switch (body.type) {
      case 'function_call':
      case 'custom_tool_call':
      case 'local_shell_call':
        if (this.isNew('call', id)) this.call(id, body);
        return;
      case 'function_call_output':
      case 'custom_tool_call_output':
        return this.answer(id, textsIn(body.output));
      case 'message': {
        if (body.role === 'assistant' && this.isNew('said', body.id ?? this.now.at, text()))
          this.thread.steps.push({ ...this.now, kind: 'said', text: text() });
        const note = body.role === 'user' && /^<subagent_notification>(.*)<\/subagent_notification>/s.exec(text());
        const { agent_path, agent_id, status } = fields(note && parseJson(note[1] ?? ''));
        return this.heard(string(agent_path) ?? string(agent_id) ?? '', status);
      }
      case 'agent_message': {
        const completed = /^Message Type: FINAL_ANSWER\n.*?Payload:\n(.*)/s.exec(text())?.[1];
        return this.heard(string(body.author)?.split('/').at(-1) ?? '', { completed });
      }
    }
  }

  private call(id: string, { name, input, arguments: args, action }: Fields) {
    const call: Call = { id, uses: [] };
    this.waiting.set(id, call);
    if (name === 'exec') {
      const source = string(input) ?? '';
      call.cell = { source, at: this.now.at, printed: [], ids: 0 };
      this.lastCell = call;
      for (const { tool, input } of this.cells(source)) {
        const named = AGENT_TOOLS.test(tool) || (SHELLS.test(tool) && (input.cmd ?? input.command));
        call.uses.push({ call: named ? nextId(call) : '', tool, input });
      }
    } else {
      const given = fields(action ?? parseJson(string(args) ?? ''));
      call.uses.push({ call: id, tool: string(name) ?? 'local_shell', input: given });
    }
    for (const use of call.uses) this.use(use);
  }

  private use({ call, tool, input }: Use) {
    const { now, thread } = this;
    if (SHELLS.test(tool)) this.commands.begin(call, input, now);
    if (!AGENT_TOOLS.test(tool) || !this.isNew('use', call)) return;
    const payload = { hook_event_name: 'PreToolUse', session_id: '-', cwd: now.cwd, tool_name: tool };
    const step = stepOf(read({ ...payload, tool_use_id: call, tool_input: input }, {}), now, thread.ran);
    if (step) thread.steps.push(step);
    if (step?.kind === 'resume') this.resumed.set(step.target, call);
  }

  private answer(id: string, texts: string[]) {
    const call = this.waiting.get(id);
    const [use] = call?.uses ?? [];
    this.waiting.delete(id);
    const cell = call?.cell ? call : use?.tool === 'wait' && this.yielded.get(String(use.input.cell_id));
    if (cell) return this.printed(cell, texts);
    if (!use) return;

    const text = texts.join('\n');
    if (!isCommand(use) && use.tool !== 'apply_patch') return this.fromAgents([use], [text]);
    const chunk = chunkIn(text);
    const patched = PATCHED.exec(chunk?.output ?? text)?.[1];
    if (patched)
      this.edited(
        id,
        patched
          .trim()
          .split('\n')
          .map((line) => line.slice(2)),
      );
    if (chunk) this.commands.answer(targetOf(use), chunk, chunk.session !== undefined, this.now);
    else this.commands.fail(id, text.startsWith('aborted'));
  }

  private printed(call: Call, [head = '', ...texts]: string[]) {
    const { cell, uses } = call;
    if (!cell) return;
    const [header = '', state] = /^Script (.*)\n(?:.*\n)*?Output:\n?/.exec(head) ?? [];
    cell.printed.push(...[head.slice(header.length)].filter(Boolean), ...texts);
    const waitsAs = /^running with cell ID (\S+)/.exec(state ?? '')?.[1];
    if (waitsAs) return void this.yielded.set(waitsAs, call);
    this.fromAgents(uses, cell.printed);
    // These rollouts record every command's end, which says more than a cell may print.
    if (this.meta?.history_mode === 'paginated' || state !== 'completed') return;

    const commands = uses.filter(isCommand);
    const chunks = chunksIn(cell.printed, commands.length);
    const took = Date.parse(this.now.at) - Date.parse(cell.at);
    for (const [at, use] of commands.entries()) {
      const chunk = chunks[at];
      if (!chunk) continue;
      // If the cell prints neither status nor session, only the time tells whether the client had stopped waiting.
      const late = !cell.source.includes('.session_id') && took >= (count(use.input.yield_time_ms) || YIELD_MS);
      const running = chunk.exit === undefined && (chunk.session !== undefined || late);
      this.commands.answer(targetOf(use), chunk, running, this.now);
    }
  }

  private fromAgents(uses: Use[], texts: string[]) {
    if (!uses.some(({ tool }) => tool.endsWith('_agent'))) return;
    const results = texts.map((text) => fields(parseJson(text)));
    const started = results.filter((result) => result.agent_id ?? result.task_name);
    for (const [at, { call }] of uses.filter(({ tool }) => tool.endsWith('spawn_agent')).entries()) {
      if (!this.thread.answers.has(call))
        this.thread.answers.set(call, { child: string(started[at]?.agent_id), failed: !started[at] });
    }
    for (const { status, previous_status } of results) {
      for (const [child, state] of Object.entries(fields(status))) this.heard(child, state);
      const closed = uses.find(({ tool }) => tool.endsWith('close_agent'))?.input;
      if (closed) this.heard(String(closed.target ?? closed.id), previous_status);
    }
  }

  private heard(child: string, status: unknown) {
    const { completed, errored } = fields(status);
    if (completed === undefined && errored === undefined) return;
    if (!this.isNew('heard', child, this.resumed.get(child), completed ?? errored)) return;
    this.thread.steps.push({
      ...this.now,
      kind: 'ended',
      child,
      said: string(completed),
      failed: errored !== undefined,
    });
  }

  private edited(id: string, paths: string[]) {
    const cwd = this.thread.commands.get(id)?.cwd ?? this.now.cwd;
    const files = [...new Set(paths.map((path) => resolve(cwd, path)))];
    if (files.length > 0 && this.isNew('edit', id)) this.thread.steps.push({ ...this.now, kind: 'edit', files });
  }
}

const isCommand = ({ tool }: Use) => SHELLS.test(tool) || tool === 'write_stdin';

const targetOf = ({ call, tool, input }: Use) => ({
  call,
  session: tool === 'write_stdin' ? String(input.session_id) : undefined,
});

/** A cell's first call has the cell's own id. */
function nextId({ id, cell }: Call): string {
  const number = cell ? cell.ids++ : 0;
  return number ? `${id}/${number}` : id;
}
