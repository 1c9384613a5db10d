import { isAbsolute, relative, resolve } from 'pathe';
import type { TestCheck } from '../../ladder/covers.ts';
import { CHECK_KINDS, TASK_NAMES } from '../../table/names.ts';
import type { Runner, ShellTable } from '../../table/shell-schema.ts';
import { type Arguments, argumentsOf, entriesFor, isOneOf, readArguments } from './arguments.ts';
import { type Command, commandsIn } from './commands.ts';
import { mayBeCheck } from './displays.ts';
import { filterOf, isAimed, namesIn, selectionOf, sorted } from './selection.ts';
import { both, FULL, moved, type Trust, ZERO_ONLY } from './state.ts';
import { quoted } from './words.ts';

export interface FoundCheck {
  check: TestCheck;
  /** As the line names it: `npm` for `npm test`, whatever the script runs. */
  program: string;
  trust: Trust;
  /** Under `rungs guard`, in the line or in its package script. */
  guarded: boolean;
  background: boolean;
  /** The line itself selects particular tests. What its package script selects is only what the suite is. */
  aimed: boolean;
  /** The command of the line that starts it. */
  command: Command;
  /** The tools whose output is its own. Absent where that could be any. */
  reads?: string[];
  /** It prints nothing when it passes. */
  silent?: boolean;
  /** Only a task's name says that it is a check, so Rungs never runs it for an agent. */
  guessed?: boolean;
}

export interface CheckContext {
  table: ShellTable;
  /** Where the line starts. Absolute and with forward slashes. */
  cwd: string;
  /** The nearest package.json, at or above an absolute folder. */
  scripts(folder: string): { folder: string; scripts: Record<string, string> } | undefined;
}

/** The checks among a line's commands, in a known folder of the worktree. */
export function checksIn(commands: Command[], context: CheckContext & { top: string }): FoundCheck[] {
  return runsIn(commands, context).flatMap((found) => {
    const folder = relative(context.top, found.check.folder) || '.';
    return /^\.\.(\/|$)/.test(folder) || isAbsolute(folder) ? [] : { ...found, check: { ...found.check, folder } };
  });
}

/** The same in any known folder, which is absolute here. */
export const runsIn = (commands: Command[], context: CheckContext): FoundCheck[] =>
  commands.flatMap((command) => {
    const run = runOf(command, context) ?? otherScript(command, context);
    return run?.map((found) => ({ ...found, command })) ?? [];
  });

const kindOfTask = (name: string) => CHECK_KINDS.find((kind) => isOneOf(TASK_NAMES[kind], name));

const isTests = ({ check }: FoundCheck) => !check.kind;

/**
 * Undefined for a command that the table does not know. Empty for a runner that only lists or watches, or runs who knows
 * where. `open` holds the package scripts being resolved, so that one that calls itself ends.
 */
export function runOf(command: Command, context: CheckContext, open: string[] = []): FoundCheck[] | undefined {
  const all = entriesFor(command.words, context.table.checks).flatMap(([name, runner]) => {
    const read = argumentsOf(command.words, runner);
    return read ? [runAs(command, { name, runner, read }, context, open)] : [];
  });
  // A person's own entry for `just test` outranks the guess from its name.
  return all.find((runs) => !runs.some(({ guessed }) => guessed)) ?? all[0];
}

function runAs(
  command: Command,
  { name, runner, read }: { name: string; runner: Runner; read: Arguments },
  context: CheckContext,
  open: string[],
): FoundCheck[] {
  const { trust, background, wrappers, workspace } = command;
  const from = command.folder ?? workspace?.from;
  const start = from && resolve(context.cwd, from);
  const folder = read.flags.reduce((at, { role, value }) => (role === 'folder' ? moved(at, value) : at), start);
  if (read.inert || folder === undefined) return [];

  const guarded = wrappers.includes('rungs guard');
  const how = { program: read.matched[0] ?? name, trust, background, guarded, command };
  if (runner.forwards) return scriptRun({ read, runner, folder, how }, context, open);
  const task = ['goals', 'task'].includes(runner.operands) ? read.matched.at(-1) : undefined;
  const kind = runner.kind ?? (task && kindOfTask(task));
  const { selection, filters: own } = selectionOf(read, runner, folder);
  const filters = sorted([...own, ...(workspace?.selectors ?? [])]);
  const check: TestCheck = { runner: task ? `${name}:${task}` : name, folder, selection, filters };
  return [
    {
      ...how,
      check: { ...check, names: namesIn(filters, context.table), ...(kind && kind !== 'tests' && { kind }) },
      aimed: kind !== 'lint' && isAimed(check, context.table),
      reads: runner.reads.length > 0 ? runner.reads : undefined,
      silent: runner.silent,
      guessed: runner.operands === 'task' || Boolean(task && !runner.kind && kind),
    },
  ];
}

interface ScriptCall {
  read: Arguments;
  runner: Runner;
  folder: string;
  how: Omit<FoundCheck, 'check' | 'aimed'>;
}

