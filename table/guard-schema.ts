import { globs, inputGlobs } from './globs.ts';
import { amount, count, list, section, text } from './lenient.ts';

/** The table's keys for running a check. */
export const guardSettings = {
  guard: section({
    identical_hours: amount(),
    repeats: count(),
    full: list(text()),
    require: list(text()),
    volatile: list(text()),
    ignore: globs(),
    litter: globs(),
    scratch: globs(),
    snapshots: globs(),
    inputs: inputGlobs(),
  }),
  logs: section({ max_mb: amount(0.01), max_total_mb: amount(1), max_days: amount() }),
};
