// One guarded run: a start receipt, the command, a final receipt.

import { basename, relative } from 'pathe';
import { agentIn } from '../clients/index.ts';
import { masked } from '../ladder/findings.ts';
import { rungFor } from '../ladder/standing.ts';
import type { Effect } from '../ladder/state.ts';
import { hash } from '../ladder/text.ts';
import { readVerdict } from '../ladder/verdict.ts';
import { type Context, stepOf, whichTask } from '../ledger/context.ts';
import { uniqueId } from '../ledger/lines.ts';
import { openLog } from '../ledger/logs.ts';
import { saveNote } from '../ledger/notes.ts';
import type { Draft } from '../ledger/receipt.ts';
import { commandOf } from '../shell/commands.ts';
import { testOutcome } from './outcome.ts';
import { type Ending, runProcess } from './process.ts';
import { recognise } from './recognise.ts';
import { readTree } from './tree.ts';

export interface Request {
  argv: string[];
  review?: boolean;
  task?: string;
}

export interface Guarded {
  final: Draft<'check'>;
  effect: Effect;
}

export async function guard(context: Context, request: Request): Promise<Guarded> {
  const { table, place, env, ledger } = context;
  const { argv, review } = request;
  const { test, trust } = checkOf(context, argv);
  const tree = await readTree(place.worktree, table, env);
  const id = uniqueId();
  const log = openLog(ledger.logFolder(), id, table);

  const facts = await ledger.update((change) => {
    const agent = agentIn(env);
    const ref = whichTask(context, change, { flag: request.task, agent, isCheck: true });
    const about = {
      worktree: place.worktree,
      source: 'guard',
      program: basename(argv[0] ?? ''),
      hash: hash(argv),
      log: log.path,
    } as const;
    const facts = { ...ref, ...about, tree: tree?.id, test: review ? undefined : test };
    const rung = table.rungs[rungFor(table, stepOf(context, change, ref.task).task, 'review')];
    change.add({ id, kind: 'run', ...facts, reserve_usd: review ? rung?.review_usd : undefined });
    return facts;
  });

  const ending = await runProcess({ argv, cwd: place.cwd, env, log });
  const output = log.close();
  const { report, ...outcome } =
    ending.kind !== 'exited'
      ? { ...cutShort(ending), report: undefined }
      : review
        ? { execution: 'COMPLETED' as const, exit: ending.code, ...readVerdict(output), report: undefined }
        : testOutcome({ exit: ending.code, output, trust, worktree: place.worktree });
  if (report !== undefined) saveNote(log.path, { command: argv, cwd: place.cwd, report }, table);
  const final: Draft<'check'> = { id: hash('check', id), kind: 'check', run: id, ...facts, ...outcome };
  return { final, effect: await ledger.update(({ add }) => add(final)) };
}

/** A command that the table does not know is a check of its own, and its exit status is its result. */
function checkOf(context: Context, argv: string[]) {
  const { table, place } = context;
  const [only, ...more] = recognise(context, commandOf(argv, table));
  if (only && more.length === 0) return { test: only.check, trust: { ...only.trust, nonzero: true } };
  const folder = relative(place.worktree, place.cwd) || '.';
  const test = masked({ runner: basename(argv[0] ?? ''), folder, selection: [], filters: [argv.join('\0')] });
  return { test, trust: { zero: true, nonzero: true } };
}

function cutShort(ending: Ending): Pick<Draft<'check'>, 'execution' | 'reason' | 'launches'> {
  if (ending.kind === 'missing') return { execution: 'NOT_STARTED', reason: 'MISSING_PROGRAM', launches: 0 };
  return { execution: 'INTERRUPTED', reason: ending.kind === 'timeout' ? 'TIMEOUT' : 'SIGNAL' };
}
