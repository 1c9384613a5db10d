import { Refusal } from '../base/errors.ts';
import { showFinding } from '../ladder/findings.ts';
import { taskChange } from '../solve/change/task-change.ts';
import { type Launcher, openLauncher } from '../solve/launcher.ts';
import { review, type Subject } from '../solve/review.ts';
import { exitCodeOf, tell } from './guard.ts';
import { here } from './here.ts';
import { note, print, printJson } from './output.ts';

type Options = Omit<Subject, 'change' | 'reuse'> & { base?: string; json?: boolean; task?: string; timeout?: number };

export async function reviewCommand(options: Options): Promise<void> {
  process.exitCode = await reviewChange(await openLauncher(await here({ strict: true }), options, note, true), options);
}

/** Returns the exit status. */
export async function reviewChange(launcher: Launcher, { base, json, ...subject }: Options): Promise<number> {
  const change = taskChange(launcher, base);
  if (change?.names.length === 0)
    throw new Refusal('There is no change to review. To review committed work, name where it began with --base REF.');

  const { reviews, why } = await review(
    change ? { ...launcher, place: { ...launcher.place, cwd: launcher.place.worktree } } : launcher,
    { ...subject, change },
  );
  for (const done of reviews) tell(done);
  const last = reviews.at(-1);
  if (why || !last) throw new Refusal(why);

  const { result, reason, findings = [], gap, cost_usd, rung, log } = last.final;
  if (json)
    printJson(
      {
        verdict: result ?? null,
        reason,
        findings,
        gap,
        client: last.client,
        model: last.model,
        rung,
        cost_usd: cost_usd ?? null,
        log,
      },
      2,
    );
  else if (result)
    print(
      [result, ...findings.map((it) => `- ${showFinding(it)}: ${it.summary}`), ...(gap ? [`Gap: ${gap}`] : [])].join(
        '\n',
      ),
    );
  return exitCodeOf(last);
}
