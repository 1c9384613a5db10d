// Where a task's jobs stand now: what the page opens on.
import { userHome } from '../../base/home.ts';
import { showFindings } from '../../ladder/findings.ts';
import { approveCommand } from '../../ladder/gate/messages.ts';
import { isOpen } from '../../ladder/job.ts';
import { pendingNeeds, unapproved } from '../../ladder/limits.ts';
import { failuresAtRung, hasOpen, openFindings } from '../../ladder/position.ts';
import { jobsOf } from '../../ladder/seats.ts';
import type { Step } from '../../ladder/state.ts';
import { reasonFor } from '../../ladder/steer/wording.ts';
import { stepOf } from '../../ledger/context.ts';
import { maskFinding } from '../../ledger/secrets/receipts.ts';
import { lowestRung, modelFor, showChoice } from '../../table/models.ts';
import { CLIENTS } from '../../table/names.ts';
import { sentence, wanted } from '../describe.ts';
import { statusOf } from '../status.ts';
import type { Source } from './source.ts';

export type Standing = ReturnType<typeof standingOf>;

/** One for each open job or, with none, for the latest. */
export function standingsOf(source: Source, task: string, now: number): Standing[] {
  const latest = stepOf(source.context, { state: source.reader.state, now }, { task });
  const open = jobsOf(latest).filter(isOpen).reverse();
  return (open.length > 0 ? open : [latest.job]).map((job) => standingOf(source, { ...latest, job }));
}

function standingOf({ context, reader, masks }: Source, step: Step) {
  const { table, task, job, state } = step;
  const { position } = job;
  const status = statusOf(step);
  // The replayed state holds receipts as they were written, and an older one may have a secret.
  const mask = masks().text;
  const findings = openFindings(position).map((finding) => maskFinding(finding, mask));
  const needs = pendingNeeds(step) ?? unapproved(step);
  const clients = CLIENTS.filter((name) => state.repo.sessions.some(({ client }) => client === name));
  const cause = position.rung > lowestRung(table) ? 'climb' : 'start';
  return {
    job: reader.idOf(job),
    rung: status.rung,
    model: (clients.length > 0 ? clients : CLIENTS)
      .map((client) => showChoice(modelFor(table, client, 'write', position.rung)))
      .join(' or '),
    why: mask(reasonFor(step, { runs: {}, cause })),
    held: status.held?.model ?? status.held?.rung,
    open: [findings.length > 0 && showFindings(findings, 1), status.gap && mask(status.gap)].filter(Boolean).join('; '),
    stuck: hasOpen(position) && (position.liftedAt > 0 || failuresAtRung(position) > 0),
    next: isOpen(job) || needs ? status.next_failure : undefined,
    live: status.live_agents,
    waits: needs && {
      text: sentence(`it needs your approval for ${wanted(needs)}`),
      command: approveCommand(context.rungs, task.key),
      folder: context.place.worktree.replace(`${userHome(context.env)}/`, (home, at) => (at === 0 ? '~/' : home)),
    },
  };
}
