import { Refusal } from '../base/errors.ts';
import { dollars } from '../base/money.ts';
import { plural, some } from '../base/text.ts';
import type { Guarded } from '../guard/admission.ts';
import { guard, type Request } from '../guard/guard.ts';
import { readTree } from '../guard/tree/fingerprint.ts';
import { checkName, showFinding } from '../ladder/findings.ts';
import { moveLine } from '../ladder/gate/news.ts';
import { gateOpener } from '../ladder/reruns.ts';
import { type Context, stepOf, whichTask } from '../ledger/context.ts';
import { reconcile } from '../ledger/liveness.ts';
import { here } from './here.ts';
import { note, print } from './output.ts';

type Options = Omit<Request, 'argv' | 'reuse'> & { reuse?: boolean; timeout?: number };

export async function guardCommand(argv: string[], { reuse, timeout, ...options }: Options): Promise<void> {
  if (options.budget && !options.review)
    throw new Refusal('--budget is what a review reserves. Add --review, or leave it out.');
  if (options.repeat && reuse) throw new Refusal('--repeat runs again and --reuse does not. Choose one.');
  const context = await here();
  // After `--`, these two are programs like any other.
  const own = process.argv.includes('--') ? undefined : argv[0];
  if (own === 'gate') return gate(context, /^--task[= ](.*)/.exec(argv.slice(1).join(' '))?.[1] ?? options.task);
  if (own === 'reconcile') return closeLostRuns(context);

  const guarded = await guard(context, { ...options, argv, timeoutMs: timeout, reuse: reuse ? 'green' : undefined });
  tell(guarded);
  process.exitCode = exitCodeOf(guarded);
}

export function tell({ final, effect, message, problem }: Guarded): void {
  const { execution, reason, findings = [], gap, log, cost_usd, result, test, task } = final;
  const facts = [
    `${execution} / ${reason}`,
    !test && result,
    findings.length > 0 && some(findings.map(showFinding), 10),
    gap,
    cost_usd !== undefined && `cost ${dollars(cost_usd)}`,
    log && execution !== 'NOT_STARTED' && `log: ${log}`,
  ];
  note(facts.filter(Boolean).join('; '));
  if (message) note(message);
  if (problem) note(problem);
  if (effect.move) note(moveLine(task, effect.move));
}

export function exitCodeOf({ final }: Guarded): number {
  const { execution, reason, result, exit, test } = final;
  if (result === 'green' || result === 'ACCEPT') return 0;
  if (reason === 'MISSING_PROGRAM' || reason === 'SIGNAL') return exit ?? 3;
  if (execution === 'NOT_STARTED') return 2;
  if (!test) return result && (final.findings?.length || final.gap) ? 1 : 3;
  return exit || (result ? 1 : 3);
}

async function gate(context: Context, flag: string | undefined): Promise<void> {
  const { place, table, env, ledger } = context;
  const [tree, view] = await Promise.all([readTree(place.worktree, table, env, place), ledger.read()]);
  const opener = gateOpener(stepOf(context, view, whichTask(context, view, { flag, isCheck: true })), tree?.id);
  print(
    opener
      ? `The gate is open: ${opener}.`
      : 'The gate is closed: this code has no green focused run and no accepted review.',
  );
  process.exitCode = opener ? 0 : 1;
}

async function closeLostRuns({ ledger }: Context): Promise<void> {
  const lost = await ledger.update(reconcile);
  for (const { id, label, test, reserve_usd } of lost) {
    print(`${id} (${label ?? checkName(test)})${reserve_usd ? `: ${dollars(reserve_usd)} is free again` : ''}`);
  }
  print(`Closed ${plural(lost.length, 'run')} whose process is gone.`);
}
