// What one command of a line leaves for the next.
import { isAbsolute, join, normalize } from 'pathe';
import type { SyntaxNode } from 'unbash';
import { HOLE } from '../../base/shell-words.ts';
import { knownText, type Word } from './words.ts';

/** What the exit status of the whole line says about one command in it. */
export interface Trust {
  /** Exit 0 proves that the command ran and exited 0. */
  zero: boolean;
  /** Any other status is the command's own. */
  nonzero: boolean;
}

export const FULL: Trust = { zero: true, nonzero: true };
export const ZERO_ONLY: Trust = { zero: true, nonzero: false };
export const NONE: Trust = { zero: false, nonzero: false };

export const both = (a: Trust, b: Trust): Trust => ({ zero: a.zero && b.zero, nonzero: a.nonzero && b.nonzero });

export type Env = Record<string, string | undefined>;

export interface State {
  folder: string | undefined;
  /** What `popd` returns to, latest first. */
  pushed: (string | undefined)[];
  /** What `cd -` returns to. */
  previous?: string;
  env: Env;
  functions: ReadonlyMap<string, SyntaxNode>;
  /** Lowered once the shell may end before its last command: `exit`, `set -e`, `trap`. */
  trust: Trust;
}

export const START: State = { folder: '.', pushed: [], env: {}, functions: new Map(), trust: FULL };

/** The state after one of the shell's own commands. */
export function afterBuiltin(state: State, [name, ...args]: Word[]): State {
  const operands = args.filter(({ text }) => !/^-./.test(text));
  const [first] = operands;
  const lowered = (trust: Trust) => ({ ...state, trust: both(state.trust, trust) });
  const at = (folder: string | undefined, pushed = state.pushed) => ({
    ...state,
    folder,
    pushed,
    previous: state.folder,
  });
  switch (name?.text) {
    case 'cd':
      return at(first?.text === '-' ? state.previous : moved(state.folder, first));
    case 'pushd':
      return at(/^[-+]/.test(args[0]?.text ?? '') ? undefined : moved(state.folder, first), [
        state.folder,
        ...state.pushed,
      ]);
    case 'popd':
      return args.length > 0 ? at(undefined, []) : at(state.pushed[0], state.pushed.slice(1));
    case 'declare':
    case 'typeset':
    case 'export': {
      if (name.text !== 'export' && !args.some(({ text }) => /^-\w*x/.test(text))) return state;
      const bare = operands.filter(({ text }) => /^\w+$/.test(text)).map(({ text }) => [text, state.env[text]]);
      return { ...state, env: { ...state.env, ...Object.fromEntries(bare), ...assigned(operands) } };
    }
    case 'unset':
      return { ...state, env: { ...state.env, ...cleared(operands) } };
    case 'set':
      return args.some(({ text }) => /^-\w*[euo]/.test(text)) ? lowered(ZERO_ONLY) : state;
    case 'exit':
    case 'return':
      return lowered(/^[1-9]\d?$/.test(first?.text ?? '') ? ZERO_ONLY : NONE);
    case 'trap':
      return lowered(NONE);
    default:
      return state;
  }
}

/** What is certain when the shell may be in either state. */
export function either(a: State, b: State): State {
  if (a === b) return a;
  const agreed = (x: string | undefined, y: string | undefined) => (x === y ? x : undefined);
  const names = Object.keys({ ...a.env, ...b.env });
  return {
    folder: agreed(a.folder, b.folder),
    pushed: a.pushed.length === b.pushed.length ? a.pushed.map((folder, i) => agreed(folder, b.pushed[i])) : [],
    previous: agreed(a.previous, b.previous),
    env: a.env === b.env ? a.env : Object.fromEntries(names.map((name) => [name, agreed(a.env[name], b.env[name])])),
    functions: a.functions === b.functions ? a.functions : new Map([...a.functions, ...b.functions]),
    trust: both(a.trust, b.trust),
  };
}

export function moved(folder: string | undefined, to: Word | undefined): string | undefined {
  const path = knownText(to);
  if (path === undefined) return undefined;
  const result = isAbsolute(path) ? normalize(path) : folder && join(folder, path);
  return result?.replace(/(?<=.)\/$/, '');
}

export const isAssignment = ({ text }: Word): boolean => /^[A-Za-z_]\w*=/.test(text);

export const assigned = (words: Word[]): Env =>
  Object.fromEntries(
    words.filter(isAssignment).map(({ text }) => {
      const equals = text.indexOf('=');
      return [text.slice(0, equals), text.includes(HOLE) ? undefined : text.slice(equals + 1)];
    }),
  );

export const cleared = (names: Word[]): Env => Object.fromEntries(names.map(({ text }) => [text, '']));
