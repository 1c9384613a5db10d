// Which tests a runner's arguments pick.
import { relative, resolve } from 'pathe';
import { HOLE } from '../../base/shell-words.ts';
import type { TestCheck } from '../../ladder/covers.ts';
import type { Runner, ShellTable } from '../../table/shell-schema.ts';
import type { Arguments, Flag } from './arguments.ts';
import type { Word } from './words.ts';

/** `folder` is absolute. */
export function selectionOf(read: Arguments, runner: Runner, folder: string): Pick<TestCheck, 'selection' | 'filters'> {
  // Of a runner whose filters the table does not list, any flag may be one.
  const narrows = ({ role }: Flag) => role === 'filters' || role === 'workspaces' || (!role && !runner.filters.length);
  const filters = read.flags.filter(narrows).map(filterOf);
  const paths: string[] = [];
  for (const word of read.operands) {
    if (word.text.includes(HOLE) || runner.operands === 'names') filters.push(shown(word));
    else if (runner.operands !== 'goals') paths.push(pathOf(word.text, runner, folder));
    else if (word.text.includes('=')) filters.push(word.text);
  }
  if (runner.operands === 'packages' && read.operands.length === 0) paths.push(pathOf('.', runner, folder));
  return { selection: paths.includes('') ? [] : sorted(paths), filters: sorted(filters) };
}

/** The names that a run picks its tests by, if its filters do nothing else. */
export function namesIn(filters: string[], { selects }: ShellTable): string[] | undefined {
  const flag = new RegExp(selects.names);
  const byName = filters.length > 0 && filters.every((it) => flag.test(it) || !/^-|[=$`]/.test(it));
  return byName ? filters.flatMap((it) => it.replace(flag, '').split(/\|| or /)) : undefined;
}

/** Whether a run picks particular tests, their files or their package. */
export function isAimed({ selection, filters }: Pick<TestCheck, 'selection' | 'filters'>, table: ShellTable): boolean {
  const { packages, plain_folders } = table.selects;
  const isParticular = (path: string) => {
    const last = path.replace(/\/\*\.go$/, '').replace(/.*\//, '');
    return !last.includes('*') && !new RegExp(plain_folders).test(last);
  };
  return selection.some(isParticular) || filters.some((it) => new RegExp(packages).test(it) || namesIn([it], table));
}

export const filterOf = ({ name, value }: Flag): string => (value ? `${name}=${shown(value)}` : name);

export const sorted = (items: string[]): string[] => [...new Set(items)].sort();

const shown = ({ text, source }: Word) => (text.includes(HOLE) ? source : text);

/** Empty for the whole folder. */
function pathOf(operand: string, { operands }: Runner, folder: string): string {
  const [written = '', ...id] = operand.split('::');
  const path = relative(folder, resolve(folder, written));
  if (operands === 'modules') return path.replace(/\.py$/, '').replace(/(?<=\w)\.(?=\w)/g, '/');
  if (/(^|\/)\.\.\.$/.test(path)) return path.replace(/\/?\.\.\.$/, '');
  // Without `/...` a Go package leaves out the folders under it.
  if (operands === 'packages' && !path.endsWith('.go')) return path ? `${path}/*.go` : '*.go';
  return [path, ...id].join('::');
}
