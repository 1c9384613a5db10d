// The shape of tiers.yaml. Loaded only when a table has changed; everything else imports only its type.

import * as z from 'zod/mini';
import { escalateSettings } from './escalate-schema.ts';
import { globs } from './globs.ts';
import { guardSettings } from './guard-schema.ts';
import { amount, choice, count, flag, list, named, names, pattern, percent, section, text, word } from './lenient.ts';
import { MODES, perClient, SESSIONS } from './names.ts';
import { shellSettings } from './shell-schema.ts';
import { signSettings } from './signs-schema.ts';
import { checks, solveSettings } from './solve-schema.ts';

const pick = { ...perClient(() => z.optional(word())), effort: z.optional(word()) };
const role = () => section({ match: list(pattern()), ...pick, rungs: named(section(pick)) });

const rung = section({
  ...pick,
  review_usd: amount(),
  review_only: z._default(flag(), false),
  needs_grant: z._default(flag(), false),
});

const rungs = z.pipe(
  named(rung),
  z.transform((all) => inOrder(Object.entries(all).map(([name, rest]) => ({ name, ...rest })))),
);

/** Numbered rungs sort by number, so that a layer can put R1.5 between two others. Others stay as written. */
function inOrder<T extends { name: string }>(all: T[]): T[] {
  const number = ({ name }: T) => Number(/^[a-z]*(-?[\d.]+)$/i.exec(name)?.[1]);
  return all.some((rung) => Number.isNaN(number(rung))) ? all : all.toSorted((a, b) => number(a) - number(b));
}

const models = () =>
  section({
    programs: list(text()),
    provider: pattern(),
    families: named(pattern()),
    cheaper: list(word()),
    aliases_only: z._default(flag(), false),
    default_effort: z.optional(word()),
    ids: z.optional(pattern()),
    since: z._default(named(text()), {}),
    windows: named(count(1)),
    effort_keeps_cache: z._default(flag(), false),
  });

const phrases = list(word());
const signs = section({ agents: phrases, verbs: phrases, nouns: phrases });
const about = section({ about: text() });
const profile = section({ about: text(), start: z.optional(text()), attempts: z.optional(count(1)), checks });

const price = section({
  input: amount(),
  output: amount(),
  cache_read: z.optional(amount()),
  cache_write: z.optional(amount()),
  cache_write_1h: z.optional(amount()),
  fast: z.optional(amount(1)),
  long: z.optional(section({ above: count(), input: amount(), output: amount() })),
});

export const tableSchema = section({
  mode: choice(MODES),
  session: choice(SESSIONS),
  rungs,
  keep: names(),
  failures_per_rung: count(1),
  max_failed_rounds: count(1),
  stalled_rounds: count(),
  stall_similarity: amount().check(z.refine((value) => value <= 1, 'must be between 0 and 1')),
  stale_after_claims: count(1),
  baseline_climbs: count(),
  idle_hours: amount(),
  grant_hours: amount(),
  lost_minutes: amount(),
  short_conversation_tokens: count(),
  limits: section({
    max_rung_climbs: z.optional(count()),
    max_review_launches: z.optional(count()),
    max_total_review_usd: z.optional(amount()),
    max_task_usd: z.optional(amount()),
    max_agent_usd: z.optional(amount()),
    max_session_usd: z.optional(amount()),
    max_day_usd: z.optional(amount()),
    max_week_usd: z.optional(amount()),
    max_quota_percent: z.optional(percent()),
    max_live_agents: z.optional(count()),
    max_depth: z.optional(count()),
  }),
  briefing: section({ enabled: flag(), failures: count(1), max_chars: count(500) }),
  roles: section({ write: role(), review: role(), plan: role(), read: role() }),
  role_words: section({
    write: signs,
    review: signs,
    plan: signs,
    read: signs,
    first_steps: phrases,
    mends: phrases,
    makes: phrases,
    before_verbs: phrases,
    before_nouns: phrases,
    after_nouns: phrases,
    titles: phrases,
    no_changes: list(pattern()),
    editing_tools: phrases,
  }),
  models: section(perClient(models)),
  efforts: list(word()),
  classes: section({ trivial: profile, simple: profile, standard: profile, critical: profile }),
  kinds: section({ inquiry: about, task: about, debug: about }),
  classifier: section({
    critical: phrases,
    debug: phrases,
    trivial: phrases,
    prose: phrases,
    short_words: count(),
    questions: phrases,
    requests: phrases,
    how_to: phrases,
  }),
  verdicts: section({
    labels: phrases,
    accept: list(text()),
    block: list(text()),
    asides: phrases,
    formats: list(pattern()),
  }),
  ...escalateSettings,
  ...solveSettings,
  prices: named(price),
  surcharges: section({ fast: amount(1), one_region: amount(1), web_search: amount() }),
  test_files: globs(),
  note_files: globs(),
  at_work: section({ requests: list(pattern()), diagnostics: pattern(), asides: pattern(), dismissals: pattern() }),
  ...guardSettings,
  ...shellSettings,
  ...signSettings,
});

export type Table = z.infer<typeof tableSchema>;
