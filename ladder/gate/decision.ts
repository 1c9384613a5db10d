import type { Choice } from '../../table/models.ts';
import type { Needs } from '../receipt.ts';
import type { place } from './placement.ts';

type Rule =
  | ReturnType<typeof place>['rule']
  | 'foreign-provider'
  | 'retry-on-rung'
  | 'pinned-model'
  | 'live-cap'
  | 'depth-cap'
  | 'needs-grant';

export interface Decision {
  action: 'pass' | 'rewrite' | 'ask' | 'deny';
  rule: Rule;
  /** The rung that it runs on or, for a denial, should. */
  rung?: string;
  /** The model that it runs on or, for a denial, should. Absent when the spawn is left alone. */
  runs?: Choice;
  needs?: Needs;
  reserve_usd?: number;
  trace: string[];
}
