// Where a run works.
import type { Work } from '../../clients/client.ts';
import type { Baseline } from '../baseline.ts';
import type { Change } from '../change/change.ts';
import type { Launcher } from '../launcher.ts';

export interface Workspace {
  launcher: Launcher;
  baseline: Baseline;
  /** The shell lines that make the tree ready for its checks. */
  setupFor(change: Change): string[];
  /** An earlier run of this goal left work here. */
  resumed: boolean;
  /**
   * What the run has changed by now. This also saves it, so that another run can go on from it.
   * Straight after a writer it is given that writer, whose `work` may be unknown.
   */
  change(writer?: { work?: Work }): Promise<Change>;
  /** In a worktree: the folder to which files that are no part of the change have been moved, if there were any. */
  close(): Promise<string | undefined>;
}
