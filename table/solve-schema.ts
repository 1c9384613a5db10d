import { globs } from './globs.ts';
import { amount, choice, count, list, named, pattern, section, text, word } from './lenient.ts';

export const checks = list(choice(['criteria', 'suite', 'review']));

/** The table's keys for what Rungs launches itself. */
export const solveSettings = {
  solve: section({
    checks,
    max_rounds: count(1),
    timeout_minutes: amount(0.01),
    diff_chars: count(1),
    issue_chars: count(1),
    suites: named(text()),
    setup: list(text()),
    builds: named(text()),
    copy: globs(),
    missing: pattern(),
    generated: globs(),
    unshown: globs(),
    launchers: list(word()),
  }),
};
