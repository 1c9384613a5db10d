// Where a run works.
import type { Baseline } from '../baseline.ts';
import type { Change } from '../change/change.ts';
import type { Launcher } from '../launcher.ts';

export interface Workspace {
  launcher: Launcher;
  baseline: Baseline;
  /** The commands that make the tree ready for its checks. */
  setup: string[];
  /** An earlier run of this goal left work here. */
  resumed: boolean;
  /** What the run has changed by now. This also saves it, so that another run can go on from it. */
  change(): Promise<Change>;
  /** Returns where the files that are no part of the change were put, if they had to be moved. */
  close(change: Change): Promise<string | undefined>;
}
