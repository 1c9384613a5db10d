// The terms in which the table describes a tool's output.

/**
 * What a line is. Its pattern's named groups carry the facts.
 * - `finding`: `file`, `at` (its place), `code`, `message`, `more` (of the message), `level` and `times`.
 * - `heading`: groups for the findings that are `under` it.
 * - `summary`: the numbers in `count`, without those in `less`; none means success. `warnings` is their number.
 *   Summaries of one `unit` count the same errors.
 * - `tally`: `times` errors of one `code`, which a summary has counted.
 * - `minor`: formatting or warnings. `strict`: the warnings count as errors.
 * - `failed`: the run is red. `stopped`: it is red, and did not look at everything. `usage`: it could not start.
 */
type Kind = 'finding' | 'heading' | 'summary' | 'tally' | 'minor' | 'strict' | 'failed' | 'stopped' | 'usage';

export interface Rule {
  is: Kind;
  line: RegExp;
  /** The line before must match this, and adds its groups. */
  after?: RegExp;
  /** One of the next lines must match this, and adds its groups. */
  next?: RegExp;
  /** How many lines to search for `next`. One by default. */
  within?: number;
  /** The rule holds without `next` too. */
  optional?: boolean;
  /** Others print such lines too, so it holds only if the last line that was understood was this tool's. */
  follows?: boolean;
  /** It takes the groups of the last heading. */
  under?: boolean;
  /** A summary always comes later, so output without one is cut. */
  summed?: boolean;
  /** Errors and warnings look alike in it, so it is a finding only if the summary counted no warnings. */
  ungraded?: boolean;
  /** This summary comes before its findings. */
  leads?: boolean;
  /** Other errors may hide behind this one. */
  stops?: boolean;
}

/** The patterns here are tried on a finding's code, a space, and its message. */
export interface Tool {
  tool: string;
  rules: Rule[];
  /** Errors that are only formatting. */
  formatting?: RegExp;
  /** Errors of the command line, the settings or the machine, not of the code. */
  usage?: RegExp;
  /** Errors that others may hide behind. */
  stops?: RegExp;
  /** Messages of syntax errors, where each format words them differently. They get the code `syntax`. */
  syntax?: RegExp;
  /** The parts of a message that only some formats print. */
  aside?: RegExp;
}

/** A pattern from a line's start, with other patterns inside it. */
export const re = (text: TemplateStringsArray, ...parts: string[]): RegExp =>
  new RegExp(`^(?:${String.raw(text, ...parts)})`);

/** A path with one of these endings. Only an absolute one may have spaces, or any sentence would be a path. */
export const path = (endings: string): string =>
  String.raw`(?<file>(?:(?:[A-Za-z]:[\\/]|/)[^:]{0,250}|[^\s:]{1,250})\.(?:${endings}))`;

export const ANY = String.raw`\w{1,10}`;
export const AT = String.raw`:(?<at>\d+(?::\d+)?)`;
/** A test's log and `grep -n` give a line, but no column. */
export const AT_COLUMN = String.raw`:(?<at>\d+:\d+)`;
export const MESSAGE = String.raw`(?<message>\S.*)`;

export const rule = (is: Kind, line: RegExp, more: Partial<Rule> = {}): Rule => ({ is, line, ...more });

/** rtk names a linter's worst files, each with its commonest rules and their numbers. */
export const RTK_FILES = [
  rule('heading', re` {2}(?<file>\S+) \(\d+ issues\)$`, { follows: true }),
  rule('finding', re` {4}(?<code>[\w@/-]+) \((?<times>\d+)\)$`, { follows: true, under: true, ungraded: true }),
];
