// One guarded run: a start receipt, the command, a final receipt.

import { rmSync } from 'node:fs';
import { constants } from 'node:os';
import { basename, resolve } from 'pathe';
import { hash } from '../base/hash.ts';
import type { Env } from '../base/home.ts';
import { some } from '../base/text.ts';
import { shownIn, testOutcome } from '../checks/outcome.ts';
import type { Outcome } from '../checks/verdict.ts';
import { signsOf } from '../ladder/mentions.ts';
import type { Draft } from '../ladder/receipt.ts';
import type { Context } from '../ledger/context.ts';
import { uniqueId } from '../ledger/lines.ts';
import { startHeartbeat } from '../ledger/liveness.ts';
import { openLog } from '../ledger/logs.ts';
import { saveNote } from '../ledger/notes.ts';
import { enter, type Facts, type Guarded, type Terms } from './admission.ts';
import { type Ending, type Launch, runProcess } from './process/run.ts';
import { holdSignals } from './process/signals.ts';
import { withSandboxRepair } from './sandbox.ts';
import { checkOf } from './subject.ts';
import { editedFiles } from './tree/edits.ts';
import { type Finished, watchTree } from './watch.ts';

export interface Request
  extends Omit<Terms, 'holds'>,
    Pick<Launch, 'show' | 'timeoutMs'>,
    Pick<Facts, 'label' | 'full' | 'criterion'> {
  argv: string[];
  /** For the command alone, in place of the context's. */
  env?: Env;
  review?: boolean;
  junit?: string;
  reviewer?: Reviewer;
}

/** A review whose verdict is not simply its output. */
export interface Reviewer extends Pick<Launch, 'env' | 'input' | 'onStdout'> {
  /** What it is asked about. Only a review of the same thing is identical. */
  subject: unknown;
  read(): Promise<Omit<Reading, 'execution'>>;
}

type Reading = Pick<Draft<'check'>, 'execution' | 'exit' | 'changed' | 'models'> &
  Outcome & { report?: string; message?: string };

const MAX_CHANGED_FILES = 20;

export async function guard(context: Context, request: Request): Promise<Guarded> {
  const { table, place, env, ledger } = context;
  const { argv, review, reviewer, label, criterion, show, timeoutMs } = request;
  const junit = request.junit && resolve(place.cwd, request.junit);

  // Git works on the tree while the rest is prepared.
  const pending = watchTree(context, { ...request, junit });
  const { test, trust, full, aimed, reads } = checkOf(context, argv);
  const newReport = junit && (await import('./junit-file.ts')).watchJunit(junit);
  const id = uniqueId();
  const log = openLog(ledger.logFolder(), id, table);
  const watch = await pending;
  const { problem, holds } = watch;
  const facts: Facts = {
    ...{ worktree: place.worktree, source: 'guard', program: basename(argv[0] ?? ''), hash: hash(argv) },
    ...{ label, criterion, ...watch.facts, log: log.path },
    full: request.full || full || undefined,
    test: review ? undefined : test,
  };

  const start = await enter(context, id, facts, { ...request, holds });
  if ('final' in start) {
    log.close();
    rmSync(log.path, { force: true });
    return { ...start, problem };
  }

  const stopHeartbeat = startHeartbeat(log.path);
  // From here on a signal ends the command, but not this process before its final receipt.
  const release = holdSignals();
  try {
    const ending = await runProcess({
      argv,
      cwd: place.cwd,
      env: withSandboxRepair(request.env ?? env),
      log,
      show,
      timeoutMs,
      ...reviewer,
    });
    const after = ending.kind === 'exited' ? watch.finish?.(() => output) : undefined;
    const output: string = log.close();
    let reading: Reading;
    if (ending.kind !== 'exited') reading = cutShort(ending);
    else if (review)
      reading = {
        execution: 'COMPLETED',
        exit: ending.code,
        ...(await (reviewer?.read() ??
          import('../checks/verdict.ts').then(({ readVerdict }) => readVerdict(output, table)))),
      };
    else {
      const fromFile = newReport ? newReport() : undefined;
      reading = {
        ...testOutcome(
          { exit: ending.code, output, test, trust, usage: table.usage_errors, worktree: place.worktree },
          fromFile?.report ? { report: fromFile.report, diagnoses: [] } : shownIn(output, reads),
        ),
        message: fromFile?.problem,
      };
    }

    const finished = await after;
    const { report, message, ...outcome } = finished && reading.result ? settled(reading, finished) : reading;
    if (report !== undefined) saveNote(log.path, { command: argv, cwd: place.cwd, report }, table);
    const edited = outcome.result === 'red' && finished ? await editedFiles(place.worktree, table, env) : [];
    const final: Draft<'check'> = {
      id: hash('check', id),
      kind: 'check',
      run: id,
      task: start.task,
      session: start.session,
      agent: start.agent,
      rung: start.rung,
      ...facts,
      ...outcome,
      ...(outcome.result === 'red' && signsOf(outcome.findings ?? [], { aimed, edited }, table)),
    };
    return { final, message, problem, effect: await ledger.update(({ add }) => add(final)) };
  } finally {
    stopHeartbeat();
    release();
  }
}

function cutShort(ending: Exclude<Ending, { kind: 'exited' }>): Reading {
  if (ending.kind === 'missing')
    return { execution: 'NOT_STARTED', reason: 'MISSING_PROGRAM', exit: 127, launches: 0, message: ending.message };
  if (ending.kind === 'timeout') return { execution: 'INTERRUPTED', reason: 'TIMEOUT' };
  return { execution: 'INTERRUPTED', reason: 'SIGNAL', exit: 128 + constants.signals[ending.signal] };
}

/** A result is about one tree. If the tree changed meanwhile, it is about neither. */
function settled(reading: Reading, finished: Finished): Reading {
  if ('facts' in finished) return { ...reading, ...finished.facts };
  const { changed, problem = 'Its folder is no longer in git.' } = finished;
  const message =
    changed.length > 0
      ? `The run was ${reading.result}, but does not count, since files changed meanwhile: ${some(changed, MAX_CHANGED_FILES)}. If it mended them itself, run it again. If they are not input, add them to .gitignore or to the table's guard.ignore.`
      : `The run was ${reading.result}, but does not count, since files may have changed meanwhile. ${problem}`;
  return {
    ...reading,
    result: undefined,
    reason: 'INPUT_CHANGED',
    changed: changed.slice(0, MAX_CHANGED_FILES),
    message,
  };
}
