import { isAbsolute, relative, resolve } from 'pathe';
import type { TestCheck } from '../../ladder/covers.ts';
import type { Runner, ShellTable } from '../../table/shell-schema.ts';
import { type Arguments, argumentsOf, readArguments } from './arguments.ts';
import { type Command, commandsIn } from './commands.ts';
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
}

export interface CheckContext {
  table: ShellTable;
  /** Where the line starts. Absolute and with forward slashes. */
  cwd: string;
  /** The nearest package.json, at or above an absolute folder. */
  scripts(folder: string): { folder: string; scripts: Record<string, string> } | undefined;
}

/** The test runs among a line's commands, in a known folder of the worktree. */
export function checksIn(commands: Command[], context: CheckContext & { top: string }): FoundCheck[] {
  return runsIn(commands, context).flatMap((found) => {
    const folder = relative(context.top, found.check.folder) || '.';
    return /^\.\.(\/|$)/.test(folder) || isAbsolute(folder) ? [] : { ...found, check: { ...found.check, folder } };
  });
}

/** The same in any known folder, which is absolute here. */
export const runsIn = (commands: Command[], context: CheckContext): FoundCheck[] =>
  commands.flatMap((command) => {
    const run = runOf(command, context, []);
    return run?.kind === 'check' ? run.found : [];
  });

/** `none` is a runner that only lists or watches, or runs who knows where. */
type Run = { kind: 'check'; found: FoundCheck } | { kind: 'none' };

/** `open` holds the package scripts being resolved, so that one that calls itself ends. */
function runOf(command: Command, context: CheckContext, open: string[]): Run | undefined {
  for (const [name, runner] of Object.entries(context.table.checks)) {
    const read = argumentsOf(command.words, runner);
    if (!read) continue;
    const start = command.folder && resolve(context.cwd, command.folder);
    const folder = read.flags.reduce((at, { role, value }) => (role === 'folder' ? moved(at, value) : at), start);
    if (read.inert || folder === undefined) return { kind: 'none' };

    const { trust, background, wrappers } = command;
    const how = { program: read.matched[0] ?? name, trust, background, guarded: wrappers.includes('rungs guard') };
    if (runner.forwards) return scriptRun({ read, runner, folder, how }, context, open);
    const goal = runner.operands === 'goals' ? `:${read.matched.at(-1)}` : '';
    const selected = selectionOf(read, runner, folder);
    const check = { runner: name + goal, folder, ...selected, names: namesIn(selected.filters, context.table) };
    return { kind: 'check', found: { ...how, check, aimed: isAimed(selected, context.table) } };
  }
  return undefined;
}

interface ScriptCall {
  read: Arguments;
  runner: Runner;
  folder: string;
  how: Omit<FoundCheck, 'check' | 'aimed'>;
}

const MAX_SCRIPT_DEPTH = 5;

function scriptRun(call: ScriptCall, context: CheckContext, open: string[]): Run {
  const { read, how } = call;
  const name = (read.matched.at(-1) ?? '').replace(/^t$/, 'test');
  const { folder, selectors, scripts } = packageOf(call, context);
  const script = scripts?.[name];
  // The package manager's own "missing script" is no red test.
  if (scripts && typeof script !== 'string') return { kind: 'none' };

  const syntax = context.table.checks.script ?? call.runner;
  const extra = readArguments(read.operands, syntax);
  const { selection = [], filters = [] } = extra ? selectionOf(extra, syntax, folder) : {};
  const aimed = isAimed({ selection, filters: [...filters, ...read.flags.map(filterOf)] }, context.table);

  const key = `${folder}\0${name}`;
  if (script && !open.includes(key) && open.length < MAX_SCRIPT_DEPTH) {
    const line = [script.trim(), ...read.operands.map(quoted)].join(' ');
    const inside = { ...context, cwd: folder };
    const runs = commandsIn(line, context.table).flatMap((inner) => runOf(inner, inside, [...open, key]) ?? []);
    const [only] = runs;
    if (only && runs.every(({ kind }) => kind === 'none')) return only;
    if (only?.kind === 'check' && runs.length === 1) {
      const { check, trust, guarded, background } = only.found;
      const hooks = scripts[`pre${name}`] || scripts[`post${name}`] ? ZERO_ONLY : FULL;
      const joined = { guarded: guarded || how.guarded, background: background || how.background };
      return { kind: 'check', found: { ...how, ...joined, check, aimed, trust: both(both(trust, how.trust), hooks) } };
    }
  }

  if (!extra || extra.inert) return { kind: 'none' };
  const names = selectors.length > 0 ? undefined : namesIn(filters, context.table);
  const check = { runner: `script:${name}`, folder, selection, filters: sorted([...filters, ...selectors]), names };
  return { kind: 'check', found: { ...how, check, aimed } };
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
