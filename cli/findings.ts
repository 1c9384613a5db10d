// What anyone may say about the work: that it should be fixed now, or that a failing test is beside the point.

import { Refusal } from '../base/errors.ts';
import { some } from '../base/text.ts';
import { actorIn } from '../clients/index.ts';
import { readTree } from '../guard/tree/fingerprint.ts';
import { has, sameFinding, showFinding } from '../ladder/findings.ts';
import { moveLine } from '../ladder/gate/news.ts';
import { knownRed } from '../ladder/known.ts';
import { isFromReview } from '../ladder/position.ts';
import { stepOf, whichTask } from '../ledger/context.ts';
import { stored } from '../ledger/secrets/mask.ts';
import { here } from './here.ts';
import { print } from './output.ts';

export async function claimFix(options: { task?: string }): Promise<void> {
  const context = await here();
  const { table, place, env, ledger } = context;
  const { worktree, branch } = place;
  const tree = await readTree(worktree, table, env, place);
  const { task, move } = await ledger.update((change) => {
    const ref = whichTask(context, change, { flag: options.task, ...actorIn(env) });
    return { ...ref, ...change.add({ kind: 'claim', ...ref, worktree, branch, tree: tree?.id }) };
  });
  print(`Claimed for task ${task}. The next test run or review judges this code.`);
  if (move) print(moveLine(task, move));
}

export async function waive(name: string, options: { reason: string; task?: string }): Promise<void> {
  const { reason } = options;
  const context = await here();
  const lines = await context.ledger.update((change) => {
    const ref = whichTask(context, change, { flag: options.task, ...actorIn(context.env), isCheck: true });
    const tracked = stepOf(context, change, ref).job.position.findings.filter((it) => !isFromReview(it));
    const { known, waived } = change.state.repo;
    const all = [...tracked, ...knownRed(known)]
      .filter((it) => !waived.some(({ finding, passed }) => !passed && sameFinding(finding, it)))
      .map(({ id, file }) => ({ id, file }));
    const failing = all.filter((it, at) => !has(all.slice(0, at), it));

    const wanted = stored(context)(name.trim()).toLowerCase();
    const exact = failing.filter((it) => [it.id, showFinding(it)].some((text) => text.toLowerCase() === wanted));
    const found =
      exact.length > 0 ? exact : failing.filter((it) => wanted && showFinding(it).toLowerCase().includes(wanted));
    const [finding] = found;
    if (!finding || found.length > 1) {
      const choices = some(
        (finding ? found : failing).map((it) => `"${showFinding(it)}"`),
        20,
      );
      const cause = finding
        ? `"${name}" matches several failing tests`
        : `Task ${ref.task} has no failing test "${name}"`;
      throw new Refusal(`${cause}. ${choices ? `Name one of ${choices}.` : 'Run the tests first.'}`);
    }
    const { move } = change.add({ kind: 'waive', ...ref, finding, reason });
    return [
      `${showFinding(finding)} is set aside in this repository until it passes.`,
      ...(move ? [moveLine(ref.task, move)] : []),
    ];
  });
  print(lines.join('\n'));
}
