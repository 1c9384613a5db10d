// What compilers, type checkers and linters say is wrong.
import { detailOf, sum } from '../reports/report.ts';
import type { Tool } from './rule.ts';
import { type Groups, type Hit, scan } from './scan.ts';

export interface Diagnostic {
  /** As the tool printed it, without a line number. Absent if the output was cut before it. */
  file?: string;
  /** Such as `TS2322`, `no-unused-vars` or `E0425`, if the tool has codes. */
  code?: string;
  message: string;
  /** For a briefing: its first lines as printed, with the line number. */
  detail?: string;
}

export interface Diagnosis {
  tool: string;
  /** Errors only. Formatting and warnings are no findings. */
  errors: Diagnostic[];
  /** How many errors it says there are, if it says. With 0 it has run to its end and is content. */
  count?: number;
  /** It complains of formatting or warnings, which may be all that it failed for. */
  minor?: boolean;
  /** It stopped early, or the output is cut, so an error that is not listed may still be there. */
  incomplete?: boolean;
}

/** One for each tool whose output is among the lines. */
export function readDiagnostics(printed: string[]): Diagnosis[] {
  const lines = unwrapped(printed);
  const readings = new Map<Tool, Reading>();
  const { hits, whole } = scan(lines);
  for (const hit of hits) {
    const reading = readings.get(hit.tool) ?? new Reading(hit.tool, lines);
    readings.set(hit.tool, reading);
    reading.add(hit);
  }
  return [...readings.values()].flatMap((reading) => reading.diagnosis(whole) ?? []);
}

const MYPY_ERROR = /^\S+\.pyi?:\d[\d:]*: error:/;
const MYPY_CODE = /(^| {2})\[[a-z-]+\]$/;

/** With `--pretty`, mypy wraps a message over the lines before its code. */
function unwrapped(lines: string[]): string[] {
  const joined: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    const next = MYPY_ERROR.test(line) && !MYPY_CODE.test(line) ? lines.slice(at + 1, at + 8) : [];
    const rest = next.slice(0, next.findIndex((it) => MYPY_CODE.test(it)) + 1);
    const isWrapped = rest.length > 0 && !rest.some((it) => /^\s|^\S+: (error|note):/.test(it));
    joined.push(isWrapped ? [line, ...rest].join(' ').replace(/ +(\[[a-z-]+\])$/, '  $1') : line);
    if (isWrapped) at += rest.length;
  }
  return joined;
}

const ERROR_LEVEL = /^(error|×|✖)$/i;
/** A place inside a message, which would make a fault that has moved look new. */
const PLACE =
  /(?<=\.[a-z]{1,6})(?::\d+(?:[:-]\d+)?| ?\(\d+[,:]\d+\))|\b(?:on|at) line \d+(?:,? column \d+)?|^\d+-\d+ (?=lines)/g;
/** rtk gives a number in place of a list, and bad output must not make a list of any length. */
const MAX_REPEATED = 1000;

const RED = ['failed', 'stopped', 'strict', 'tally'] as const;

const numberIn = (text = '') => sum(text.match(/\d{1,9}/g)?.map(Number));

/** Adds up what one tool has said. */
class Reading {
  private readonly errors: Diagnostic[] = [];
  private readonly warnings: Diagnostic[] = [];
  private readonly places = new Set<string>();
  private readonly counts = new Map<string | number, number>();
  private readonly seen = new Set<Hit['rule']['is']>();
  private heading?: Groups;
  /** Errors that its count includes, but that are no findings. */
  private readonly formatting = { listed: 0, tallied: 0 };
  /** A summary is still to come. */
  private open = false;
  /** Its last summary came before its findings. */
  private led = false;
  /** Its last summary counted warnings. */
  private mixed = false;
  private readonly tool: Tool;
  private readonly lines: string[];

  constructor(tool: Tool, lines: string[]) {
    this.tool = tool;
    this.lines = lines;
  }

  add(hit: Hit): void {
    const { rule, groups } = hit;
    this.seen.add(rule.is);
    if (rule.summed && !this.led) this.open = true;
    if (rule.stops) this.seen.add('stopped');
    if (rule.is === 'heading') this.heading = groups;
    else if (rule.is === 'summary') this.addSummary(hit);
    else if (rule.is === 'finding' && !(rule.ungraded && this.mixed)) this.addFinding(hit);
    else if (rule.is === 'tally' && this.tool.formatting?.test(`${groups.code} `))
      this.formatting.tallied += numberIn(groups.times);
  }

