// What a session is told of its job: once at its start, and then of each move.
import {
  highestFreeRung,
  lowestRung,
  modelFor,
  modelOn,
  reviewerRung,
  rungName,
  rungWith,
  showChoice,
} from '../../table/models.ts';
import type { ClientName, Role } from '../../table/names.ts';
import { heldSpawn, holdOf } from '../hold.ts';
import { isGranted, rungFor } from '../limits.ts';
import { isClimb, type Move, UNDONE } from '../position.ts';
import type { Step } from '../state.ts';
import { approveCommand, standingLine, type Voice } from './messages.ts';

export function moveLine(task: string, { from, to, rule, why }: Move): string {
  const verb = isClimb(rule) ? 'climbed' : rule === 'undone' || rule === 'reset' ? 'moved' : 'came down';
  return `Task ${task} ${verb} from ${from} to ${to}: ${why}.`;
}

export const introduction = (step: Step, client: ClientName, voice: Voice): string =>
  [
    `Rungs chooses the model of each sub-agent from test results and reviews. ${standingLine(step)}`,
    rungsLine(step, client, voice),
    'Run the tests after a writer ends. Repeated failures raise the rung, a pass brings it back down, and you will be told.',
  ].join('\n');

/** Undefined if the session already knows where its job stands. If the main agent `isCarried` up, it hands nothing on. */
export function newsOf(step: Step, client: ClientName, voice: Voice, isCarried = () => false) {
  const { table, task, job, seat } = step;
  const { rung, offered, reason } = job.position;
  const moved = seat !== undefined && seat.advised.write !== rung;
  const offers =
    offered !== undefined && offered !== seat?.advised.offered && !isGranted(step, rungName(table, offered));
  if (!seat || !reason || !(moved || offers)) return undefined;

  const up = rung >= seat.advised.write;
  const move = { ...reason, from: rungName(table, seat.advised.write), to: rungName(table, rung) };
  const what = moved
    ? moveLine(task.key, up === isClimb(move.rule) || move.rule === 'reset' ? move : { ...move, ...UNDONE })
    : `On task ${task.key}, ${reason.why}.`;
  const stuck = up && reason.main;
  const writer = modelFor(table, client, 'write', rungFor(step, 'write'));
  const offer =
    offers &&
    `The next rung, ${rungName(table, offered)} (${showChoice(modelFor(table, client, 'write', offered))}), needs your approval${reason.scarce ? `, as ${reason.scarce}` : ''}: run \`${approveCommand(voice.rungs, task.key)}\` in a terminal.`;
  const hold = holdOf(step);
  const carried = stuck && isCarried();
  const handsOn = stuck && !carried && !hold;
  const advice = carried
    ? 'You go on with a stronger model. Question what the earlier attempts took for granted.'
    : handsOn
      ? `Stop trying to fix this yourself. Hand the failure to a fresh sub-agent with ${voice.choice(writer)}, and Rungs will brief it on the failures so far.`
      : up && isClimb(move.rule) && 'The fault may also lie in how the work was split or described.';
  const next =
    table.mode === 'enforce' ? 'The agent has been told to hand' : 'In enforce mode the agent would be told to hand';
  const line = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(' ');
  return {
    toAgent: line(
      'Rungs:',
      what,
      advice,
      offers && 'The person has been offered the next rung.',
      rungsLine(step, client, voice),
    ),
    toPerson: line(
      table.mode === 'enforce' ? 'Rungs:' : 'Rungs (warn mode):',
      stuck && 'The main agent is stuck.',
      what,
      handsOn && `${next} this to a sub-agent on ${showChoice(writer)}.`,
      hold && `You hold the task on ${hold.model ?? hold.rung}, so nothing moves until \`${voice.rungs} use auto\`.`,
      offer,
    ),
  };
}

/** Before a climb these are ceilings, and must not read as an order that would make a cheaper agent dearer. */
function rungsLine(step: Step, client: ClientName, voice: Voice): string {
  const { table, task, job } = step;
  const climbed = job.position.liftedAt > 0;
  const raised = climbed || job.position.rung > lowestRung(table);
  const on = (role: Role, wanted = rungFor(step, role)) => {
    const rung = rungWith(table, client, role, wanted);
    const waits = table.rungs[rung]?.needs_grant && !isGranted(step, rungName(table, rung));
    return `${voice.choice(modelOn(table, client, role, rung))}${waits ? " (which needs the person's approval)" : ''}`;
  };
  const modest = Math.min(rungFor(step, 'review'), reviewerRung(table, rungName(table, task.start)));
  const reviewers = climbed ? on('review') : `${on('review', highestFreeRung(table, modest, false))} or cheaper`;
  const held = heldSpawn(step, client);
  const writers = held ? voice.choice(held) : `${on('write')}${raised ? '' : ' or cheaper'}`;
  const line = `Spawn writers with ${writers}; reviewers with ${reviewers}; readers with ${on('read')} or cheaper.`;
  return climbed ? line : `${line} Leave an agent that is set to a cheaper model as it is.`;
}
