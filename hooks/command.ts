// Before a shell line: what it may launch, and the start of its test run.

import { isListed, recognise } from '../checks/recognise.ts';
import { mainCheck } from '../checks/shell/checks.ts';
import { commandsIn } from '../checks/shell/commands.ts';
import type { EventOf, Reply } from '../clients/client.ts';
import { lastResult, resultLine } from '../ladder/reruns.ts';
import { stepOf, whichTask } from '../ledger/context.ts';
import { type Hook, joined, sessionOf } from './hook.ts';
import { gateCommands } from './launch.ts';
import { MAX_LINE, plainChecks } from './plain-checks.ts';
import { sweep } from './sweep.ts';

export { finishLate, onRan } from './ran.ts';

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

  const checks = plainChecks(hook, event, commands, hook.place.cwd);
  const check = mainCheck(checks);
  if (!check || hook.env.RUNGS_LAUNCH) return { message };
  const { id, aimed, facts, place } = check;
  const trust = { ...check.trust, nonzero: check.trust.nonzero && checks.length === 1 };
  const { session, agent, call } = event;
  const tree = (await hook.machine.tree(place.worktree, check.folder))?.id;
  return hook.ledger.update((change) => {
    sweep(table, change);
    const whose = whichTask(hook, change, { ...place, session, agent, isCheck: true });
    const run = { ...whose, ...facts, worktree: place.worktree, tree };
    const earlier = tree ? lastResult(stepOf(hook, change, whose), run) : undefined;
    change.add({
      id,
      kind: 'run',
      ...run,
      watch: { ...sessionOf(hook, event), call, cwd: hook.place.cwd, trust, aimed },
    });
    // To check what another agent has reported is no rerun.
    const isRerun = earlier && !facts.test.kind && earlier.by === (agent ?? session);
    return {
      message,
      context: isRerun
        ? `Rungs: you have already run these tests on this very code. ${resultLine(earlier, change.now)}`
        : undefined,
    };
  });
}
