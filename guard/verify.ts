// Runs acceptance criteria through the guard.

import { Refusal } from '../base/errors.ts';
import { codeOf, readText } from '../base/files.ts';
import { recognise } from '../checks/recognise.ts';
import { commandOf } from '../checks/shell/commands.ts';
import { plainWords } from '../checks/shell/plain.ts';
import { markerIn } from '../clients/index.ts';
import { ONLY_WAIVED } from '../ladder/effect.ts';
import { showFindings } from '../ladder/findings.ts';
import type { Context } from '../ledger/context.ts';
import type { Guarded } from './admission.ts';
import { type Criterion, readCriteria } from './criteria.ts';
import { guard, type Request } from './guard.ts';

export interface Verified extends Criterion {
  status: 'PASSED' | 'FAILED' | 'UNVERIFIED';
  reason: string;
  log?: string;
}

export function loadCriteria(file: string): Criterion[] {
  try {
    const text = readText(file);
    if (text !== undefined) return readCriteria({ file, text });
  } catch (error) {
    if (codeOf(error) !== 'EISDIR') throw error;
  }
  throw new Refusal(
    `There is no file ${file}. It should be a YAML list of criteria, each with id, text, verify and priority.`,
  );
}

/**
 * `runs` has one entry for each distinct command. An interruption ends them all.
 * `unrun` says that a must has a command which did not run, or gave no result.
 */
export async function verify(
  context: Context,
  criteria: Criterion[],
  { reuse, ...terms }: Pick<Request, 'task' | 'ref' | 'timeoutMs' | 'env'> & { reuse?: boolean },
) {
  const plans = criteria.map((criterion) => ({ criterion, argv: argvOf(context, criterion.verify) }));
  const runs = new Map<string, Guarded>();
  const results: Verified[] = [];
  for (const { criterion, argv } of plans) {
    const key = JSON.stringify(argv);
    const interrupted = [...runs.values()].some(({ final }) => final.reason === 'SIGNAL');
    if (Array.isArray(argv) && !runs.has(key) && !interrupted) {
      const must = plans.some((it) => it.criterion.priority === 'must' && JSON.stringify(it.argv) === key);
      const request = {
        argv,
        label: criterion.id,
        criterion: must ? 'must' : 'should',
        // A criterion may depend on what no tree shows, such as a service.
        reuse: reuse ? 'any' : 'none',
        reason: 'an acceptance criterion',
        show: false,
      } as const;
      runs.set(key, await guard(context, { ...terms, ...request }));
    }
    const run = runs.get(key);
    const unrun = { status: 'UNVERIFIED', reason: Array.isArray(argv) ? 'interrupted' : argv } as const;
    results.push({ ...criterion, ...(run ? judge(run) : unrun) });
  }
  return {
    results,
    runs: [...runs.values()],
    failed: results.some(({ status, priority }) => status === 'FAILED' && priority === 'must'),
    unrun: results.some(isUnrun),
  };
}

export const isUnrun = ({ status, priority, verify, reason }: Verified): boolean =>
  status === 'UNVERIFIED' && priority === 'must' && Boolean(verify) && reason !== ONLY_WAIVED;

/** The command's words, or why it may not run. An agent that may run `rungs verify` may not thereby run anything. */
export function argvOf(context: Context, line: Criterion['verify']): string[] | string {
  if (!line) return 'it has no verify command';
  const argv = plainWords(line);
  if (!argv) return 'verify must be one plain command: no pipe, list, redirect, variable, substitution or bare glob';
  const [only, ...more] = commandOf(argv, context.table);
  if (only?.wrappers.includes('rungs guard'))
    return 'verify runs it through the guard already, so leave out `rungs guard`';
  const marker = markerIn(context.env);
  if (!marker) return argv;
  // A wrapper may stand in front, but not one that hands a line to a shell.
  const direct = only && more.length === 0 && argv.slice(-only.argv.length).every((word, at) => word === only.argv[at]);
  const [check] = direct ? recognise(context, [only]) : [];
  return check && !check.guessed
    ? argv
    : `from a coding client (${marker} is set) only the table's checks run, so ask the person to run this in a terminal of their own`;
}

const CAUSES: Record<string, string> = {
  NO_TESTS: 'it ran no tests',
  USAGE: 'its tool refused the arguments',
  TIMEOUT: 'it timed out',
  SIGNAL: 'interrupted',
  UNKNOWN_RESULT: 'its result could not be read',
};

function judge({ final, message, effect }: Guarded): Pick<Verified, 'status' | 'reason' | 'log'> {
  const { result, reason, exit, findings, log } = final;
  const reused = reason === 'REUSED' ? ', in an earlier run of this code' : '';
  if (result === 'green') return { status: 'PASSED', reason: `green${reused}`, log };
  if (effect.note === ONLY_WAIVED) return { status: 'UNVERIFIED', reason: ONLY_WAIVED, log };
  if (result === 'red' || (reason === 'INPUT_CHANGED' && exit)) {
    return {
      status: 'FAILED',
      reason: `${findings?.length ? showFindings(findings) : `exit status ${exit}`}${reused}`,
      log,
    };
  }
  return { status: 'UNVERIFIED', reason: CAUSES[reason] ?? message ?? reason, log };
}
