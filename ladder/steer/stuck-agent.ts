// A sub-agent whose own failures have lifted the job goes up in mid-turn.
import { type Choice, differs, modelFor } from '../../table/models.ts';
import { whyMissing } from '../gate/missing.ts';
import { holdOf } from '../hold.ts';
import type { Agent, Step } from '../state.ts';
import type { Course, Upcoming } from './course.ts';
import { earnedRung, heightOf } from './height.ts';

/** Undefined if it stays. A step of effort alone cannot be sent in mid-turn, and is left to a fresh agent. */
export function courseOfAgent(step: Step, agent: Agent, request: Upcoming & { running: Choice }): Course | undefined {
  const { table, job } = step;
  const { client, running } = request;
  const lifting = job.rounds.find(({ seq }) => seq === job.position.liftedAt);
  if (lifting?.made !== 'turn' || lifting.begun !== (agent.movedAt ?? agent.seq)) return undefined;
  if (agent.role !== 'write' || table.keep.includes(agent.type?.toLowerCase() ?? '') || holdOf(step)) return undefined;

  const { model, effort } = modelFor(table, client, 'write', earnedRung(step));
  const [from, to = 0] = [running, { model, effort }].map((it) => heightOf(table, client, it));
  const goesUp = from !== undefined && from < to && differs(table, client, running, { model });
  if (!goesUp || whyMissing(step, request, model)) return undefined;
  return { runs: { model, effort: running.effort ?? effort }, cause: 'climb' };
}
