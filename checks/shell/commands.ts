import { type Command as ParsedCommand, parse } from 'unbash';
import { HOLE, programOf } from '../../base/shell-words.ts';
import type { ShellTable } from '../../table/shell-schema.ts';
import { afterBuiltin, assigned, both, FULL, NONE, START, type State } from './state.ts';
import { type Setting, unwrap } from './unwrap.ts';
import { type Scope, type Visitor, walk } from './walk.ts';
import { knownText, literal, type Word, wordOf } from './words.ts';

/** A simple command, without its wrappers. */
export interface Command extends Setting, Pick<Scope, 'stdin' | 'outputs' | 'piped' | 'fed'> {
  /** Undefined for a word that is not known before the line runs. */
  argv: (string | undefined)[];
  /** The same words, with what is known of the unknown ones. */
  words: Word[];
  /** The base name, without version or `.exe`. Undefined if unknown, as for a part of the line too deep to follow. */
  program: string | undefined;
  background: boolean;
}

/** Every simple command that a shell would run for the line, in order. */
export function commandsIn(line: string, table: ShellTable): Command[] {
  if (last?.line === line && last.table === table) return last.commands;
  const reader = new Reader(table);
  reader.line(line, START, TOP);
  last = { line, table, commands: reader.commands };
  return reader.commands;
}

/** A line is asked about twice in a row: what it writes, and what it checks. */
let last: { line: string; table: ShellTable; commands: Command[] } | undefined;

/** The same for an argv that no shell sees: one command, unless it is such as `sh -c 'a && b'`. */
export function commandOf(argv: readonly string[], table: ShellTable): Command[] {
  const reader = new Reader(table);
  reader.run(argv.map(literal), START, TOP);
  return reader.commands;
}

const TOP: Scope = { trust: FULL, background: false, wrappers: [], depth: 0 };
const MAX_DEPTH = 200;
/** Functions that call each other can make a short line a very long run. */
const MAX_STEPS = 100_000;

class Reader implements Visitor {
  readonly commands: Command[] = [];
  private steps = 0;
  private gaveUp = false;

  constructor(private readonly table: ShellTable) {}

  line(text: string, state: State, scope: Scope): State {
    try {
      const script = parse(text.replaceAll('\r\n', '\n'));
      // A shell still runs what stands before a syntax error, but then exits for a reason of its own.
      return walk(script, state, script.errors?.length ? { ...scope, trust: NONE } : scope, this);
    } catch {
      this.giveUp(scope);
      return state;
    }
  }

  command(node: ParsedCommand, state: State, scope: Scope): State {
    const env = assigned(node.prefix.filter((item) => item.type === 'Assignment').map(wordOf));
    if (!node.name) {
      // `> file` writes with no program.
      if (node.redirects.length > 0 && scope.outputs) this.run([literal(':')], state, scope);
      const exported = Object.entries(env).filter(([name]) => name in state.env);
      return { ...state, env: { ...state.env, ...Object.fromEntries(exported) } };
    }
    const words = [node.name, ...node.args].map(wordOf);
    if (Object.keys(env).length === 0) return this.call(words, state, scope);
    return { ...this.call(words, { ...state, env: { ...state.env, ...env } }, scope), env: state.env };
  }

  /** Starts a program, or whatever that wraps. */
  run(words: Word[], state: State, scope: Scope): void {
    const [first] = words;
    if (!first || !this.enter(scope)) return;
    const { wrappers, background, stdin, outputs, piped, fed, workspace } = scope;
    const setting = {
      env: state.env,
      folder: state.folder,
      wrappers,
      workspace,
      trust: both(scope.trust, state.trust),
    };
    const inner = unwrap(words, setting, stdin, this.table);
    if (inner.length === 0) {
      const program = programOf(first.text);
      this.commands.push({
        ...setting,
        argv: words.map(knownText),
        words,
        program,
        background,
        stdin,
        outputs,
        piped,
        fed,
      });
    }
    for (const wrapped of inner) {
      const child = { ...START, functions: state.functions, env: wrapped.env, folder: wrapped.folder };
      const within = {
        ...scope,
        trust: wrapped.trust,
        wrappers: wrapped.wrappers,
        workspace: wrapped.workspace,
        depth: scope.depth + 1,
      };
      if (wrapped.kind === 'line') this.line(wrapped.line, child, { ...within, stdin: undefined });
      else this.run(wrapped.words, child, within);
    }
  }

  enter(scope: Scope): boolean {
    if (scope.depth <= MAX_DEPTH && ++this.steps <= MAX_STEPS) return true;
    this.giveUp(scope);
    return false;
  }

  mark() {
    const { length } = this.commands;
    return () => {
      if (!this.gaveUp) this.commands.length = length;
    };
  }

  /** Runs what the shell looks for first: a function, then its own commands. */
  private call(words: Word[], state: State, scope: Scope): State {
    const [name = '', ...args] = words.map(({ text }) => text);
    const body = state.functions.get(name);
    if (body) {
      // Without itself, so that recursion ends.
      const functions = new Map([...state.functions].filter(([other]) => other !== name));
      return { ...walk(body, { ...state, functions }, scope, this), functions: state.functions };
    }
    if (name === 'eval') return this.line(args.join(' '), state, { ...scope, wrappers: [...scope.wrappers, name] });
    this.run(words, state, scope);
    if (name === 'trap') this.line(args[0] ?? '', { ...state, folder: undefined }, { ...scope, trust: NONE });
    // Nothing runs after `exec PROGRAM`.
    if (name === 'exec' && args.length > 0) return { ...state, trust: NONE };
    return afterBuiltin(state, name === 'builtin' || name === 'command' ? words.slice(1) : words);
  }

  /** Leaves one unknown command for all that was not followed. */
  private giveUp({ wrappers, background }: Scope): void {
    if (this.gaveUp) return;
    this.gaveUp = true;
    const unknown = { argv: [undefined], words: [literal(HOLE)], program: undefined, folder: undefined };
    this.commands.push({ ...unknown, env: {}, wrappers, background, trust: NONE });
  }
}
