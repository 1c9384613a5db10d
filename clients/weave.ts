// Joins the threads of a main agent and its sub-agents into one conversation's events.
import type { Choice } from '../table/models.ts';
import type { Answer, Ended, Moment, PastEvent, Step, Thread } from './history.ts';

export interface Family {
  session: string;
  main: Thread;
  /** By id, at any depth. */
  agents: Map<string, Thread>;
  /** Whether the client announces an agent's start again when it is resumed. Otherwise its stops name their turn. */
  restarts: boolean;
}

interface Agent {
  id: string;
  type?: string;
  /** What else its parent knows it by. */
  names: string[];
  ran: Choice;
  /** Its own lines say when it stops, so what its parent hears adds nothing. */
  tellsEnds: boolean;
  turns: number;
  running: boolean;
  /** Its words, while they are the last thing that it did. */
  said?: string;
  /** When it was last seen, and the events of that moment. */
  last: { now: Moment; events: PastEvent[] };
}

interface Entry {
  step: Step;
  by?: Agent;
}

/** One conversation's events. Every start is followed by a stop. */
export function weave(family: Family): PastEvent[] {
  const { session, restarts } = family;
  const known = new Map<string, Agent>();

  function start(agent: Agent, now: Moment, events: PastEvent[]) {
    if (agent.running) return;
    const lost = family.agents.has(agent.id) ? undefined : true;
    if (restarts || agent.turns === 0)
      events.push({ ...now, session, kind: 'start', agent: agent.id, type: agent.type, lost });
    Object.assign(agent, { running: true, turns: agent.turns + 1, said: undefined, last: { now, events } });
  }

  function stop(agent: Agent, { said, failed = false, turn }: Partial<Ended>, { now, events } = agent.last) {
    if (!agent.running) return;
    agent.running = false;
    const own = { agent: agent.id, said: agent.said ?? said ?? '', ran: agent.ran, failed };
    events.push({ ...now, session, kind: 'stop', ...own, ...(!restarts && { turn: turn ?? String(agent.turns) }) });
  }

  const moments = entriesOf(family).map(({ step, by }) => {
    const events: PastEvent[] = [];
    const now = { at: step.at, cwd: step.cwd, branch: step.branch };
    if (step.kind === 'ended') {
      const agent = step.child ? known.get(step.child) : by;
      if (!agent || (step.child && agent.tellsEnds)) return events;
      if (step.again || !step.child) start(agent, now, events);
      // A parent may hear of it long after its last words.
      stop(agent, step, agent.said === undefined ? { now, events } : agent.last);
      return events;
    }
    // A command that an agent has left running does not wake it by ending.
    const outlived = by?.tellsEnds && !by.running && step.kind === 'ran';
    if (outlived && step.end?.interrupted) return events;
    if (by && !outlived) {
      start(by, now, events);
      Object.assign(by, { last: { now, events }, said: step.kind === 'said' ? step.text : undefined });
      if (step.kind === 'start') for (const key of [by.id, ...by.names]) known.set(key, by);
    }
    if (step.kind === 'said' || step.kind === 'start' || (by && step.kind === 'prompt')) return events;
    const resumed = step.kind === 'resume' ? known.get(step.target.replace(/^\/.*\//, '')) : undefined;
    events.push({ ...step, session, ...(by && { agent: by.id }), ...(resumed && { target: resumed.id }) });
    if (resumed) start(resumed, now, events);
    return events;
  });
  for (const agent of known.values()) stop(agent, { failed: agent.said === undefined });
  return moments.flat();
}

/** All steps by time, each with whoever took it. Among those of one instant, an agent's follow its spawn. */
function entriesOf({ main, agents }: Family): Entry[] {
  const entries: Entry[] = [];
  const entered = new Map<string, Agent>();
  const left = new Map(agents);

  function enter(id: string, { at, cwd, branch }: Moment, about: Pick<Agent, 'type' | 'names' | 'ran'>) {
    const thread = left.get(id);
    const now = { at, cwd: thread?.steps[0]?.cwd ?? cwd, branch };
    const by = entered.get(id) ?? {
      ...about,
      id,
      ran: thread?.ran.model ? thread.ran : about.ran,
      tellsEnds: thread?.steps.some((step) => step.kind === 'ended' && !step.child) ?? false,
      turns: 0,
      running: false,
      last: { now, events: [] },
    };
    entered.set(id, by);
    left.delete(id);
    entries.push({ step: { ...now, kind: 'start', agent: id }, by });
    if (thread) follow(thread, at, by);
  }

  function follow(thread: Thread, since: string, by?: Agent) {
    for (const own of thread.steps) {
      const step = own.at < since ? { ...own, at: since } : own;
      entries.push({ step, by });
      if (step.kind !== 'spawn') continue;
      const { at, cwd, branch, call, type } = step;
      const answer = thread.answers.get(call);
      const child = childOf(step, answer, left) ?? (answer && !answer.failed ? call : undefined);
      if (!answer && !child) continue;
      entries.push({ step: { at, cwd, branch, kind: 'spawned', call, child, failed: !child }, by });
      if (child)
        enter(child, step, { type, names: [call, answer?.name ?? step.name ?? call], ran: answer?.ran ?? step.asked });
    }
  }

  follow(main, '');
  // Workflows, forked skills and reviews start agents with no spawn. The client's own helpers only talk.
  for (const [id, { steps, type }] of left) {
    const acts = steps.some(({ kind }) => kind !== 'prompt' && kind !== 'said' && kind !== 'ended');
    if (acts && steps[0]) enter(id, steps[0], { type, names: [], ran: {} });
  }
  return entries.sort((a, b) => Number(a.step.at > b.step.at) - Number(a.step.at < b.step.at));
}

/** An answer does not always name the agent, and a conversation may end before it comes. */
function childOf(
  spawn: { call: string; prompt: string; name?: string },
  answer: Answer | undefined,
  left: Family['agents'],
) {
  if (answer?.child) return answer.child;
  const given = ({ steps: [first] }: Thread) => first?.kind === 'prompt' && spawn.prompt.trim().endsWith(first.text);
  // A refused spawn is often tried again in the same words.
  const alike = (it: Thread) => !answer?.failed && (it.name ? it.name === spawn.name : given(it));
  const fits = (it: Thread) => (it.call ? it.call === spawn.call : alike(it));
  return [...left].find(([, thread]) => fits(thread))?.[0];
}
