import { Refusal } from '../base/errors.ts';
import { quote } from '../base/shell-words.ts';
import { guard } from '../guard/guard.ts';
import { showFindings } from '../ladder/findings.ts';
import { moveLine } from '../ladder/gate/news.ts';
import { awaitsReview, isFromReview } from '../ladder/position.ts';
import { environmentFor } from '../ledger/secrets.ts';
import { clientsFor, openLauncher, stepNow } from '../solve/launcher.ts';
import { writerPrompt } from '../solve/prompts.ts';
import { failingTests } from '../solve/rescue.ts';
import { write } from '../solve/write.ts';
import type { ClientName } from '../table/names.ts';
import { exitCodeOf, tell } from './guard.ts';
import { here } from './here.ts';
import { note, print } from './output.ts';
import { reviewChange } from './review.ts';
import { EXIT_CODES } from './solve.ts';

export async function rescueCommand(
  goal: string | undefined,
  options: { client?: ClientName; reviewer?: ClientName; task?: string; timeout?: number },
): Promise<void> {
  const launcher = await openLauncher(await here({ strict: true }), options, note, true);
  const step = await stepNow(launcher);
  const { task, job } = step;
  const tests = failingTests(launcher, step);
  const reviewed = awaitsReview(job.position);
  if (!goal?.trim() && tests.length === 0 && !reviewed) {
    throw new Refusal(
      `Task ${task.key} has no failing check to rescue. Give a goal, or run the tests through \`${launcher.rungs} guard\` first.`,
    );
  }

  const reports = tests.flatMap(({ name, report }) => (report ? `What ${name} reported (verified):\n${report}` : []));
  const commands = tests.flatMap(({ run }) => (run?.cwd === launcher.place.cwd ? run.argv.map(quote).join(' ') : []));
  const prompt = writerPrompt(
    launcher,
    job,
    [goal?.trim() || 'Make the failing checks pass.', ...reports].join('\n\n'),
    'debug',
    [],
  );
  const [client] = clientsFor(launcher, options.client, job.author?.client);
  const [reviewer] = options.reviewer ? clientsFor(launcher, options.reviewer) : [options.client];
  const written = await write(launcher, client, prompt, commands);
  if ('effect' in written && written.effect.move) note(moveLine(task.key, written.effect.move));
  if (written.halt || !('said' in written) || written.failed) {
    note(written.why ?? `The writer ended in an error: ${'said' in written && written.said}`);
    process.exitCode = EXIT_CODES[written.halt ?? 'failed'];
    return;
  }
  print(`The writer says (unverified): ${written.said}`);

  const codes: number[] = [];
  for (const { name, run } of tests) {
    if (!run) note(`${name} cannot be run again from here. Run it yourself: its next run judges this attempt.`);
    const there = run && {
      ...launcher,
      place: { ...launcher.place, cwd: run.cwd },
      env: { ...launcher.env, ...run.env },
    };
    const guarded =
      there &&
      (await guard(there, {
        argv: run.argv,
        ref: launcher.ref,
        env: { ...environmentFor(launcher, 'check'), ...run.env },
        reuse: 'none',
        reason: 'a rescue',
        timeoutMs: launcher.timeoutMs,
      }));
    if (guarded) tell(guarded);
    codes.push(guarded?.final.result ? Math.min(1, exitCodeOf(guarded)) : EXIT_CODES.broken);
    if (guarded?.final.reason === 'SIGNAL') throw new Refusal('Interrupted.');
  }
  const open = (await stepNow(launcher)).job.position.findings.filter((it) => !isFromReview(it));
  if (open.length > 0 && codes.length > 0 && Math.max(...codes) === 0) {
    note(`The checks are green, but did not show these to pass, as when a test is skipped: ${showFindings(open)}`);
    codes.push(1);
  }
  if (reviewed && !codes.includes(1)) codes.push(await reviewChange(launcher, { goal, client: reviewer }));
  if (codes.length === 0) note('No check was failing, so none was run.');
  process.exitCode = codes.includes(1) ? 1 : Math.max(0, ...codes);
}
