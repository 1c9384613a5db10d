// After a plain command: the receipts that need no ceremony.

import { hash } from '../base/hash.ts';
import { attribute, type Share } from '../checks/attribute.ts';
import { type Shown, shownIn, testOutcome } from '../checks/outcome.ts';
import { type Command, commandsIn } from '../checks/shell/commands.ts';
import { writesIn } from '../checks/shell/writes.ts';
import type { CommandEnd, Common, EventOf, Reply } from '../clients/client.ts';
import { sourcesIn } from '../guard/sandbox.ts';
import { checkKey } from '../ladder/findings.ts';
import { signsOf } from '../ladder/mentions.ts';
import type { Finding } from '../ladder/receipt.ts';
import { type Agent, agentOf, type Run } from '../ladder/state.ts';
import { whichTask } from '../ledger/context.ts';
import type { Change } from '../ledger/ledger.ts';
import type { Note } from '../ledger/notes.ts';
import { rungReached } from '../table/models.ts';
import type { Hook } from './hook.ts';
import { idleWriters } from './idle.ts';
import { news } from './news.ts';
import { MAX_LINE, plainChecks } from './plain-checks.ts';
import { sweep } from './sweep.ts';
import { isOnLadder, type Steered, tryToSteer } from './thread.ts';

export async function onRan(hook: Hook, event: EventOf<'ran'>): Promise<Reply> {
  const { table, ledger, machine, client } = hook;
  const { end, command, session, agent, call } = event;
  if (command.length > MAX_LINE) return {};
  const commands = commandsIn(command, table);
  const { repo } = (await ledger.read()).state;
  const run = repo.runs.find(({ watch }) => watch?.session === session && watch.call === call);
  const cwd = run?.watch?.cwd ?? startOf(hook, commands);
  if (!end) {
    for (const { id } of plainChecks(hook, event, commands, cwd)) machine.keep(id, '', { command, cwd });
    return {};
  }
  const candidates = plainChecks(hook, event, commands, cwd, true);
  const output = end.output.slice(-table.logs.max_mb * 2 ** 20);
  const shares = candidates.length > 0 ? attribute(candidates, commands, { ...end, output }) : [];
  const checks = candidates.flatMap((check, at) => {
    const share = shares[at] as Share;
    if (!check.unlisted) return { ...check, share };
    const isKnown = repo.known.some(({ test }) => checkKey(test) === checkKey(check.facts.test));
    const showsCheck = share.report || share.diagnoses.some(({ errors, count }) => errors.length > 0 || count);
    // A script that fails with nothing to show may have failed at anything.
    return showsCheck || (isKnown && share.exit === 0 && share.trust.zero) ? { ...check, share } : [];
  });

  const writes = run && writesIn(command, table);
  const before = writes && writes.files.length === 0 && !writes.unsure ? run.tree : undefined;
  const main = agent ? undefined : rungReached(table, client.name, event.running ?? event.acting);
  const finals = await Promise.all(
    checks.map(async ({ id, share, aimed, facts, place, folder }) => {
      const { worktree } = place;
      const { exit, trust, output } = share;
      const final = record(hook, id, { ...end, exit, trust, output, test: facts.test, worktree }, share, {
        command,
        cwd,
      });
      const [tree, signs, idle] = await Promise.all([
        machine.tree(worktree, folder),
        final.result === 'red' && signsIn(hook, event, worktree, final.findings, aimed, agentOf(repo, agent)),
        idleWriters(hook, repo, worktree, agent),
      ]);
      const moved = before === tree?.id ? undefined : before;
      return {
        place,
        final: { ...facts, ...final, ...signs, worktree, call, main, idle, tree: tree?.id, before: moved },
      };
    }),
  );
  const whose = (change: Change, place = {}) => whichTask(hook, change, { ...place, session, agent, isCheck: true });
  const watch = checks.flatMap(({ unlisted, command }) => (unlisted ? patternOf(command) : []));
  function add(change: Change) {
    sweep(table, change);
    for (const { place, final } of finals) change.add({ ...whose(change, place), ...final });
  }
  // A guarded run has written its receipts by now, and the main agent may have news.
  const tell = (change: Change, steered?: Steered) => ({
    ...news(hook, change, event, whose(change).task, steered),
    ...(watch.length > 0 && { watch }),
  });
  if (!event.live || !isOnLadder(hook))
    return ledger.update((change) => {
      add(change);
      return tell(change);
    });
  // The news depends on whether the client lets the running turn follow the job.
  await ledger.update(add);
  const steered = await tryToSteer(hook, event, 'mid');
  return ledger.update((change) => tell(change, steered));
}

/** The program, with its first operand if that is a plain word or a file: `just unit`, `python3 tools/check.py`. */
const patternOf = ({ program = '', argv }: Command) =>
  [program, ...argv.slice(1, 2).filter((word) => /^\w[\w./:-]{0,60}$/.test(word ?? ''))].join(' ');

/** A client whose shell stays where a line left it reports that folder, and not the one that the line began in. */
function startOf({ place: { cwd }, machine }: Hook, commands: Command[]): string {
  const { folder = '.' } = commands.at(-1) ?? {};
  const hasMoved = cwd.endsWith(`/${folder}`) && !machine.placeOf(`${cwd}/${folder}`);
  return hasMoved ? cwd.slice(0, -folder.length - 1) : cwd;
}

async function signsIn(
  { machine, table }: Hook,
  actor: Common,
  worktree: string,
  findings: Finding[] = [],
  aimed = false,
  agent?: Agent,
) {
  const edited = await machine.edited(worktree, actor, agent);
  return signsOf(findings, { aimed, edited, prompts: machine.prompts(actor) }, table);
}

/** A run that went on in the background counts only if the tree stood still meanwhile. */
export async function finishLate(hook: Hook, run: Run, end: CommandEnd): Promise<void> {
  const { task, worktree, source, program, hash: command, test, full, agent, tree, watch } = run;
  if (!watch) return;
  const { session, call, transcript } = watch;
  const now = tree ? await hook.machine.tree(worktree, worktree) : undefined;
  const output = end.output.slice(-hook.table.logs.max_mb * 2 ** 20);
  const { report, diagnoses } = shownIn(output);
  // Beside a run of tests, the errors may be another command's.
  const shown = { report, diagnoses: test?.kind || watch.trust.nonzero ? diagnoses : [] };
  const final = record(hook, run.id, { ...end, output, worktree, test, trust: watch.trust }, shown, {});
  const changed = final.result && now?.id !== tree && { result: undefined, reason: 'INPUT_CHANGED' };
  const signs =
    final.result === 'red' &&
    (await signsIn(hook, { session, transcript, cwd: worktree }, worktree, final.findings, watch.aimed));
  const facts = { task, session, worktree, source, program, hash: command, test, full, agent, call, tree };
  await hook.ledger.update(({ add }) => add({ ...facts, ...final, ...signs, ...changed }));
}

function record(
  { machine, table, client }: Hook,
  run: string,
  ended: Parameters<typeof testOutcome>[0],
  shown: Shown,
  note: Note,
) {
  const source = client.socketlessVariable ? sourcesIn(ended.worktree) : undefined;
  const { report, ...outcome } = testOutcome({ ...ended, source, usage: table.usage_errors }, shown);
  const log = machine.keep(run, ended.output, outcome.result === 'red' ? { ...note, report } : undefined);
  return { id: hash('check', run), kind: 'check', run, log, ...outcome } as const;
}
