// How an agent learns that work which it left running has ended: commands, agents and teammates.
import { type Fields, fields, parseJson, string } from '../../base/json.ts';
import type { CommandEnd } from '../client.ts';
import { BEGINNING, later, type Moment, type Step } from '../history.ts';
import { notesIn } from './ends.ts';

type Ran = Extract<Step, { kind: 'ran' }>;

const tagIn = (text: string, name: string) => new RegExp(`<${name}>(.*)</${name}>`, 's').exec(text)?.[1]?.trim();

export class Background {
  /** By task id. */
  private readonly commands = new Map<string, { ran: Ran; output: string }>();
  /** A notification is written when it is queued, and again when it is delivered. */
  private readonly queued = new Set<string>();
  private readonly teammates = new Map<string, { said?: string; idle?: string }>();

  constructor(private readonly add: (step: Step) => void) {}

  began(task: string, ran: Ran): void {
    this.commands.set(task, { ran, output: '' });
  }

  hear(text: string, now: Moment, queueing = false): void {
    if (text.startsWith('<teammate-message') && !queueing) this.hearTeam(text, now);
    if (!text.startsWith('<task-notification>')) return;
    for (const { id, status, end, note } of notesIn(text)) {
      const key = note.split('</task-notification>')[0] ?? '';
      if (queueing) this.queued.add(key);
      if (!id || !status || (!queueing && this.queued.has(key))) continue;
      this.ended(id, now, end, { said: tagIn(key, 'result'), failed: status !== 'completed' });
    }
  }

  /** The answer to a tool that looks at a task, or stops it. */
  answered(tool: string, input: Fields, text: string, now: Moment): void {
    const id = string(input.task_id) ?? string(input.shell_id) ?? string(input.bash_id) ?? '';
    const stopped = tool === 'TaskStop' || tool === 'KillShell';
    const status = stopped ? 'killed' : /<status>(\w+)/.exec(text)?.[1];
    const output = tagIn(text, 'output') ?? [tagIn(text, 'stdout'), tagIn(text, 'stderr')].join('\n').trim();
    const command = this.commands.get(id);
    // The older tool gives only what is new.
    if (command && output) command.output = tool === 'BashOutput' ? `${command.output}${output}\n` : output;
    // The file that a notification names is usually gone by now.
    if (command?.ran.end) command.ran.end.output ||= command.output;
    if (status !== 'completed' && status !== 'failed' && status !== 'killed') return;
    const code = /<exit_code>(\d+)/.exec(text)?.[1];
    const end = { exit: code ? Number(code) : undefined, output: '', interrupted: status === 'killed' };
    this.ended(id, now, end, { said: output, failed: status !== 'completed' });
  }

  private ended(id: string, now: Moment, end: CommandEnd | undefined, agent: { said?: string; failed: boolean }) {
    const command = this.commands.get(id);
    if (!command) return this.add({ ...now, kind: 'ended', child: id, ...agent });
    if (!end || command.ran.end) return;
    // What was seen of it while it ran is no report of its end.
    const output = end.output || (agent.said ? command.output : '');
    this.add(Object.assign(command.ran, { at: now.at, end: { ...end, output } }));
  }

  /** A teammate also idles while it waits for others, so its turn is over only once it has said something. */
  private hearTeam(text: string, now: Moment) {
    for (const [, child = '', body = ''] of text.matchAll(
      /<teammate-message teammate_id="([^"]*)"[^\n]*>\n(.*?)<\/teammate-message>/gs,
    )) {
      const { type, timestamp } = fields(parseJson(body));
      const { said, idle } = this.teammates.get(child) ?? {};
      if (type === undefined) this.teammates.set(child, { said: body.trim() });
      if (type !== 'idle_notification' && type !== 'shutdown_approved') continue;
      const at = string(timestamp) ? later(BEGINNING.at, timestamp) : now.at;
      const isIdle = type === 'idle_notification';
      if (said) this.add({ ...now, at, kind: 'ended', child, said, again: true });
      else if (!isIdle) this.add({ ...now, at: idle ?? at, kind: 'ended', child });
      this.teammates.set(child, isIdle ? { idle: at } : {});
    }
  }
}
