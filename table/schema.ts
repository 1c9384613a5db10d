// The shape of tiers.yaml. Loaded only when a table has changed; everything else imports only its type.
import picomatch from 'picomatch/posix';
import * as z from 'zod/mini';
import { amount, choice, count, flag, list, named, names, pattern, section, text, word } from './lenient.ts';
import { MODES, perClient } from './names.ts';
import { shellSettings } from './shell-schema.ts';

/** Globs become the source of one regular expression, so that no hook loads a glob library. */
const sourceOf = (all: string[]) => all.map((glob) => picomatch.makeRe(glob, { dot: true }).source).join('|') || '(?!)';

const globs = () =>
  z.pipe(
    list(text()),
    z.transform((all) => sourceOf(all.map(widen))),
  );

/** Git-ignored folders can be huge, so `folders` matches only those that a glob names: `.env*` names none. */
const inputGlobs = () =>
  z.pipe(
    list(text()),
    z.transform((all) => ({ files: sourceOf(all.map(widen)), folders: sourceOf(all.flatMap(foldersOf)) })),
  );

function foldersOf(glob: string): string[] {
  if (glob.includes('*') && !glob.includes('/')) return [];
  const { parts = [] } = picomatch.scan(glob.replace(/^\.?\//, ''), { parts: true });
  const above = parts.slice(1).map((_, at) => parts.slice(0, at + 1).join('/'));
  return [widen(glob), ...above.filter((folder) => folder && folder !== '**')];
}

/** As in .gitignore: a bare name matches at any depth, and a folder matches what is in it. */
function widen(glob: string): string {
  const path = glob.replace(/\/$/, '');
  const anchored = path.includes('/') ? path.replace(/^\.?\//, '') : `**/${path}`;
  return anchored.endsWith('**') ? anchored : `${anchored}{,/**}`;
}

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
  });

const phrases = list(word());
const signs = section({ agents: phrases, verbs: phrases, nouns: phrases });
const checks = list(choice(['criteria', 'suite', 'review']));
const about = section({ about: text() });
const profile = section({ about: text(), start: z.optional(text()), attempts: z.optional(count(1)), checks });

const price = section({
  input: amount(),
  output: amount(),
  cache_read: z.optional(amount()),
  cache_write: z.optional(amount()),
  cache_write_1h: z.optional(amount()),
  long: z.optional(section({ above: count(), input: amount(), output: amount() })),
});

export const tableSchema = section({
  mode: choice(MODES),
  session: choice(['watch']),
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
  limits: section({
    max_rung_climbs: z.optional(count()),
    max_review_launches: z.optional(count()),
    max_total_review_usd: z.optional(amount()),
    max_task_usd: z.optional(amount()),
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
  escalate_cmd: list(text()),
  escalate: section({
    timeout_seconds: amount(0.1),
    max_kib: amount(1),
    max_text: count(1),
    secret_names: pattern(),
    secret_values: list(pattern()),
  }),
  solve: section({
    checks,
    max_rounds: count(1),
    timeout_minutes: amount(0.01),
    diff_chars: count(1),
    issue_chars: count(1),
    suites: named(text()),
    copy: globs(),
    launchers: phrases,
  }),
  prices: named(price),
  test_files: globs(),
  note_files: globs(),
  at_work: section({ requests: list(pattern()), asides: pattern(), dismissals: pattern() }),
  guard: section({
    identical_hours: amount(),
    repeats: count(),
    full: list(text()),
    require: list(text()),
    volatile: list(text()),
    ignore: globs(),
    litter: globs(),
    inputs: inputGlobs(),
  }),
  logs: section({ max_mb: amount(0.01), max_total_mb: amount(1), max_days: amount() }),
  ...shellSettings,
});

export type Table = z.infer<typeof tableSchema>;
