// Before a running agent's next request: what it runs on, and the receipt if that is a move.
import type { EventOf, Reply } from '../clients/client.ts';
import type { Draft } from '../ladder/receipt.ts';
import { agentOf, type Session } from '../ladder/state.ts';
import { type Course, courseOf, type Upcoming } from '../ladder/steer/course.ts';
import { moveReceipt } from '../ladder/steer/moves.ts';
import { courseOfAgent } from '../ladder/steer/stuck-agent.ts';
import { moveNotice, runningLine } from '../ladder/steer/wording.ts';
import { mainWork, stepOf } from '../ledger/context.ts';
import type { View } from '../ledger/ledger.ts';
import { type Choice, differs } from '../table/models.ts';
import type { Hook } from './hook.ts';
import { lacksOf } from './outages.ts';

type Request = EventOf<'request'>;

export interface Plan {
  reply: Reply;
  /** It is recorded once the agent has been moved. */
  move?: Draft<'move'>;
}

export async function onRequest(hook: Hook, event: Request): Promise<Reply> {
  // Most requests change nothing, and take no lock.
  let view = await hook.ledger.read();
  if (!event.agent && holdLeftBehind(hook, view, event.session)) {
    await hook.ledger.update((change) => {
      const use = holdLeftBehind(hook, change, event.session);
      if (use) change.add(use);
    });
    view = await hook.ledger.read();
  }
  const { reply, move } = planRequest(hook, view, event);
  if (move) await hook.ledger.update(({ add }) => add(move));
  return reply;
}

/** What a person has ordered in a session goes on holding when its agent changes branch. */
function holdLeftBehind(hook: Hook, view: View, session: string): Draft<'use'> | undefined {
  const from = knownSession(view, session)?.course?.task;
  const { until = 0, session: by, ...hold } = (from && view.state.tasks.get(from)?.hold) || { rung: '' };
  if (by !== session || until <= view.now) return undefined;
  const whose = mainWork(hook, view, session);
  return whose.task === from ? undefined : { kind: 'use', ...whose, hold, from };
}

export const knownSession = ({ state }: View, session: string): Session | undefined =>
  state.repo.sessions.find(({ id }) => id === session);

export function planRequest(hook: Hook, view: View, event: Request): Plan {
  const { table, client, env } = hook;
  if (env.RUNGS_LAUNCH) return { reply: {} };
  const { own, running, planning, skill, mostEffort, prompted, effortFixed, cache } = event;
  const request = {
    client: client.name,
    own,
    running,
    planning,
    skill,
    mostEffort,
    prompted,
    effortFixed,
    cache,
    lacks: lacksOf(hook, event),
  };
  if (event.agent) return planAgent(hook, view, event.agent, request);
  return table.session === 'ladder' ? planMain(hook, view, event, request) : { reply: {} };
}

function planMain(hook: Hook, view: View, event: Request, given: Upcoming): Plan {
  const { table } = hook;
  const isOther = (a: Choice, b: Choice) => differs(table, given.client, a, b);
  const session = knownSession(view, event.session);
  const last = session?.course;
  const isLeftOver = event.inherited && last?.mode === 'enforce' && !isOther({ model: given.own.model }, last.runs);
  const own = isLeftOver
    ? { ...given.own, ...(event.inherited === 'model' ? { model: last.own.model } : last.own) }
    : given.own;
  const same = last?.mode === table.mode ? last : undefined;
  // In warn mode the moves are only told, so each follows from the last that was.
  const running = given.running && (table.mode === 'warn' ? (same?.runs ?? given.running) : given.running);
  const request = { ...given, own, running };

  const whose = mainWork(hook, view, event.session);
  const step = stepOf(hook, view, whose);
  const course = courseOf(step, request, session);
  const moves = isOther(running ?? own, course.runs);
  const isNews =
    same?.task !== whose.task ||
    moves ||
    isOther(same.runs, course.runs) ||
    isOther(same.own, own) ||
    isPlanEdge(same, course);
  const move = isNews ? { ...moveReceipt(step, request, course), ...whose, session: event.session } : undefined;
  const isTold = moves && (running !== undefined || table.mode === 'warn');
  return {
    move,
    reply: {
      own,
      chose: session?.chose?.what,
      runs: table.mode === 'enforce' ? course.runs : undefined,
      line: runningLine(step, request, course),
      message: move && isTold ? moveNotice(table, move) : undefined,
    },
  };
}

/** The end of plan mode is a chance to come down, so the ledger has to know of both of its ends. */
const isPlanEdge = (last: Pick<Course, 'cause'>, now: Course) => (last.cause === 'plan') !== (now.cause === 'plan');

function planAgent(hook: Hook, view: View, id: string, { running, ...rest }: Upcoming): Plan {
  const agent = agentOf(view.state.repo, id);
  if (agent?.state !== 'live' || !running || hook.table.mode !== 'enforce') return { reply: {} };
  const { task, session, worktree } = agent;
  const step = stepOf(hook, view, { task, session, worktree });
  const request = { ...rest, running, own: agent.implied ?? rest.own };
  const course = courseOfAgent(step, agent, request);
  const move = course && { ...moveReceipt(step, request, course), task, session, worktree, agent: id };
  return { move, reply: move ? { runs: move.runs, message: moveNotice(hook.table, move) } : {} };
}

/** Whether the main agent is taken to the job's new rung within this turn, and so need not hand its work on. */
export function isCarried(
  hook: Hook,
  view: View,
  event: Omit<Request, 'kind' | 'own' | 'prompted' | 'cache'>,
): boolean {
  const last = knownSession(view, event.session)?.course;
  const { running } = event;
  if (hook.table.session !== 'ladder' || !last || !running) return false;
  const facts = { own: last.own, prompted: false, effortFixed: true, cache: { tokens: 0, warm: true } };
  const { move } = planRequest(hook, view, { ...event, ...facts, kind: 'request', planning: last.cause === 'plan' });
  return move?.cause === 'climb' && differs(hook.table, hook.client.name, move.from ?? running, move.runs);
}
