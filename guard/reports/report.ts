export interface Failure {
  /** With its suites, parted by ` > `. The same from run to run. */
  name: string;
  /** As the runner printed it, without a line number. */
  file?: string;
  detail?: string;
}

export interface Report {
  passed: number;
  failed: number;
  /** Fewer than `failed` when the output was cut. */
  failures: Failure[];
}

/** Reads one runner's output, given as lines without colour. Undefined if none of it is that runner's. */
export type Reader = (lines: string[]) => Report | undefined;
