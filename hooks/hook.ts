import { messageOf } from '../base/errors.ts';
import type { Client, Common, Event, Reply } from '../clients/client.ts';
import type { Voice } from '../ladder/gate/messages.ts';
import type { Context } from '../ledger/context.ts';
import type { Mode } from '../table/names.ts';
import type { Machine } from './machine.ts';

/** What every handler is given. */
export interface Hook extends Context {
  client: Client;
  voice: Voice;
  machine: Machine;
}

/** The fields by which a later hook can find out what became of something that this one saw begin. */
export const sessionOf = ({ client }: Hook, { session, pid, transcript }: Common) => ({
  client: client.name,
  session,
  pid,
  transcript,
});

export type Handlers<R> = { [K in Event['kind']]: (hook: Hook, event: Extract<Event, { kind: K }>) => Promise<R> };

export const joined = (...parts: (string | false | undefined)[]): string | undefined =>
  parts.filter(Boolean).join('\n') || undefined;

/** With a `mode`, it is a spawn that could not be decided. Nothing else is ever blocked by a fault of Rungs. */
export function failed(error: unknown, mode?: Mode): Reply {
  const cause = `Rungs failed: ${messageOf(error)}`;
  if (mode === 'enforce')
    return {
      deny: `${cause}\nIn enforce mode a spawn that cannot be checked is denied. Tell the person, or do the work yourself.`,
    };
  return { message: joined(cause, mode && 'In warn mode the spawn goes ahead.') };
}
