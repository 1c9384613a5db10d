// Briefings as they leave: built from the ledger and the logs, with no secret.
import { briefing, reviewerBriefing } from '../ladder/brief.ts';
import type { Job } from '../ladder/job.ts';
import { accountsOf } from './notes.ts';
import type { Where } from './secrets/find.ts';
import { outgoing } from './secrets/mask.ts';

export function briefWriter(where: Where, job: Job): string | undefined {
  const mask = outgoing(where);
  const text = briefing(where.table, job, (failure) => accountsOf(failure, mask));
  return text && mask(text);
}

/** With nothing open it is Rungs' own words alone. */
export function briefReviewer(where: Where, job: Job, asks?: Parameters<typeof reviewerBriefing>[2]): string {
  const text = reviewerBriefing(where.table, job, asks);
  return job.position.findings.length > 0 || job.position.stall ? outgoing(where)(text) : text;
}
