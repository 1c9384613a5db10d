// Finds the lines that the table's rules describe.
import { dotnet, gcc, go, golangci, javac, rust } from './compiled.ts';
import type { Rule, Tool } from './rule.ts';
import { elixir, mypy, pyright, ruff, shellcheck } from './scripting.ts';
import { biome, bundler, eslint, tsc } from './web.ts';

/** The first rule that holds takes a line. So a bare "Found 2 errors." is Ruff's, unless it follows tsc or Biome. */
const TOOLS = [
  tsc,
  eslint,
  biome,
  ruff,
  mypy,
  pyright,
  golangci,
  go,
  rust,
  shellcheck,
  gcc,
  javac,
  elixir,
  dotnet,
  bundler,
];

type Rules = { tool: Tool; rule: Rule }[];

/** Most runs of Rungs read no diagnostics, so the patterns are made only when they are needed. */
let made: { rules: Rules; anyRule: RegExp } | undefined;

function makeRules() {
  const rules = TOOLS.map((make) => make()).flatMap((tool) => tool.rules.map((rule) => ({ tool, rule })));
  // Most lines are no tool's, and one pattern tells that much sooner than a hundred.
  const sources = rules.map(({ rule }) => rule.line.source.slice(1).replace(/\(\?<\w+>/g, '(?:'));
  return { rules, anyRule: new RegExp(`^(?:${sources.join('|')})`) };
}

export type Groups = Partial<Record<string, string>>;

export interface Hit {
  tool: Tool;
  rule: Rule;
  groups: Groups;
  /** Where its line is, and the last line that it took groups from. */
  start: number;
  end: number;
}

/** Bounds the work. Of more lines than twice this that may be a tool's, only the first and the last are read. */
const MAX_EACH_END = 10_000;

export function scan(lines: string[]): { hits: Iterable<Hit>; whole: boolean } {
  made ??= makeRules();
  const starts: number[] = [];
  for (let at = 0; at < lines.length; at++) if (lines[at] && made.anyRule.test(lines[at] ?? '')) starts.push(at);
  const skipped = starts.splice(MAX_EACH_END, starts.length - 2 * MAX_EACH_END);
  return { hits: hitsAt(made.rules, starts, lines), whole: skipped.length === 0 };
}

function* hitsAt(rules: Rules, starts: number[], lines: string[]): Generator<Hit> {
  let last: Tool | undefined;
  for (const start of starts) {
    const line = lines[start] ?? '';
    for (const { tool, rule } of rules) {
      if ((rule.follows && tool !== last) || !rule.line.test(line)) continue;
      const before = rule.after?.exec(lines[start - 1] ?? '');
      if (before === null) continue;
      const [end, more] = nextOf(rule, lines, start) ?? [];
      if (end === undefined && rule.next && !rule.optional) continue;
      last = tool;
      yield {
        tool,
        rule,
        groups: Object.assign(rule.line.exec(line)?.groups ?? {}, before?.groups, more),
        start,
        end: end ?? start,
      };
      break;
    }
  }
}

function nextOf({ line, next, within = 1 }: Rule, lines: string[], start: number): [number, Groups?] | undefined {
  for (let at = start + 1; next && at <= start + within && at < lines.length; at++) {
    const text = lines[at] ?? '';
    // What comes after the next of its kind belongs to that one.
    if (line.test(text)) break;
    const match = next.exec(text);
    if (match) return [at, match.groups];
  }
  return undefined;
}
