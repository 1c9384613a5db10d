// Adds up what one tool has said.
import { detailOf, sum } from '../reports/report.ts';
import type { Diagnosis, Diagnostic } from './index.ts';
import type { Tool } from './rule.ts';
import type { Groups, Hit } from './scan.ts';

const ERROR_LEVEL = /^(error|×|✖)$/i;
/** A place inside a message, which would make a fault that has moved look new. */
const PLACE =
  /(?<=\.[a-z]{1,6})(?::\d+(?:[:-]\d+)?| ?\(\d+[,:]\d+\))|\b(?:on|at) line \d+(?:,? column \d+)?|^\d+-\d+ (?=lines)/g;
/** rtk gives a number in place of a list, and bad output must not make a list of any length. */
const MAX_TIMES = 100;

const numberIn = (text = '') => sum(text.match(/\d{1,9}/g)?.map(Number));

export class Reading {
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
  /** Its last summary counted warnings. rtk then lists them among the errors, with nothing to tell them apart. */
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
    if (rule.summed) this.open = true;
    if (rule.stops) this.seen.add('stopped');
    if (rule.is === 'heading') this.heading = groups;
    else if (rule.is === 'summary') this.addSummary(hit);
    else if (rule.is === 'finding' && !(rule.follows && rule.under && this.mixed)) this.addFinding(hit);
    else if (rule.is === 'tally' && this.tool.formatting?.test(`${groups.code} `))
      this.formatting.tallied += numberIn(groups.times);
  }

  private addSummary({ groups: { count, less, warnings, unit }, start }: Hit): void {
    const errors = numberIn(count) - numberIn(less);
    if (errors > 0) this.counts.set(unit ?? start, Math.max(errors, this.counts.get(unit ?? start) ?? 0));
    this.mixed = numberIn(warnings) > 0;
    if (this.mixed) this.seen.add('minor');
    this.open = false;
    this.heading = undefined;
  }

  private addFinding({ rule, groups, start, end }: Hit): void {
    const { tool } = this;
    const heading = rule.under ? this.heading : undefined;
    const file = (groups.file ?? heading?.file)?.replace(/^\.[\\/]/, '');
    const text = groups.message ?? heading?.message ?? '';
    const code = groups.code ?? heading?.code ?? (tool.syntax?.test(text) ? 'syntax' : undefined);
    const message = plain([tool.aside ? text.replace(tool.aside, '') : text, groups.more]) || code;
    if (!message) return;
    // Several tools print each error again at the end.
    const place = `${file}\0${groups.at ?? start}\0${code}\0${message}`;
    if (this.places.has(place)) return;
    this.places.add(place);
    const label = `${code ?? ''} ${text}`;
    const times = Math.min(Number(groups.times ?? 1), MAX_TIMES);
    const found = { file, code, message, detail: detailOf(this.shown(start, end)) };
    if (groups.level && !ERROR_LEVEL.test(groups.level)) this.warnings.push(found);
    else if (tool.usage?.test(label)) this.seen.add('usage');
    else if (tool.formatting?.test(label)) this.formatting.listed += times;
    else {
      for (let made = 0; made < times; made++) this.errors.push(found);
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
  diagnosis(): Diagnosis | undefined {
    const { seen } = this;
    const errors = seen.has('strict') ? this.errors.concat(this.warnings) : this.errors;
    if (seen.has('usage') && errors.length === 0) return undefined;
    const formatting = Math.max(this.formatting.listed, this.formatting.tallied);
    const minor = seen.has('minor') || formatting > 0 || (this.warnings.length > 0 && !seen.has('strict'));
    const red = errors.length > 0 || RED.some((kind) => seen.has(kind)) || formatting > 0;
    const said = sum([...this.counts.values()]);
    // A line of success may be of another package or an earlier step, so any sign of failure outweighs it.
    const content = seen.has('summary') && !red && !this.open;
    const left = Math.max(said - formatting, errors.length);
    const count = said > 0 && (left > 0 || (said === formatting && !this.open)) ? left : content ? 0 : undefined;
    if (count === undefined && !red && !minor) return undefined;
    const unlisted =
      count === undefined ? errors.length === 0 && RED.some((kind) => seen.has(kind)) : count > errors.length;
    const incomplete = count !== 0 && (seen.has('stopped') || this.open || unlisted);
    return {
      tool: this.tool.tool,
      errors,
      ...(count !== undefined && { count }),
      ...(minor && { minor }),
      ...(incomplete && { incomplete }),
    };
  }
}

const RED = ['failed', 'stopped', 'strict', 'tally'] as const;

/** The same words from run to run, whatever the locale's quotes and wherever the fault has moved. */
function plain(parts: (string | undefined)[]): string {
  return parts
    .filter(Boolean)
    .join(': ')
    .replace(PLACE, '')
    .replace(/[‘’]/g, "'")
    .replace(/\s{2,}/g, ' ')
    .trim();
}
