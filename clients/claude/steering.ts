// The module's own events about a running agent.
import type { Env } from '../../base/home.ts';
import { count, type Fields, fields, string } from '../../base/json.ts';
import type { Usage } from '../../ladder/spend.ts';
import { type Choice, outgrows } from '../../table/models.ts';
import type { Common, Event } from '../client.ts';
import { familyName, idOf } from './offer.ts';
import { runningClient, valuesOf } from './startup.ts';
import { lastChoice, usageOf } from './transcript.ts';

const WINDOWS = new Map<unknown, number>([
  ['five_hour', 300],
  ['seven_day', 10_080],
]);

/** The module has the two kinds of cache write beside the other counts. */
export const responseIn = ({ at, usage }: Fields): Usage => ({
  at: string(at),
  ...usageOf(string(fields(usage).model) ?? '', { ...fields(usage), cache_creation: usage }),
});

const chosen = (what: unknown) => (what === 'model' || what === 'effort' ? what : undefined);

export function steeringEvent(payload: Fields, common: Common, env: Env): Event | undefined {
  switch (payload.hook_event_name) {
    case 'Request':
      return requestIn(payload, common, env);
    case 'Quota': {
      const windows = (Array.isArray(payload.windows) ? payload.windows.map(fields) : []).flatMap((it) => {
        const minutes = WINDOWS.get(it.kind);
        return minutes ? { minutes, percent: count(it.percentUsed), resets: string(it.resetsAt) } : [];
      });
      return { ...common, kind: 'quota', windows };
    }
    case 'Order':
      return { ...common, kind: 'order', words: string(payload.args) ?? '', byPerson: payload.by_person === true };
    case 'SessionChange': {
      const chose = payload.chose === 'nothing' ? payload.chose : chosen(payload.chose);
      return { ...common, kind: 'session-change', chose, follows: string(payload.follows) };
    }
  }
  return undefined;
}

function requestIn(payload: Fields, common: Common, env: Env): Event {
  const { transcript, cwd, pid } = common;
  const named = (choice: Choice) => ({ ...choice, model: familyName(choice.model, env) });
  const before = payload.resumed && !common.running && transcript ? lastChoice(transcript) : undefined;
  const isGiven = () => env.ANTHROPIC_MODEL || valuesOf(runningClient(cwd, env, pid), '--model').length > 0;
  const tokens = count(payload.tokens);
  return {
    ...common,
    kind: 'request',
    own: named({ model: string(payload.model), effort: string(fields(payload.effort).level) }),
    running: common.running ?? (before && named(before)),
    inherited: payload.restored === true && !isGiven() ? 'model' : undefined,
    planning: payload.permission_mode === 'plan',
    skill: chosen(payload.skill),
    mostEffort: string(payload.most_effort)?.trim().toLowerCase(),
    prompted: payload.index === 0,
    effortFixed: payload.index !== 0,
    cache: { tokens, warm: payload.warm === true, hour: payload.ttl === '1h' },
    lacks: (model, table) =>
      common.lacks?.(model, table) ?? outgrows(table, 'claude', idOf(model, env), tokens, count(payload.window)),
  };
}
