// One launched writer, or reader, from its decision to its cost.

import { clip } from '../base/text.ts';
import type { Work } from '../clients/client.ts';
import { clients } from '../clients/index.ts';
import { runProcess } from '../guard/process/run.ts';
import { readTree } from '../guard/tree/fingerprint.ts';
import { totalUsd } from '../ladder/bill.ts';
import { checkKey, wholeCommand } from '../ladder/findings.ts';
import { approveCommand, grantFacts } from '../ladder/gate/messages.ts';
import type { Draft } from '../ladder/receipt.ts';
import { agentOf, type Effect } from '../ladder/state.ts';
import { uniqueId } from '../ledger/lines.ts';
import { openLog, saveLog } from '../ledger/logs.ts';
import { saveNote } from '../ledger/notes.ts';
import { charges } from '../ledger/prices.ts';
import { showChoice } from '../table/models.ts';
import type { ClientName } from '../table/names.ts';
import { budgetsPassed, dollarsLeft, launchStep, watchSpending } from './allowance.ts';
import { admitLaunch, collector, type Halt, type Launcher, stepNow } from './launcher.ts';

export interface Written {
  client: ClientName;
  rung: string;
  model: string;
  said: string;
  /** It ended in an error of its own, which has been counted as a failure. */
  failed: boolean;
  /** Null if unknown. */
  cost_usd: number | null;
  effect: Effect;
  /** What its transcript shows that it did, if that can be read. */
  work?: Work;
}

/** What is wrong with a writer's work, beyond its criteria, is a check like any other. */
const WRITER = wholeCommand('the writer', '.', []);

const writerCheck = ({ ref, place }: Launcher, result: 'green' | 'red'): Draft<'check'> => ({
  ...{ kind: 'check', ...ref, worktree: place.worktree, source: 'agent', test: WRITER },
  ...{ execution: 'COMPLETED', reason: result === 'red' ? 'CODE_FINDINGS' : 'NONE', result },
});

/** `report` is what the next writer is told. */
export function faultWriter(launcher: Launcher, finding: string, report: string): Promise<Effect> {
  const { ledger, table } = launcher;
  const log = saveLog(ledger.logFolder(), uniqueId(), report, table);
  saveNote(log, { report }, table);
  const findings = [{ id: finding }];
  return ledger.update(({ add }) => add({ ...writerCheck(launcher, 'red'), findings, criterion: 'must', log }));
}

export async function clearWriter(launcher: Launcher): Promise<Effect[]> {
  const { findings } = (await stepNow(launcher)).job.position;
  const isOpen = findings.some(({ checks }) => checkKey(checks[0]) === checkKey(WRITER));
  return isOpen ? [await launcher.ledger.update(({ add }) => add(writerCheck(launcher, 'green')))] : [];
}

/** With `commands`, which are all that it may run beyond the person's own rules, it writes. Without, it only reads. */
export async function write(
  launcher: Launcher,
  client: ClientName,
  prompt: string,
  commands?: string[],
): Promise<(Written & Partial<Halt>) | Halt> {
  const role = commands ? 'write' : 'read';
  const { table, ledger, place, ref } = launcher;
  const launch = await admitLaunch(launcher, client, role);
  if ('halt' in launch) return launch;
  const { id, headless, rung, model, effort, env } = launch;
  const about = { ...ref, agent: id };
  async function fingerprint() {
    const tree = role === 'write' ? await readTree(place.worktree, table, launcher.env, place) : undefined;
    return tree && { id: tree.id, code: tree.code() };
  }

  const before = await fingerprint();
  await ledger.update(({ add }) => {
    add({ kind: 'link', ...about, spawn: id });
    add({
      kind: 'start',
      ...about,
      client,
      session: id,
      pid: process.pid,
      role,
      worktree: place.worktree,
      branch: place.branch,
      tree: before,
    });
  });
  launcher.say(`${client} ${role === 'write' ? 'writes' : 'reads'} on ${rung} (${showChoice(launch)})`);
  const log = openLog(ledger.logFolder(), id, table);
  const stdout = collector();
  const budget = await dollarsLeft(launcher, id);
  const argv = headless.argv({ model, effort, writes: role === 'write', commands, budget });
  const spending = watchSpending(launcher, id, () => {
    const { usage, error } = headless.read(stdout.text(), env);
    return error && usage;
  });
  const ending = await runProcess({
    argv,
    cwd: place.cwd,
    env,
    input: launcher.mask(prompt),
    signal: AbortSignal.any([launcher.signal, spending.signal]),
    onStart: launcher.onClient,
    log,
    show: false,
    timeoutMs: launcher.timeoutMs,
    onStdout(chunk) {
      stdout.onStdout(chunk);
      if (budget) spending.printed();
    },
  });
  spending.close();
  log.close();
  launcher.onClient?.();

  const { said: raw, usage, error, transcript } = headless.read(stdout.text(), env);
  const said = launcher.mask(raw);
  const fault = ending.kind === 'exited' ? (error === 'FAILED' ? undefined : error) : ending.kind.toUpperCase();
  // A writer that a hook has stopped may end as if all were well.
  const isCutShort = fault || error || agentOf((await ledger.read()).state.repo, id)?.haltedOn;
  const limits = isCutShort && !launcher.signal.aborted ? await budgetsPassed(launcher, id, usage) : [];
  const isHalted = limits.length > 0;
  const failed = !fault && !isHalted && error === 'FAILED';
  const models = await charges(table, usage ?? []);
  const unknown = !usage || models.some(({ usd }) => usd === undefined) || undefined;
  const tree = await fingerprint();
  const account = said && !error && !isHalted ? saveLog(ledger.logFolder(), `${id}-said`, said, table) : undefined;

  const stopped = await ledger.update(({ add }) => {
    if (isHalted) add({ kind: 'halt', ...about, session: id, needs: { limits } });
    const effect = add({
      kind: 'stop',
      ...about,
      outcome: fault || isHalted ? 'error' : 'done',
      launched: true,
      tree,
      rung,
      ran: { model, effort },
      log: account,
    });
    add({ kind: 'cost', ...about, role, rung, models, unknown });
    return effect;
  });
  const effect =
    failed && role === 'write' ? await faultWriter(launcher, 'it ended in an error', clip(said, 2000)) : stopped;
  const written = {
    client,
    rung,
    model: showChoice(launch),
    said,
    failed,
    cost_usd: unknown ? null : totalUsd(models),
    effect,
    work: transcript ? await clients[client].work(transcript, '') : undefined,
  };
  if (isHalted) {
    const facts = grantFacts(launchStep(launcher, await ledger.read(), id), { limits });
    const why = `The ${role === 'write' ? 'writer' : 'reader'} was stopped at a limit, and its work so far is left in place. ${facts} To go on, run \`${approveCommand(launcher.rungs, ref.task)}\` in a terminal, and then this command again.`;
    return { ...written, halt: 'person', why };
  }
  if (ending.kind === 'signalled') return { ...written, halt: 'interrupted', why: 'Interrupted.' };
  return fault
    ? {
        ...written,
        halt: 'broken',
        why: `${client} ended with ${fault}, which counts for nothing${said && `: ${clip(said, 300)}`}. Its output is in ${log.path}`,
      }
    : written;
}
