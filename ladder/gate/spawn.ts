import type { Choice } from '../../table/models.ts';
import type { ClientName, Door, Role } from '../../table/names.ts';
import type { Class } from '../classify.ts';
import type { Tags } from './tags.ts';

export interface Spawn {
  client: ClientName;
  door: Door;
  role: Role;
  /** A root agent's spawn is at 1. */
  depth: number;
  /** Why its model or effort cannot be known before it runs, if that is so. */
  unknown?: string;
  /** What the call names. */
  asked: Choice;
  /** What would run if Rungs did nothing, as far as that can be known. */
  implied: Choice;
  parentModel?: string;
  tags: Tags;
  /** What the agent's definition sets, where that outranks the call. */
  pinned?: Choice;
  type?: string;
  /** Its model comes from its definition, not from the call or the parent. */
  defined?: boolean;
  /** A chosen class is the least that it runs on. A guessed one only lets it stay that high. */
  class?: Class;
  /** It runs on its parent's model, whatever is asked. */
  fork?: boolean;
  /** What a review reserves, if not its rung's sum. */
  budget?: number;
  /** Why the client, as it is set up, cannot run this spawn on a model. */
  lacks?(model: string): string | undefined;
  /** The client takes no effort for it. */
  effortless?: boolean;
  canRewrite: boolean;
  canAsk: boolean;
}
