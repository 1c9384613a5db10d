// The module's use of the resident Rungs process. While that works, two variables make the command hooks stand back.
// If it fails, they are cleared, and the command hooks take the very same event and the rest of the turn.
import type { Answer } from '../client.ts';
import type { Engine, Fields } from './module-api.ts';
import { asLine, closeLine, commandOf, exchange, type Line, openLine, Silence } from './module-line.ts';

/** After a process has been stuck, the next may well be, and each costs the person a wait. */
const REST_MS = 600_000;
const ONE_RUN_MS = 60_000;
const ONE_REQUEST_MS = 5000;
const UNCHECKED = {
  message: 'Rungs could not run, so a sub-agent started unchecked. Run `rungs doctor` in a terminal.',
};

/** It holds no line after a failure, or when Rungs is installed twice and the other module does the work. */
let resident: Promise<Line | undefined> | undefined;
/** After a failure, the time from which a prompt starts another process. */
let retryAt = Number.POSITIVE_INFINITY;
let mark: string | undefined;
let steers = { main: false, agents: false, budgets: false };
/** A single run has failed too, so none is tried until the next prompt. */
let isBroken = false;
let watched = /./;
let output: { signs: RegExp; viewers: RegExp } | undefined;
/** The shell calls under way for which the command hooks do not stand back. */
const watchedCalls = new Set<unknown>();
/** Workflows and skills that the command hooks let by, since the module holds their agents. */
let doors = 0;
/** An agent's start is recorded after it is answered, so only a later answer shows that it has been. */
let starts: Fields[] = [];

/** Undefined when the command hooks must do the job. */
export async function ask($: Engine, request: Fields | 'greet'): Promise<Answer | undefined> {
  if (request === 'greet' && Date.now() >= retryAt) [resident, retryAt] = [undefined, Number.POSITIVE_INFINITY];
  if (request === 'greet') isBroken = false;
  resident ??= start($);
  const asked = resident;
  const line = await asked;
  let answer: Answer | undefined;
  try {
    if (line) answer = await (request === 'greet' ? greet($, line) : tell($, line, request));
  } catch (error) {
    if (resident === asked) resident = giveUp($, line, error);
    await resident;
  }
  // The module makes up a call, with a slash in its id, for each agent behind a door. No command hook hears of those.
  if (!answer && doors > 0 && request !== 'greet' && /\//.test(String(request.tool_use_id)))
    answer = (await runOnce($, [request])) ?? UNCHECKED;
  if (answer?.message) show($, answer.message);
  return answer;
}

/** For what no command hook hears of. With no resident process, a single run of the same program answers. */
export async function askAnyhow($: Engine, request: Fields): Promise<Answer | undefined> {
  const answer = await ask($, request);
  if (answer || isBroken) return answer;
  const once = await runOnce($, [request], ONE_REQUEST_MS);
  isBroken = !once;
  if (once?.message) show($, once.message);
  return once;
}

/** The client puts the module's name in front, and takes one line at a time. */
function show($: Engine, message: string): void {
  for (const line of message.split('\n')) $.ui.log(line.replace(/^Rungs: /, ''));
}

export const isSteering = (whom: keyof typeof steers = 'main'): boolean => steers[whom];

/** Tells the command hooks whether a tool call needs them. */
export async function duringCall<T>(
  $: Engine,
  { tool, command, tool_use_id }: Fields,
  call: () => Promise<T>,
): Promise<T> {
  // The command hooks would stand back for a process that is stuck, so it has to show that it is not.
  if ((tool === 'Workflow' || tool === 'Skill') && (await ask($, {}))) {
    doors++;
    // A workflow's agents go on starting after the call has ended.
    return tool === 'Workflow' ? call() : call().finally(() => doors--);
  }
  if (typeof command !== 'string' || !watched.test(command)) return call();
  if (watchedCalls.add(tool_use_id).size === 1) await $.env.set('RUNGS_QUIET', undefined);
  try {
    return await call();
  } finally {
    watchedCalls.delete(tool_use_id);
    if (watchedCalls.size === 0 && (await resident))
      await $.env.set('RUNGS_QUIET', watchedCalls.size === 0 ? mark : undefined);
  }
}

export const isLeftToHooks = ({ tool_use_id }: Fields): boolean => watchedCalls.has(tool_use_id);

/** Whether a command that has ended may have been a check. Never while the command hooks do all the work. */
export function looksLikeCheck({ tool_input, tool_response, error }: Fields): boolean {
  const text = JSON.stringify({ tool_input, tool_response, error });
  return mark !== undefined && output !== undefined && !output.viewers.test(text) && output.signs.test(text);
}

async function start($: Engine): Promise<Line | undefined> {
  let line: Line | undefined;
  try {
    line = await openLine($);
    await greet($, line);
    if (!mark) return void (await closeLine($, line));
    await $.env.set('RUNGS_MODULE', mark);
    if (watchedCalls.size === 0) await $.env.set('RUNGS_QUIET', mark);
    return line;
  } catch (error) {
    return giveUp($, line, error);
  }
}

async function greet($: Engine, line: Line): Promise<Answer> {
  const {
    mark: own,
    programs,
    output: patterns,
    message,
    ...answer
  } = await tell($, line, { cwd: await $.session.cwd() });
  if (!programs) throw new Error('did not answer');
  mark = own;
  if (own && answer.steers) steers = answer.steers;
  output = patterns && { signs: new RegExp(patterns.signs), viewers: new RegExp(patterns.viewers) };
  watched = new RegExp(
    programs.map((name) => `(?<![\\w-])${name.replace(/[^\w*]/g, '.').replaceAll('*', '\\S*')}(?![\\w-])`).join('|'),
  );
  return { message };
}

async function tell($: Engine, line: Line, request: Fields): Promise<Answer> {
  // A start that was told again after the agent's recorded end would begin a second turn.
  if (request.agent_id && starts.some(({ agent_id }) => agent_id === request.agent_id)) await tell($, line, {});
  const earlier = [...starts];
  if (request.hook_event_name === 'SubagentStart') starts.push(request);
  const answer = await exchange($, line, request);
  starts = starts.filter((it) => !earlier.includes(it));
  return answer;
}

async function giveUp($: Engine, line: Line | undefined, cause: unknown): Promise<undefined> {
  const wasServing = mark !== undefined;
  mark = undefined;
  if (line) await closeLine($, line, cause);
  // Otherwise the variables are another module's, or a client's around this one.
  if (wasServing) {
    await $.env.set('RUNGS_MODULE', undefined);
    await $.env.set('RUNGS_QUIET', undefined);
  }
  if (cause instanceof Silence) $.ui.log("Rungs' resident process was stuck and has been ended. Its hooks take over.");
  if (starts.length > 0) await runOnce($, starts.splice(0));
  retryAt = Date.now() + (cause instanceof Silence ? REST_MS : 0);
}

/** The first answer of a process that is given only these requests. */
async function runOnce($: Engine, requests: Fields[], timeoutMs = ONE_RUN_MS): Promise<Answer | undefined> {
  try {
    const { argv, env } = await commandOf($);
    const { stdout } = await $.process.run(argv, { env, stdin: requests.map(asLine).join(''), timeoutMs });
    return JSON.parse(stdout.slice(0, stdout.indexOf('\n')));
  } catch {
    return undefined;
  }
}
