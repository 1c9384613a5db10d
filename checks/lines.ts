// A command's output as the readers take it: lines with no colour, and without what a task runner put in front.
import stripAnsi from 'strip-ansi';

/** Bounds the work of every pattern, whatever a test prints. */
const MAX_LINE = 1000;
/** Of more, only the first and the last are read. */
const MAX_LINES = 200_000;
/** One task runner may run another. */
const MAX_DEPTH = 3;

export interface TaskOutput {
  /** The prefix without its punctuation, such as `web:test`. Those of nested runners are parted by a space. */
  task?: string;
  lines: string[];
}

/** Each task's lines together, since those of parallel tasks are interleaved. Tasks come in the order of their first lines. */
export function tasksOf(output: string): TaskOutput[] {
  const lines = output.split(/\r?\n|\r/);
  lines.splice(MAX_LINES / 2, lines.length - MAX_LINES);
  return grouped({ lines: lines.map(plain) }, MAX_DEPTH);
}

export function linesOf(output: string): string[] {
  const tasks = tasksOf(output);
  return tasks.length > 1 ? tasks.flatMap(({ lines }) => lines) : (tasks[0]?.lines ?? []);
}

const plain = (line: string) => line && stripAnsi(line.slice(0, MAX_LINE)).trimEnd();

const INSTANT = String.raw`\ufeff?\d{4}-\d\d-\d\dT[\d:.]{8,18}Z`;
const TIMESTAMP = new RegExp(String.raw`^(?:${INSTANT}|\[\d\d:\d\d:\d\d(?:\.\d+)?\])(?: |$)`);
const PACKAGE = String.raw`[\w@./-]{1,100}`;
const SCRIPT = String.raw`[a-z][\w:.-]{0,60}`;
const FOLDER = String.raw`(?:@|\.\.\./)?[\w-][\w.-]{0,60}(?:/[\w-]{1,60}){1,6}`;

/** Prefixes that are known by their shape. Each has the task in its one group. */
const SHAPES = [
  // mise, Task and concurrently. Levels of logging, pytest's workers and Vite's plugins are a tool's own words.
  String.raw`\[(?!(?:error|warn|warning|info|debug|trace|success|gw\d+)\]|plugin:|vite:)([a-z\d@/][\w@:./-]{0,80})(?<!\d/\d+)\](?! › )`,
  // Turborepo. A file with a line number is none, nor is a file with a function.
  String.raw`((?!\S*\.[a-z]{1,4}:)(?:${PACKAGE}|//):${SCRIPT}):`,
  // `pnpm -r` and `bun --filter`. Two words and a colon are also how many sentences begin.
  `(${FOLDER} ${SCRIPT}):`,
  String.raw`((?!(?:go|cargo|rake|[A-Z]\w*) )${PACKAGE} (?:test|lint|build|type-?check)(?:[:-][\w:-]{1,40})?):`,
  // Nx and Lerna.
  String.raw`(@[\w.-]{1,60}/[\w.-]{1,60}):`,
  // Docker Compose.
  String.raw`([a-z][\w.-]{0,80}[-_]\d{1,3}) +\|`,
  // `gh run view --log`.
  String.raw`([^\t]{1,100})\t[^\t]{1,100}\t${INSTANT}`,
];
const KNOWN = new RegExp(`^(?:${SHAPES.join('|')})(?: |$)`);

/** Any other name before a colon is a task's only if its runner says so somewhere. */
const NAMED = new RegExp(`^(${PACKAGE}(?:[ :]${SCRIPT})?):(?: |$)`);
const ANNOUNCEMENTS = [
  String.raw`(${PACKAGE} ${SCRIPT})(?:\$ |: (?:Done$|Exited with code \d))`,
  `(${PACKAGE}:${SCRIPT}): cache (?:hit|miss|bypass)`,
  `(?:> nx run |> |- )(${PACKAGE}):${SCRIPT}(?:$| {2}\\[)`,
  String.raw`(${PACKAGE}): > \S+@\d\S* ${SCRIPT}`,
];
const ANNOUNCED = new RegExp(`^(?:${ANNOUNCEMENTS.join('|')})`);

const groupOf = (match: RegExpExecArray | null) => match?.find((text, at) => at > 0 && text);

function grouped(outer: TaskOutput, depth: number): TaskOutput[] {
  const announced = new Set<string | undefined>();
  for (const line of outer.lines) if (line) announced.add(groupOf(ANNOUNCED.exec(line)));
  announced.delete(undefined);
  const groups = new Map<string | undefined, string[]>();
  for (const stamped of outer.lines) {
    const line = stamped?.replace(TIMESTAMP, '');
    const named = announced.size > 0 ? NAMED.exec(line) : null;
    const prefix = announced.has(named?.[1]) ? named : KNOWN.exec(line);
    const task = groupOf(prefix);
    const lines = groups.get(task) ?? [];
    if (lines.push(line.slice(prefix?.[0].length)) === 1) groups.set(task, lines);
  }
  return [...groups].flatMap(([own, lines]) => {
    const group = { task: outer.task && own ? `${outer.task} ${own}` : (own ?? outer.task), lines };
    return own && depth > 1 ? grouped(group, depth - 1) : group;
  });
}
