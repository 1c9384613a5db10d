// Before and after a plain test command: the receipts that need no ceremony.

import { hash } from '../base/hash.ts';
import { testOutcome } from '../checks/outcome.ts';
import { isListed, recognise } from '../checks/recognise.ts';
import { commandsIn } from '../checks/shell/commands.ts';
import type { CommandEnd, EventOf, Reply } from '../clients/client.ts';
import { lastResult, resultLine } from '../ladder/reruns.ts';
import type { Run } from '../ladder/state.ts';
import { stepOf, whichTask } from '../ledger/context.ts';
import { saveLog } from '../ledger/logs.ts';
import { type Note, readNote, saveNote } from '../ledger/notes.ts';
import { type Hook, joined, sessionOf, treeOf } from './hook.ts';
import { gateCommands } from './launch.ts';
import { news } from './news.ts';
import { sweep } from './sweep.ts';

type CommandEvent = EventOf<'shell' | 'ran'>;

/** The test runs in a line, each with the facts that its start and final receipts share. */
function plainChecks(hook: Hook, event: CommandEvent, commands = commandsIn(event.command, hook.table)) {
  // The guard writes its own receipts, and a command sent off with `&` never reports its end.
  const found = recognise(hook, commands).filter((it) => !it.guarded && !it.background);
  const full =
    (found.length > 0 && commands.some((command) => isListed(hook, hook.table.guard.full, command))) || undefined;
  return found.map(({ check, program, trust }, at) => ({
    id: hash('run', event.session, event.call, at),
    // Several runs share one output and one exit status, so only a zero can say anything about each.
    trust: { zero: trust.zero, nonzero: trust.nonzero && found.length === 1 },
    shared: found.length > 1,
    facts: {
      worktree: hook.place.worktree,
      source: 'hook',
      program,
      hash: hash(event.command),
      test: check,
      full,
      agent: event.agent,
    } as const,
  }));
}

const MAX_LINE = 1 << 20;
const TOO_LONG = { message: 'Rungs: this command is longer than 1 MB, so it was neither checked nor recorded.' };

export async function onShell(hook: Hook, event: EventOf<'shell'>): Promise<Reply> {
  if (event.command.length > MAX_LINE) return TOO_LONG;
  const { table, rungs } = hook;
  const commands = commandsIn(event.command, table);
  const held = await gateCommands(hook, event, commands);
  if (held.deny) return held;
  const bare = commands.find(
    (it) =>
      !it.wrappers.includes('rungs guard') &&
      !recognise(hook, [it])[0]?.guarded &&
      isListed(hook, table.guard.require, it),
  );
  const objection =
    bare &&
    `[guard-required]: The table lets agents run this only through the guard. Run: ${rungs} guard -- ${[...bare.wrappers, ...bare.words.map(({ source }) => source)].join(' ')}`;
  if (objection && table.mode === 'enforce') return { deny: `Rungs ${objection}` };
  const message = joined(
    held.message,
    objection && `Rungs (warn mode): enforce would have denied a command ${objection}`,
  );

  const [check] = plainChecks(hook, event, commands);
  if (!check || check.shared || hook.env.RUNGS_LAUNCH) return { message };
  const tree = await treeOf(hook);
  return hook.ledger.update((change) => {
    sweep(table, change);
    const { id, trust, facts } = check;
    const ref = whichTask(hook, change, { agent: event.agent, isCheck: true });
    const earlier = tree && lastResult(stepOf(hook, change, ref.task), { ...facts, tree: tree.id });
    change.add({
      id,
      kind: 'run',
      ...ref,
      ...facts,
      tree: tree?.id,
      watch: { ...sessionOf(hook, event), call: event.call, trust },
    });
    return {
      message,
      context: earlier && `Rungs: these tests have already run on this very tree. ${resultLine(earlier, change.now)}`,
    };
  });
}

export async function onRan(hook: Hook, event: EventOf<'ran'>): Promise<Reply> {
  const { table, ledger } = hook;
  const { end, command, cwd } = event;
  if (command.length > MAX_LINE) return {};
  const checks = plainChecks(hook, event);
  if (!end) {
    for (const { id } of checks) saveNote(saveLog(ledger.logFolder(), id, '', table), { command, cwd }, table);
    return {};
  }
  const tree = checks.length > 0 ? await treeOf(hook) : undefined;
  const finals = checks.map(({ id, trust, shared, facts }) => ({
    ...facts,
    ...record(
      hook,
      id,
      { ...end, trust, test: facts.test, worktree: facts.worktree, output: shared ? '' : end.output },
      { command, cwd },
    ),
    tree: tree?.id,
  }));
  // A guarded run has written its receipts by now, and the parent may have news.
  return ledger.update((change) => {
    sweep(table, change);
    const task = whichTask(hook, change, { agent: event.agent, isCheck: true });
    for (const final of finals) change.add({ ...task, ...final });
    return news(hook, change, event, task.task);
  });
}

/** A run that went on in the background counts only if the tree stood still meanwhile. */
export async function finishLate(hook: Hook, run: Run, end: CommandEnd): Promise<void> {
  const { task, worktree, source, program, hash: command, test, full, agent, tree, watch } = run;
  if (!watch) return;
  const now = await treeOf(hook, worktree);
  const final = record(hook, run.id, { ...end, worktree, test, trust: watch.trust }, {});
  const changed = final.result && now?.id !== tree && { result: undefined, reason: 'INPUT_CHANGED' };
  await hook.ledger.update(({ add }) =>
    add({ task, worktree, source, program, hash: command, test, full, agent, tree, ...final, ...changed }),
  );
}

function record({ ledger, table }: Hook, run: string, ended: Parameters<typeof testOutcome>[0], note: Note) {
  const { report, ...outcome } = testOutcome({ ...ended, output: ended.output.slice(-table.logs.max_mb * 2 ** 20) });
  const log = saveLog(ledger.logFolder(), run, ended.output, table);
  if (outcome.result === 'red') saveNote(log, { ...readNote(log), ...note, report }, table);
  return { id: hash('check', run), kind: 'check', run, log, ...outcome } as const;
}
