// The main agent's requests under `session: ladder`, the line under the prompt, and what the person types.
import type { Choice } from '../../table/models.ts';
import type { Answer } from '../client.ts';
import type { CommandRun, Engine, Fields, Next, Step, Stream } from './module-api.ts';
import { type Chosen, chosenFor, heard, owe } from './module-choice.ts';
import { ask, askAnyhow, isSteering } from './module-process.ts';
import { type Held, request } from './module-request.ts';
import { lastWord, metered, type Spender } from './module-spend.ts';

/** `base` has the fields that a hook's payload starts with, and `own` is what the client would run without Rungs. */
export const main: Held & Spender & { base: Fields; own?: Choice } = { base: {} };

let planning = false;
/** Set from a resumed conversation's start until its first request. */
let resumed: { warm: boolean; chosen?: boolean } | undefined;
/** A resumed conversation comes back on the model that last answered, which may be a rung's and not the person's. */
let restored: { model: string; own?: string } | undefined;
let line: string | undefined;
/** The highest effort that the client's settings let it send. */
let mostEffort: unknown;

/** A person may type a command before the client has announced the session's start. */
export async function tell($: Engine, facts: Fields): Promise<Answer | undefined> {
  const [session_id, cwd] = await Promise.all([$.session.id(), $.session.cwd()]);
  return askAnyhow($, { ...main.base, session_id, cwd, ...facts });
}

const ownModel = ({ model }: Step) => (restored?.model === model && restored.own) || model;

function pin($: Engine, text?: string): void {
  if (text !== line) $.ui.status(text);
  line = text;
}

export function noteMode({ permission_mode, agent_id }: Fields): void {
  if (permission_mode && !agent_id) planning = permission_mode === 'plan';
}

/** At a session's start and at each prompt. */
export async function begun($: Engine, e: Fields): Promise<void> {
  const follows = main.base.session_id;
  main.base = { session_id: e.session_id, transcript_path: e.transcript_path, cwd: e.cwd };
  noteMode(e);
  if (follows !== e.session_id) main.recent = [];
  if (e.source === 'resume' || e.source === 'fork') resumed = { warm: e.prompt_cache_likely_expired === false };
  if (!isSteering()) return pin($);
  mostEffort = (await $.settings.read()).maxEffortLevel;
  if (!e.source || e.source === 'compact') return;
  main.acting = undefined;
  pin($, 'The main agent is on the ladder. Its model shows here from the next prompt.');
  if (e.source !== 'resume' && follows && follows !== e.session_id)
    await tell($, { hook_event_name: 'SessionChange', session_id: e.session_id, follows });
}

export async function* mainStep($: Engine, e: Step, next: Next): Stream {
  const answer = isSteering() || isSteering('budgets') ? await course($, e) : undefined;
  return yield* answer?.halt ? lastWord(e, answer.halt) : metered(main, answer, () => onCourse($, e, next, answer));
}

async function* onCourse($: Engine, e: Step, next: Next, answer: Answer | undefined): Stream {
  main.own = answer?.own ?? { model: ownModel(e), effort: e.effort };
  const { own } = main;
  const failed = `Running ${own.model}, your own model, as Rungs could not run. \`rungs doctor\` says why.`;
  if (isSteering()) pin($, answer?.line ?? failed);

  const runs = answer?.runs ?? own;
  if (runs.model === e.model && runs.effort === e.effort) {
    Object.assign(main, { acting: runs, awaited: undefined });
    return yield* next(e);
  }
  return yield* request(main, runs, e, next, async (facts): Promise<Answer | undefined> => {
    if (!facts.answered) return facts.next || !own.model?.includes(runs.model ?? '') ? { runs: facts.next ?? own } : {};
    pin($, `Running ${facts.next?.model}, as ${runs.model} did not answer.`);
    return tell($, { hook_event_name: 'Unanswered', ...facts });
  });
}

async function course($: Engine, e: Step): Promise<Answer | undefined> {
  const { chose, skill } = chosenFor(e, await $.session.cwd());
  if (chose) await record($, chose);
  const { context, promptCache } = await $.session.usage();
  const answer = await tell($, {
    hook_event_name: 'Request',
    model: ownModel(e),
    effort: { level: e.effort },
    rungs_running: main.acting,
    rungs_recent: main.recent ?? [],
    permission_mode: planning ? 'plan' : undefined,
    index: e.index,
    skill,
    most_effort: mostEffort,
    resumed: resumed !== undefined,
    restored: resumed && !resumed.chosen,
    window: context.window,
    // A conversation that has just been compacted has no size, and its old cache is of no use.
    tokens: context.tokens,
    warm: context.tokens !== undefined && (resumed?.warm ?? promptCache?.isWarm),
    ttl: promptCache?.ttl,
  });
  if (answer) heard(answer.chose);
  if (resumed && answer?.own) [resumed, restored] = [undefined, { model: e.model, own: answer.own.model }];
  return answer;
}

/** `/rungs`. What it shows is for the person alone, and so costs no tokens. */
export async function order($: Engine, { args, origin }: CommandRun): Promise<Fields> {
  const byPerson = origin.kind === 'composer' || origin.kind === 'bridge';
  const answer = await tell($, { hook_event_name: 'Order', args, by_person: byPerson, rungs_running: main.acting });
  const text = answer?.text ?? 'Rungs could not run, so nothing has changed. Run `rungs doctor` in a terminal.';
  if (answer?.line) {
    heard(undefined);
    pin($, answer.line);
  }
  return { text: args.trim() || !line ? text : `${line}\n${text}`, isTextDisplayOnly: true };
}

/** The person has chosen in the client. */
export async function record($: Engine, chose: Chosen | 'nothing' | undefined): Promise<void> {
  if (!chose) return;
  if (chose === 'model') [restored, resumed] = [undefined, resumed && { ...resumed, chosen: true }];
  await ask($, 'greet');
  if (!isSteering()) return;
  const answer = await tell($, { hook_event_name: 'SessionChange', chose });
  if (!answer) return owe(chose);
  heard(answer.chose);
  if (answer.line) pin($, answer.line);
}
