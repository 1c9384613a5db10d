// What the main agent's next request runs on. A change of model loses the prompt cache, so it goes up at once, and
// comes down only when little is lost.
import {
  type Choice,
  differs,
  familyOf,
  knowsProvider,
  locate,
  lowestRung,
  modelFor,
  modelOn,
  rungName,
} from '../../table/models.ts';
import type { ClientName } from '../../table/names.ts';
import type { Table } from '../../table/schema.ts';
import { whyMissing } from '../gate/missing.ts';
import { heldChoice } from '../hold.ts';
import { isGranted } from '../limits.ts';
import { hasOpen } from '../position.ts';
import type { ReceiptOf } from '../receipt.ts';
import { costsMore } from '../spend.ts';
import type { Session, Step } from '../state.ts';
import { earnedRung, heightOf } from './height.ts';

/** A request that is about to be made. */
export interface Upcoming {
  client: ClientName;
  /** What it would run on without Rungs. */
  own: Choice;
  /** What the last one ran on. Absent in a new conversation. */
  running?: Choice;
  planning?: boolean;
  /** What a skill that the person has typed sets for this turn. */
  skill?: 'model' | 'effort';
  /** The client sends no effort above this. */
  mostEffort?: string;
  /** It begins a turn. */
  prompted: boolean;
  /** The client would not send another effort with it. */
  effortFixed?: boolean;
  /** `hour` if it is written for an hour, at that price. */
  cache: { tokens: number; warm: boolean; hour?: boolean };
  lacks?(model: string): string | undefined;
}

export type Cause = ReceiptOf<'move'>['cause'];

export interface Course {
  runs: Choice;
  cause: Cause;
  /** Why a rung's model cannot be had. */
  missing?: string;
  /** The effort that it takes at the next prompt. */
  laterEffort?: string;
}

/** `session` is what the ledger knows of the session so far. */
export function courseOf(step: Step, request: Upcoming, session?: Session): Course {
  const { own, running, effortFixed, skill, mostEffort } = request;
  const wanted = destination(step, request, session);
  const course = waiting(step, request, wanted, session) ?? wanted;
  const { model, effort: onRung } = course.runs;
  const level = (name = '') => step.table.efforts.indexOf(name);
  const capped = level(mostEffort) >= 0 && level(onRung) > level(mostEffort) ? mostEffort : onRung;
  const effort = skill || session?.chose?.what === 'effort' ? own.effort : capped;
  return effortFixed && running?.effort && effort !== running.effort
    ? { ...course, runs: { model, effort: running.effort }, laterEffort: effort }
    : { ...course, runs: { model, effort } };
}

function destination(step: Step, request: Upcoming, session?: Session): Course {
  const { table } = step;
  const { client, own, planning } = request;
  function on(choice: Choice, cause: Cause): Course {
    const { model = '' } = choice;
    // A family's name means the version that the person has.
    if (model === familyOf(table, client, own.model ?? '')) return { runs: { ...choice, model: own.model }, cause };
    const why = model === own.model ? undefined : whyMissing(step, request, model);
    return why
      ? { runs: own, cause: 'unavailable', missing: `${model} is not available: ${why}` }
      : { runs: choice, cause };
  }

  if (request.skill === 'model') return { runs: own, cause: 'skill' };
  if (session?.chose?.what === 'model') return { runs: own, cause: 'chosen' };
  const held = heldChoice(step, client);
  if (held) return on(held, 'held');
  if (planning) return { runs: own, cause: 'plan' };
  if (!knowsProvider(table, client, own.model ?? '')) return { runs: own, cause: 'own' };
  const rung = earnedRung(step);
  const choice = modelFor(table, client, 'write', rung);
  if (rung > lowestRung(table)) return on(choice, 'climb');
  const [mine, lowest] = [own, choice].map((it) => heightOf(table, client, it));
  const isDearer = mine === undefined ? costsMore(table, own, choice) : mine >= (lowest ?? 0);
  return isDearer ? on(choice, 'start') : { runs: own, cause: 'own' };
}

/** Undefined if nothing holds up the move. */
function waiting(step: Step, request: Upcoming, wanted: Course, session?: Session): Course | undefined {
  const { table, job } = step;
  const { client, own, running, cache, prompted } = request;
  const last = session?.course;
  if (!running || !differs(table, client, running, wanted.runs)) return undefined;
  const [from, to] = [running, wanted.runs].map((it) => heightOf(table, client, it));
  const isShort = cache.tokens <= table.short_conversation_tokens;
  // An agent may enter plan mode by itself, late in a long turn, where that costs more than the whole plan.
  if (wanted.cause === 'plan' && !prompted && cache.warm && !isShort && (from ?? Infinity) < (to ?? 0))
    return last?.cause === 'plan' || isBarred(step, request, running)
      ? undefined
      : { runs: running, cause: 'plan-later' };
  if (wanted.cause !== 'start' && wanted.cause !== 'own' && wanted.cause !== 'climb') return undefined;
  if (from === undefined ? wanted.cause === 'climb' : to !== undefined && from < to) return undefined;
  // Without Rungs it would have left the dearer model now.
  const hasChanged = last && differs(table, client, last.own, own);
  if (hasChanged && (wanted.cause === 'own' || (wanted.cause === 'start' && isLeftBehind(table, request, running))))
    return undefined;
  if (isBarred(step, request, running)) return undefined;

  if (hasOpen(job.position)) return { runs: running, cause: 'open' };
  if (!cache.warm || (isShort && (prompted || last?.cause === 'plan'))) return undefined;
  if (!table.models[client].effort_keeps_cache) return { runs: running, cause: 'cache' };
  if (!differs(table, client, { model: running.model }, wanted.runs)) return undefined;
  return { runs: eased(table, request, running), cause: 'cache' };
}

/** The person's own choice is now below what is running, and could not have used its cache either. */
function isLeftBehind(table: Table, { client, own }: Upcoming, running: Choice): boolean {
  const [from = 0, mine = 0] = [running, own].map((it) => heightOf(table, client, it));
  const cached = table.models[client].effort_keeps_cache ? { model: running.model } : running;
  return mine < from && differs(table, client, cached, own);
}

/** No cache is worth staying on a model that cannot be had, or whose grant has ended. */
function isBarred(step: Step, request: Upcoming, { model = '' }: Choice): boolean {
  const { table } = step;
  const { client, own } = request;
  if (!differs(table, client, { model }, own)) return false;
  const rung = locate(table, client, 'write', { model }, 0)?.rung ?? 0;
  const lacksGrant = table.rungs[rung]?.needs_grant && !isGranted(step, rungName(table, rung));
  return lacksGrant || whyMissing(step, request, model) !== undefined;
}

/** The same model, at no more than the effort of its lowest rung, or than the person's own on it. */
function eased(table: Table, { client, own }: Upcoming, running: Choice): Choice {
  const spot = locate(table, client, 'write', { model: running.model }, 0);
  const lowest = { ...running, effort: spot && modelOn(table, client, 'write', spot.rung).effort };
  const mine = differs(table, client, { model: running.model }, own)
    ? running
    : { ...running, effort: own.effort ?? running.effort };
  const height = (it: Choice) => heightOf(table, client, it) ?? 0;
  return [lowest, mine].reduce((best, it) => (height(it) < height(best) ? it : best), running);
}