const MAX_SCRIPT_DEPTH = 5;

function scriptRun(call: ScriptCall, context: CheckContext, open: string[]): FoundCheck[] {
  const { read, how } = call;
  const { table } = context;
  const name = (read.matched.at(-1) ?? '').replace(/^t$/, 'test');
  const { folder, selectors, scripts } = packageOf(call, context);
  const script = scripts?.[name];
  // The package manager's own "missing script" is no red test.
  if (scripts && typeof script !== 'string') return [];

  const syntax = table.checks.script ?? call.runner;
  const extra = readArguments(read.operands, syntax);
  const { selection = [], filters = [] } = extra ? selectionOf(extra, syntax, folder) : {};
  const aimed = isAimed({ selection, filters: [...filters, ...read.flags.map(filterOf)] }, table);
  const forTests = name.startsWith('test');
  let kind = forTests ? undefined : kindOfTask(name === 'tsc' ? 'types' : name);
  let guessed = !forTests;

  const key = `${folder}\0${name}`;
  if (script && !open.includes(key) && open.length < MAX_SCRIPT_DEPTH) {
    const inside = { ...context, cwd: folder };
    const inner = commandsIn([script.trim(), ...read.operands.map(quoted)].join(' '), table)
      .map(
        (command) => runOf(command, inside, [...open, key]) ?? otherScript(command, inside, [...open, key]) ?? command,
      )
      .filter((it) => Array.isArray(it) || mayBeCheck(it, table));
    const runs = inner.flatMap((it) => (Array.isArray(it) ? it : []));
    const isAllKnown = inner.every(Array.isArray);
    if (runs.length === 0 && inner.some(Array.isArray)) return [];
    guessed &&= !isAllKnown || runs.length === 0;
    const tests = runs.filter(isTests);
    if (tests.length === 1 || (runs.length === 1 && isAllKnown)) {
      const hooks = scripts[`pre${name}`] || scripts[`post${name}`] ? ZERO_ONLY : FULL;
      return runs.map((run) => ({
        ...run,
        program: how.program,
        guarded: run.guarded || how.guarded,
        background: run.background || how.background,
        aimed: aimed && run.check.kind !== 'lint' && (isTests(run) || runs.length === 1),
        trust: both(both(run.trust, how.trust), hooks),
        guessed: guessed || run.guessed,
      }));
    }
    kind = tests.length > 0 ? undefined : (kind ?? (isAllKnown ? runs[0]?.check.kind : undefined));
  }

  if (!extra || extra.inert) return [];
  const names = selectors.length > 0 ? undefined : namesIn(filters, table);
  const check = { runner: `script:${name}`, folder, selection, filters: sorted([...filters, ...selectors]), names };
  return [{ ...how, check: { ...check, ...(kind && { kind }) }, aimed: aimed && kind !== 'lint', guessed }];
}

/** A script of any name, which is a check if what it runs is. */
function otherScript(command: Command, context: CheckContext, open: string[] = []): FoundCheck[] | undefined {
  const name = command.argv[command.program === 'npm' && command.argv[1]?.startsWith('run') ? 2 : 0];
  const manager = command.program === 'npm' ? 'npm' : /^(pnpm|yarn|bun)\b/.exec(command.wrappers.at(-1) ?? '')?.[1];
  const words = manager === 'npm' ? command.words.slice(3) : command.words.slice(1);
  const [runner, folder] = [context.table.checks.npm, command.folder && resolve(context.cwd, command.folder)];
  if (!name || !manager || !runner || !folder || !context.scripts(folder)?.scripts[name]) return undefined;
  const read = {
    matched: [manager, name],
    flags: [],
    operands: words.filter(({ text }) => text !== '--'),
    inert: false,
  };
  const { trust, background, wrappers } = command;
  const how = { program: manager, trust, background, guarded: wrappers.includes('rungs guard'), command };
  const runs = scriptRun({ read, runner, folder, how }, context, open);
  return runs.length > 0 && runs.every(({ guessed }) => !guessed) ? runs : undefined;
}

/** A workspace named by its path is that folder. Any other selector stays a filter, and its scripts unknown. */
function packageOf({ read, folder }: ScriptCall, context: CheckContext) {
  const nearest = context.scripts(folder);
  const flags = read.flags.filter(({ role }) => role === 'workspaces');
  if (flags.length === 0) return { folder: nearest?.folder ?? folder, scripts: nearest?.scripts, selectors: [] };
  const path = flags.length === 1 ? moved(folder, flags[0]?.value) : undefined;
  const named = path === undefined ? undefined : context.scripts(path);
  if (named && named.folder === path) return { ...named, selectors: [] };
  return { folder: nearest?.folder ?? folder, scripts: undefined, selectors: flags.map(filterOf) };
}

/** The one that stands for them all where there is room for one: the only check, or else the only run of tests. */
export function mainCheck<T extends FoundCheck>(found: T[]): T | undefined {
  const [only, ...more] = found.length > 1 ? found.filter(isTests) : found;
  return more.length === 0 ? only : undefined;
}