  private addSummary({ groups: { count, less, warnings, unit }, rule, start }: Hit): void {
    const errors = numberIn(count) - numberIn(less);
    if (errors > 0) this.counts.set(unit ?? start, Math.max(errors, this.counts.get(unit ?? start) ?? 0));
    this.mixed = numberIn(warnings) > 0;
    if (this.mixed) this.seen.add('minor');
    this.open = false;
    this.led = Boolean(rule.leads);
    this.heading = undefined;
  }

  private addFinding({ rule, groups, start, end }: Hit): void {
    const { tool } = this;
    const heading = rule.under ? this.heading : undefined;
    const file = (groups.file ?? heading?.file)?.replace(/^\.[\\/]/, '');
    const text = groups.message ?? heading?.message ?? '';
    const code = groups.code ?? heading?.code ?? (tool.syntax?.test(text) ? 'syntax' : undefined);
    const message = plain(groups.more ? `${text}: ${groups.more}` : text, tool) || code;
    if (!message) return;
    // Several tools print each error again at the end.
    const place = `${file}\0${groups.at ?? start}\0${code}\0${message}`;
    if (this.places.has(place)) return;
    this.places.add(place);
    const label = `${code ?? ''} ${text}`;
    const times = numberIn(groups.times ?? '1');
    const found = { file, code, message, detail: detailOf(this.shown(start, end)) };
    if (groups.level && !ERROR_LEVEL.test(groups.level)) this.warnings.push(found);
    else if (tool.usage?.test(label)) this.seen.add('usage');
    else if (tool.formatting?.test(label)) this.formatting.listed += times;
    else {
      this.errors.push(found);
      for (let made = 1; made < times && this.errors.length < MAX_REPEATED; made++) this.errors.push(found);
      if (tool.stops?.test(label)) this.seen.add('stopped');
    }
  }

  /** A finding's lines, with the next few that are indented further: they explain it. */
  private shown(start: number, end: number): string[] {
    const indent = (this.lines[start] ?? '').search(/\S/);
    let stop = start + 1;
    while (stop < start + 6 && (stop < end || (this.lines[stop] ?? '').search(/\S/) > indent)) stop++;
    return this.lines.slice(start, stop);
  }

  /** Undefined if it has said nothing about the code. */
  diagnosis(whole: boolean): Diagnosis | undefined {
    const { seen } = this;
    if (!whole) seen.add('stopped');
    const strict = seen.has('strict');
    const errors = strict ? this.errors.concat(this.warnings) : this.errors;
    if (seen.has('usage') && errors.length === 0) return undefined;
    const formatting = Math.max(this.formatting.listed, this.formatting.tallied);
    const minor = seen.has('minor') || formatting > 0 || (this.warnings.length > 0 && !strict);
    const failed = RED.some((kind) => seen.has(kind));
    const count = this.count(errors.length, formatting, failed);
    if (count === undefined && errors.length === 0 && !failed && !minor) return undefined;
    const unlisted = errors.length < (count ?? Number(failed));
    const incomplete = count !== 0 && (unlisted || this.open || seen.has('stopped') || seen.has('usage'));
    return {
      tool: this.tool.tool,
      errors,
      ...(count !== undefined && { count }),
      ...(minor && { minor }),
      ...(incomplete && { incomplete }),
    };
  }

  private count(listed: number, formatting: number, failed: boolean): number | undefined {
    const said = sum([...this.counts.values()]);
    if (said > 0 && (said > formatting || listed > 0)) return Math.max(said - formatting, listed);
    if (!this.seen.has('summary') || this.open || listed > 0 || said !== formatting) return undefined;
    // A line of success may be of another package or an earlier step, so a sign of failure outweighs it.
    return failed && said === 0 ? undefined : 0;
  }
}

/** The same words in each format and locale, and wherever the fault has moved. */
function plain(message: string, { aside }: Tool): string {
  const words = aside ? message.replace(aside, '') : message;
  return words
    .replace(PLACE, '')
    .replace(/[‘’]/g, "'")
    .replace(/\s{2,}/g, ' ')
    .trim();
}
