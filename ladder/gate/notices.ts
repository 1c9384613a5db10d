// What is said when a model or the client is not the one that the table expects.
import type { Outage } from '../state.ts';
import type { Decided } from './decision.ts';
import { CAUSES } from './missing.ts';
import type { Spawn } from './spawn.ts';

const MEANWHILE = 'run as they would without Rungs, though never on a rung that needs a grant';

export const outageNotice = ({ model, cause }: Outage): string =>
  `${model} is not available: ${CAUSES[cause]}. Spawns that belong on it ${MEANWHILE}. It is tried again after ten minutes.`;

export const RETRY_ADVICE = 'If a sub-agent has failed for that reason, spawn it again, and do not name that model.';

/** What the client itself keeps Rungs from doing with this spawn. It is said once, so it does not name the spawn. */
export function clientNotice({ effortless }: Spawn, { lacking, runs }: Decided, rungs: string): string | undefined {
  const more = `\`${rungs} doctor\` says what to do.`;
  if (lacking) return `Rungs cannot use a rung's model: ${lacking}. Such spawns ${MEANWHILE}. ${more}`;
  return effortless && runs
    ? `Rungs sets only the model of a sub-agent, since this version of the client takes no effort for one. ${more}`
    : undefined;
}
