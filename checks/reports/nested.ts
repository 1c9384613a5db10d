import { distinct, type Failure } from './report.ts';

export interface Result extends Failure {
  indent: number;
  failed: boolean;
  /** Failed because something under it did. */
  parent?: boolean;
  suite?: boolean;
  /** Why it was skipped, or is still to do. */
  excuse?: string;
}

const MAX_NAME = 1000;

/** Puts each suite's name before those of the failures under it. A suite's result comes after those of its tests. */
export function nested(results: Result[]): Result[] {
  const open: Result[] = [];
  for (const result of results) {
    for (let at = open.length - 1; at >= 0; at--) {
      const child = open[at];
      if (!child || child.indent <= result.indent) break;
      child.name = `${result.name} > ${child.name}`.slice(-MAX_NAME);
      child.indent = result.indent;
      // The cause is in the suite's hook.
      if (child.detail?.includes('did not finish before its parent')) child.detail = result.detail ?? child.detail;
      result.parent = true;
    }
    if (result.failed) open.push(result);
  }
  return results;
}

/** The failures that no other one explains. */
export const causes = (results: Result[]): Failure[] =>
  distinct(
    results
      .filter(({ failed, parent }) => failed && !parent)
      .map(({ name, file, detail, message }) => ({ name, file, detail, message })),
  );
