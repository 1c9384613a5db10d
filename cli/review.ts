import { Refusal } from '../base/errors.ts';
import { showFinding } from '../ladder/findings.ts';
import { baseOf, openRepository } from '../solve/git.ts';
import { type Launcher, openLauncher } from '../solve/launcher.ts';
import { review, type Subject } from '../solve/review.ts';
import { exitCodeOf, tell } from './guard.ts';
import { here } from './here.ts';
import { note, print, printJson } from './output.ts';

type Options = Omit<Subject, 'diff' | 'reuse'> & { base?: string; json?: boolean; task?: string; timeout?: number };

export async function reviewCommand(options: Options): Promise<void> {
  process.exitCode = await reviewChange(await openLauncher(await here(), options, note, true), options);
}

/** Returns the exit status. */
export async function reviewChange(launcher: Launcher, { base, json, ...subject }: Options): Promise<number> {
  const repository = openRepository(launcher);
  if (base && !repository)
    throw new Refusal('--base needs a git repository. Leave it out to have the files reviewed as they stand.');
  const diff = repository?.diff(baseOf(repository, base), repository.snapshot(), '-M').toString();
  if (diff === '')
    throw new Refusal('There is no change to review. To review committed work, name where it began with --base REF.');

  const { reviews, why } = await review(launcher, { ...subject, diff });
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
