import { isAbsolute, relative, resolve } from 'pathe';
import type { TestCheck } from '../../ladder/covers.ts';
import type { Runner, ShellTable } from '../../table/shell-schema.ts';
import { type Arguments, argumentsOf, readArguments } from './arguments.ts';
import { type Command, commandsIn } from './commands.ts';
import { filterOf, selectionOf, sorted } from './selection.ts';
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
}

export interface CheckContext {
  table: ShellTable;
  /** Where the line starts. Like `top`, absolute and with forward slashes. */
  cwd: string;
  /** The worktree's top. */
  top: string;
  /** The nearest package.json, at or above an absolute folder. */
  scripts(folder: string): { folder: string; scripts: Record<string, string> } | undefined;
}

/** The test runs among a line's commands, in a known folder of the worktree. */
export function checksIn(commands: Command[], context: CheckContext): FoundCheck[] {
  return commands.flatMap((command) => {
    const run = runOf(command, context, []);
    if (run?.kind !== 'check') return [];
    const folder = relative(context.top, run.found.check.folder) || '.';
    if (/^\.\.(\/|$)/.test(folder) || isAbsolute(folder)) return [];
    return { ...run.found, check: { ...run.found.check, folder } };
  });
}

/** Here a check's folder is still absolute. `none` is a runner that only lists or watches, or runs who knows where. */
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
    return {
      kind: 'check',
      found: { ...how, check: { runner: name + goal, folder, ...selectionOf(read, runner, folder) } },
    };
  }
  return undefined;
}

interface ScriptCall {
  read: Arguments;
  runner: Runner;
  folder: string;
  how: Omit<FoundCheck, 'check'>;
}

const MAX_SCRIPT_DEPTH = 5;

function scriptRun(call: ScriptCall, context: CheckContext, open: string[]): Run {
  const { read, how } = call;
  const name = (read.matched.at(-1) ?? '').replace(/^t$/, 'test');
  const { folder, selectors, scripts } = packageOf(call, context);
  const script = scripts?.[name];
  // The package manager's own "missing script" is no red test.
  if (scripts && typeof script !== 'string') return { kind: 'none' };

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
      return { kind: 'check', found: { ...how, ...joined, check, trust: both(both(trust, how.trust), hooks) } };
    }
  }

  const syntax = context.table.checks.script ?? call.runner;
  const extra = readArguments(read.operands, syntax);
  if (!extra || extra.inert) return { kind: 'none' };
  const { selection, filters } = selectionOf(extra, syntax, folder);
  const check = { runner: `script:${name}`, folder, selection, filters: sorted([...filters, ...selectors]) };
  return { kind: 'check', found: { ...how, check } };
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
