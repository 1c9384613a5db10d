// Follows a line's control flow, to learn where each command runs and what the line's exit status says about it.
import {
  type AndOr,
  type Command,
  forEachChild,
  type Pipeline,
  type Redirection,
  type Statement,
  type SyntaxNode,
} from 'unbash';
import { both, either, moved, NONE, type State, type Trust } from './state.ts';
import { hereText, wordOf } from './words.ts';

/** What a node takes from the nodes around it. */
export interface Scope {
  trust: Trust;
  background: boolean;
  wrappers: string[];
  /** Text that the line itself feeds to it. */
  stdin?: string;
  /** The files that its output is redirected to, joined to the shell's folder. Undefined for an unknown one. */
  outputs?: (string | undefined)[];
  /** The commands that its output is piped through, and whether it reads another's. */
  piped?: string[][];
  fed?: boolean;
  workspace?: Workspace;
  depth: number;
}

/** A package manager runs it in the packages that these flags pick, from this folder. */
export interface Workspace {
  from: string | undefined;
  selectors: string[];
}

export interface Visitor {
  command(node: Command, state: State, scope: Scope): State;
  /** False when the line has become too deep or too long to follow. */
  enter(scope: Scope): boolean;
  /** Returns a function that forgets the commands seen since. */
  mark(): () => void;
}

/** Visits every simple command under a node, and returns the state after it. */
export function walk(node: SyntaxNode, state: State, outer: Scope, visitor: Visitor): State {
  const scope = { ...outer, depth: outer.depth + 1 };
  if (!visitor.enter(scope)) return state;
  const unsure = { ...scope, trust: NONE };
  const children = (from: State, step: (child: SyntaxNode, now: State) => State) => {
    let now = from;
    forEachChild(node, (child) => {
      now = step(child, now);
    });
    return now;
  };
  // Any child may be skipped, so what it changes is unknown afterwards.
  const branches = (from: State) => children(from, (child, now) => either(now, walk(child, now, unsure, visitor)));

  switch (node.type) {
    case 'Script':
    case 'CompoundList':
      return sequence(node.commands, state, scope, visitor);
    case 'AndOr':
      return chain(node, state, scope, visitor);
    case 'Pipeline':
      return pipeline(node, state, scope, visitor);
    case 'BraceGroup':
      return walk(node.body, state, scope, visitor);
    case 'Subshell':
      walk(node.body, state, scope, visitor);
      return state;
    case 'Redirected':
      for (const redirect of node.redirects) walk(redirect, state, unsure, visitor);
      return walk(node.command, state, redirected(scope, node.redirects, state), visitor);
    case 'Function':
      return { ...state, functions: new Map(state.functions).set(node.name.value, node.body) };
    case 'Command':
      branches(state);
      return visitor.command(node, state, {
        ...redirected(scope, node.redirects, state),
        stdin: stdinOf(node) ?? scope.stdin,
      });
    case 'Coproc':
      walk(node.body, state, { ...unsure, background: true }, visitor);
      return state;
    case 'For':
    case 'ArithmeticFor':
    case 'Select':
    case 'While': {
      const forget = visitor.mark();
      const after = branches(state);
      if (after.folder === state.folder) return after;
      // The second round starts where the first one ended.
      forget();
      return branches(after);
    }
    case 'If':
    case 'Elif':
    case 'Case':
    case 'CaseItem':
      return branches(state);
    default:
      // Words and tests hold commands only in substitutions, which are subshells.
      branches(state);
      return state;
  }
}

function sequence(statements: readonly Statement[], start: State, scope: Scope, visitor: Visitor): State {
  return statements.reduce((state, { command, background }, index) => {
    const trust = index === statements.length - 1 && !background ? scope.trust : NONE;
    const after = walk(command, state, { ...scope, trust, background: background || scope.background }, visitor);
    return background ? state : after;
  }, start);
}

function chain({ commands, operators }: AndOr, start: State, scope: Scope, visitor: Visitor): State {
  const lastOr = operators.lastIndexOf('||');
  const fallible = commands.filter((command) => !succeeds(command));
  let state = start;
  /** The state if the chain has been cut short by now. */
  let skipped: State | undefined;
  for (const [index, command] of commands.entries()) {
    const zero = lastOr < 0 || index > lastOr + 1;
    const nonzero = lastOr < 0 && fallible.every((other) => other === command);
    state = walk(command, state, { ...scope, trust: both(scope.trust, { zero, nonzero }) }, visitor);
    const next = operators[index];
    if (skipped && next !== operators[index - 1]) state = either(state, skipped);
    if (next === '||' || !succeeds(command)) skipped = either(skipped ?? state, state);
  }
  return state;
}

const SUCCEEDING = new Set(['cd', 'pushd', 'popd', 'export', 'unset', 'set', 'echo', 'pwd', 'true', ':']);

const succeeds = (node: SyntaxNode) => node.type === 'Command' && SUCCEEDING.has(node.name?.value ?? '');

function pipeline({ commands, prefixes }: Pipeline, state: State, scope: Scope, visitor: Visitor): State {
  const negated = prefixes.some(({ type }) => type === 'Negation');
  let { stdin } = scope;
  for (const [index, command] of commands.entries()) {
    const trust = index === commands.length - 1 && !negated ? scope.trust : NONE;
    const piped = [...commands.slice(index + 1).map(textsOf), ...(scope.piped ?? [])];
    const after = walk(command, state, { ...scope, trust, stdin, piped, fed: scope.fed || index > 0 }, visitor);
    if (commands.length === 1) return after;
    stdin = command.type === 'Command' ? stdoutOf(command) : undefined;
  }
  return state;
}

const textsOf = (node: SyntaxNode): string[] =>
  node.type === 'Command' && node.name ? [node.name, ...node.args].map((word) => wordOf(word).text) : [''];

function redirected(scope: Scope, redirects: readonly Redirection[], { folder }: State): Scope {
  const files = redirects.flatMap((it) => {
    if (it.type !== 'Redirect' || !it.operator.includes('>') || !it.target) return [];
    // Neither another descriptor nor a process is a file.
    if ((it.operator === '>&' && /^\d*-?$/.test(it.target.value)) || it.target.text.startsWith('>(')) return [];
    return [moved(folder, wordOf(it.target))];
  });
  return files.length > 0 ? { ...scope, outputs: [...(scope.outputs ?? []), ...files] } : scope;
}

function stdinOf({ redirects }: Command): string | undefined {
  const last = redirects.findLast(({ operator, descriptor }) => operator.startsWith('<') && !descriptor);
  if (last?.type === 'HereDoc') return hereText(last);
  return last?.type === 'HereString' && last.target ? wordOf(last.target).text : undefined;
}

/** For `echo … | sh` and `cat <<END | sh`. */
function stdoutOf(node: Command): string | undefined {
  if (node.name?.value === 'cat' && node.args.length === 0) return stdinOf(node);
  return node.name?.value === 'echo' ? node.args.map((arg) => wordOf(arg).text).join(' ') : undefined;
}
