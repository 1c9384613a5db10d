import type { Choice } from '../../table/models.ts';
import type { Needs } from '../receipt.ts';

export interface Placement {
  rule:
    | 'no-model'
    | 'unknown-model'
    | 'on-rung'
    | 'above-rung'
    | 'above-with-reason'
    | 'below-rung'
    | 'below-with-reason'
    | 'review-only'
    | 'top-rung'
    | 'reader-cap'
    | 'cheaper'
    | 'advised'
    | 'granted'
    | 'kept'
    | 'held'
    | 'not-known'
    | 'fork'
    | 'resume'
    | 'unavailable';
  why: string;
  denied?: boolean;
  rung: number;
  /** Absent when the spawn is left alone. */
  runs?: Choice;
  /** What a person must have granted. */
  grant?: string;
  /** Why the client cannot run its rung's model. */
  lacking?: string;
}

type Rule =
  Placement['rule'] | 'foreign-provider' | 'retry-on-rung' | 'pinned-model' | 'live-cap' | 'depth-cap' | 'needs-grant';

/** What is recorded of it. */
export interface Decision {
  action: 'pass' | 'rewrite' | 'ask' | 'deny';
  rule: Rule;
  /** The rung that it runs on or, for a denial, should. */
  rung?: string;
  /** The model that it runs on or, for a denial, should. Absent when the spawn is left alone. */
  runs?: Choice;
  needs?: Needs;
  reserve_usd?: number;
  light?: boolean;
  unpinned?: boolean;
  trace: string[];
}

export interface Decided extends Decision, Pick<Placement, 'lacking'> {
  /** The step of the trace that settled it. */
  why: string;
  /** It is held to a lower rung than it would have run on. */
  lowered?: boolean;
}
