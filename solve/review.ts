// A read-only review by a launched client, run through the guard.
import { join } from 'node:path';
import { writePrivate } from '../base/files.ts';
import { readVerdict } from '../checks/verdict.ts';
import type { Guarded, Terms } from '../guard/admission.ts';
import { guard, type Reviewer } from '../guard/guard.ts';
import { totalUsd } from '../ladder/bill.ts';
import { briefReviewer } from '../ledger/briefings.ts';
import { charges } from '../ledger/prices.ts';
import { showChoice } from '../table/models.ts';
import type { ClientName } from '../table/names.ts';
import { admitLaunch, clientsFor, collector, type Halt, type Launcher, stepNow } from './launcher.ts';
import { criterionLine, type Reviewable, reviewPrompt } from './prompts.ts';

export interface Subject extends Reviewable, Pick<Terms, 'budget' | 'repeat' | 'reuse'> {
  client?: ClientName;
}

export type Reviewed = Guarded & { client: ClientName; model: string };

/** Strict, as the Responses API demands: every key is required, and none other is allowed. */
const object = (properties: object) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});
const text = { type: 'string' };
const SCHEMA = object({
  verdict: { ...text, enum: ['ACCEPT', 'BLOCK', 'INCOMPLETE'] },
  findings: { type: 'array', items: object({ id: text, file: text, summary: text }) },
  gap: { ...text, description: 'For INCOMPLETE, what remains to be done. Otherwise empty.' },
});

/** The last of the reviews is the one that stands. There are two if the first client was out of quota or signed out. */
export async function review(launcher: Launcher, subject: Subject): Promise<{ reviews: Reviewed[] } & Partial<Halt>> {
  const { job } = await stepNow(launcher);
  const prompt = launcher.mask(reviewPrompt(briefReviewer(launcher, job), subject));
  const schema = { value: SCHEMA, file: join(launcher.home, 'cache', 'verdict-schema.json') };
  await writePrivate(schema.file, JSON.stringify(SCHEMA));

  const reviews: Reviewed[] = [];
  for (const client of clientsFor(launcher, subject.client, job.author?.client).slice(0, 2)) {
    const launch = await admitLaunch(launcher, client, 'review', subject.budget);
    if ('halt' in launch) return { reviews, ...launch };
    const { headless, env, rung, model, effort, reserve_usd: budget } = launch;
    launcher.say(`${client} reviews on ${rung} (${showChoice(launch)})`);

    const stdout = collector();
    const reviewer: Reviewer = {
      ...{
        env,
        input: prompt,
        onStdout: stdout.onStdout,
        subject: [subject.change, subject.goal, subject.criteria?.map(criterionLine)],
      },
      async read() {
        const { said, usage, error } = headless.read(stdout.text(), env);
        const models = await charges(launcher.table, usage ?? []);
        const cost_usd = usage && models.every(({ usd }) => usd !== undefined) ? totalUsd(models) : undefined;
        // What a reviewer says of its own cost is not taken.
        return {
          ...(error ? { reason: error, message: said } : readVerdict(said, launcher.table)),
          launches: models.length > 0 || !error ? 1 : 0,
          cost_usd,
          models,
        };
      },
    };
    const argv = headless.argv({ model, effort, writes: false, schema, budget });
    const { repeat, reuse } = subject;
    const guarded = await guard(launcher, {
      argv,
      review: true,
      reviewer,
      ref: launcher.ref,
      budget,
      repeat,
      reuse,
      show: false,
      timeoutMs: launcher.timeoutMs,
    });
    reviews.push({ ...guarded, client, model: showChoice(launch) });
    if (guarded.final.reason !== 'QUOTA' && guarded.final.reason !== 'AUTH') break;
    launcher.say(`${client} gave no review (${guarded.final.reason}), which counts for nothing`);
  }
  return { reviews };
}
