// Follows each command from its call, through any polls, to its end.
import { resolve } from 'pathe';
import { type Fields, string } from '../../base/json.ts';
import { quote } from '../../base/shell-words.ts';
import type { CommandEnd } from '../client.ts';
import type { Moment, Step, Thread } from '../history.ts';
import type { Chunk } from './outputs.ts';

interface Run {
  ran: Extract<Step, { kind: 'ran' }>;
  /** Undefined until it has been seen to run. */
  output?: string;
  session?: string;
  /** Its end, in case no answer gives a fuller one. */
  recorded?: CommandEnd;
}

export class Commands {
  private open: Run[] = [];

  constructor(private readonly thread: Thread) {}

  begin(call: string, input: Fields, now: Moment): Run | undefined {
    const command = lineOf(input.cmd ?? input.command);
    if (!command) return undefined;
    const cwd = resolve(now.cwd, pathOf(string(input.workdir) ?? string(input.cwd) ?? '.'));
    const run: Run = { ran: { ...now, cwd, kind: 'ran', call, command, acting: this.thread.ran } };
    this.thread.commands.set(call, { line: command, cwd });
    this.open.push(run);
    return run;
  }

  /** An answer to the call that began a command, or to a poll of its `session`. */
  answer(to: { call: string; session?: string }, chunk: Chunk, running: boolean, now: Moment): void {
    const run = this.open.findLast((it) => (to.session ? it.session === to.session : it.ran.call === to.call));
    if (!run) return;
    run.output = (run.output ?? '') + chunk.output;
    run.session = chunk.session ?? run.session;
    run.ran.at = now.at;
    if (!running) this.end(run, { exit: chunk.exit, output: run.output });
  }

  /** A call that gave no answer of a command's. */
  fail(call: string, aborted: boolean): void {
    const run = this.open.find(({ ran }) => ran.call === call);
    if (!run) return;
    this.open = this.open.filter((other) => other !== run);
    if (aborted) this.end(run, { output: '', interrupted: true });
    else this.thread.commands.delete(call);
  }

  /** The client's own record of an end. Within a cell its id is one that no call has. */
  record(item: Fields, now: Moment, nextCall: () => string): void {
    const [id, line, exit] = [item.id ?? item.call_id, lineOf(item.command), item.exit_code];
    const folder = pathOf(string(item.cwd) ?? '.');
    let run = this.open.find(({ ran }) => ran.call === id);
    if (!run && !this.thread.commands.has(String(id))) {
      // The same line may be running in several folders.
      const same = this.open.filter(({ ran }) => ran.command === line);
      const there = same.findLast(({ ran }) => ran.cwd === resolve(ran.cwd, folder));
      run = there ?? same.at(-1) ?? this.begin(nextCall(), item, now);
    }
    if (run && item.status === 'declined') this.fail(run.ran.call, false);
    if (!run || item.status === 'declined') return;
    const cwd = resolve(run.ran.cwd, folder);
    this.thread.commands.set(run.ran.call, { line: run.ran.command, cwd });
    // Hooks know a command in a cell only by the id that the client has made up for it.
    Object.assign(run.ran, { at: now.at, cwd }, /^exec-/.test(String(id)) && { call: id });
    const output = string(item.aggregated_output) ?? run.output ?? '';
    run.recorded = typeof exit === 'number' ? { exit, output } : { output, interrupted: true };
    // Older clients keep less of a long output here than they show the model.
    if (item.type !== 'exec_command_end' || !/…\d+ chars truncated…/.test(output)) this.end(run, run.recorded);
  }

  /** Commands do not outlive the client, so one that was last seen running was cut short. */
  close(): void {
    for (const run of this.open) {
      if (run.recorded) this.end(run, run.recorded);
      else if (run.output !== undefined) this.end(run, { output: run.output, interrupted: true });
    }
  }

  private end(run: Run, end: CommandEnd) {
    this.open = this.open.filter((other) => other !== run);
    this.thread.steps.push({ ...run.ran, end: { interrupted: (end.exit ?? 0) < 0, ...end } });
  }
}

/** A command is a line, or an argv that usually hands a line to a shell. */
function lineOf(command: unknown): string | undefined {
  if (!Array.isArray(command)) return string(command);
  const argv = command.map(String);
  const isShell = /(sh|cmd|shell)(\.exe)?$/i.test(argv[0] ?? '') && /^(-l?c|-Command|\/c)$/i.test(argv.at(-2) ?? '');
  return isShell ? argv.at(-1) : argv.map(quote).join(' ');
}

/** Not `fileURLToPath`, which reads a URL by the rules of this system and not of the one that wrote it. */
const pathOf = (place: string) =>
  place.startsWith('file://') ? decodeURIComponent(place.replace(/^file:(\/\/\/(?=\w:)|\/\/(?=\/))?/, '')) : place;
