// The tools of TypeScript and JavaScript.
import { ANY, AT_COLUMN, MESSAGE, path, RTK_FILES, re, rule, type Tool } from './rule.ts';

const TS_FILE = String.raw`(?<file>(?:[A-Za-z]:)?[^\s:][^:]{0,250}\.\w{1,6})`;
const TS_ERROR = String.raw`error (?<code>TS\d+): ${MESSAGE}`;

export const tsc = (): Tool => ({
  tool: 'tsc',
  usage: /^TS(5\d{3}|6046|6053|6231|6504|1800[23]) /,
  // With a syntax error, it checks no types.
  stops: /^TS(10\d\d|11[0-8]\d|138[12]|14[34]\d|1472|170(02|08|14|15)) /,
  rules: [
    rule('finding', re`${TS_FILE}\((?<at>\d+,\d+)\): ${TS_ERROR}`),
    rule('finding', re` *${TS_FILE}${AT_COLUMN} - ${TS_ERROR}`),
    rule('finding', re`${TS_ERROR}`),
    rule('summary', re`Found (?<count>\d+) errors? in (?:\d+ files\.|the same file, starting at: .+|[^:]+:\d+)$`),
    rule('summary', re`Found (?<count>\d+) errors?\.$`, { follows: true }),
    rule('failed', re`Errors {2}Files$`),
    // Next.js prints the first error only, and no code.
    rule('finding', re`Type error: ${MESSAGE}`, { after: re`${TS_FILE}${AT_COLUMN}$`, stops: true }),
    // rtk
    rule('summary', re`(?:✓ )?TypeScript: (?:No errors found|(?<count>\d+) errors(?: in \d+ files)?)$`),
    rule('heading', re`${TS_FILE} \(\d+ errors\)$`, { next: re` {2}L\d+: TS` }),
    rule('finding', re` {2}L\d+: (?<code>TS\d+) ${MESSAGE}`, { under: true }),
  ],
});

const PROBLEM = String.raw`\s*(?<at>\d+:\d+) +(?<level>error|warning|Error|Warning)(?::| ) +`;
const RULE_ID = String.raw` {2}(?<code>@?[a-z][\w/-]*)$`;

export const eslint = (): Tool => ({
  tool: 'eslint',
  formatting: /^(prettier\/prettier |@stylistic\/|simple-import-sort\/|import(-x)?\/order |sort-imports )/,
  stops: /^ Parsing error/,
  rules: [
    rule('heading', re`${path(ANY)}$`, { next: re`${PROBLEM}` }),
    rule('finding', re`${PROBLEM}(?<message>\S.*)${RULE_ID}`, { under: true, summed: true }),
    // A message of several lines has its rule after the last.
    rule('finding', re`${PROBLEM}${MESSAGE}`, {
      next: re`\s*\d+:\d+ |✖|.*${RULE_ID}`,
      within: 30,
      optional: true,
      follows: true,
      under: true,
      summed: true,
    }),
    rule('summary', re`✖ \d+ problems? \((?<count>\d+) errors?, (?<warnings>\d+) warnings?\)`),
    rule('failed', re` +[1-9]\d* errors? and \d+ warnings? potentially fixable`),
    rule('minor', re`ESLint found too many warnings`),
    rule('summary', re`✔ No ESLint warnings or errors`),
    // rtk
    rule('summary', re`(?:✓ )?ESLint: (?:No issues found|(?<count>\d+) errors, (?<warnings>\d+) warnings in)`),
    ...RTK_FILES,
  ],
});

const CATEGORY = String.raw`(?<code>(?:lint|assist|suppressions|internalError|fs)/[\w/]+|parse|format|organizeImports|plugin|deserialize|configuration)`;

export const biome = (): Tool => ({
  tool: 'biome',
  formatting: /^(format|organizeImports|assist\/\S+) /,
  usage: /^(internalError|fs\/|deserialize|configuration)/,
  stops: /^parse /,
  rules: [
    rule('finding', re`(?<file>(?:[A-Za-z]:)?[^\s:][^:]{0,250}?)(?:${AT_COLUMN})? ${CATEGORY} (?: [A-Z]+ )* ?━`, {
      next: re` {2}(?<level>[×✖!⚠iℹ]) ${MESSAGE}`,
      within: 2,
      summed: true,
    }),
    // Without the line below it, an error and a warning look alike.
    rule('failed', re`\S+ (?:lint/[\w/]+|parse|format) (?: [A-Z]+ )* ?━`),
    rule('usage', re`Checked 0 files in `),
    rule('summary', re`Checked \d+ files? in \d+\S{1,3}(?:\.|$)`),
    rule('summary', re`Found (?<count>\d+) errors?\.$`, { follows: true }),
    rule('summary', re`Found (?<count>\d+) errors?\.$`, { next: re`Found \d+ (?:warning|info)|(?:check|lint|ci) ━` }),
    rule('minor', re`Found \d+ warnings?\.$`),
    // Errors are counted first, so here it has left out only warnings.
    rule('minor', re`Diagnostics not shown: `, { next: re`Found \d+ (?:warning|info)`, within: 2 }),
    rule('stopped', re`Diagnostics not shown: `),
    rule('failed', re` {2}[×✖] Some errors were emitted while `),
    rule('minor', re` {2}[×✖] Some warnings were emitted while `),
  ],
});

const ROLLUP = String.raw`(?:\[!\] )?(?:\(plugin [\w:-]+\) |\[[\w:-]+\]:? )?(?:RollupError: )?`;

export const bundler = (): Tool => ({
  tool: 'bundler',
  // Each of them gives up at the first stage that fails.
  stops: /^/,
  usage: /Could not resolve entry module|^UNRESOLVED_ENTRY /,
  rules: [
    // esbuild, also inside tsup and Vite
    rule('finding', re`[✘X] \[ERROR\] ${MESSAGE}`, { next: re` {4}${path(ANY)}${AT_COLUMN}:$`, within: 2 }),
    rule('finding', re`${path(ANY)}${AT_COLUMN}: ERROR: ${MESSAGE}`),
    rule('summary', re`(?<count>\d+) errors?$`, { follows: true }),
    // Rolldown
    rule('finding', re`\s*\[(?<code>[A-Z_]{5,})\] (?:Error: )?(?!Warning)${MESSAGE}`, {
      next: re`\s*╭─\[ ?${path(ANY)}${AT_COLUMN}`,
      follows: true,
    }),
    // Rollup. Its warnings have this shape too.
    rule('finding', re`${ROLLUP}${path(ANY)} \((?<at>\d+:\d+)\): ${MESSAGE}`, { after: re`error during build:` }),
    rule('finding', re`\[!\] ${ROLLUP}${path(ANY)} \((?<at>\d+:\d+)\): ${MESSAGE}`),
    rule(
      'finding',
      re`${ROLLUP}(?<message>(?:Could not|Rollup failed to) resolve (?:import )?"[^"]+") from "(?<file>[^"]+)"`,
    ),
    rule('finding', re`\[vite:[\w-]+\] (?!Transform failed)${MESSAGE}`, { next: re`file: ${path(ANY)}${AT_COLUMN}$` }),
    rule('usage', re`\s*${ROLLUP}(?:Could not|Cannot) resolve entry module`),
    rule('failed', re`error during build:|[✗x] Build failed in |\[!\] (?:\(plugin |\w*Error: )`),
    rule('failed', re`(?:CJS|ESM|IIFE|DTS) Build (?:failed|error)|\s*(?:Error: )?Build failed with \d+ errors?:`),
    rule(
      'summary',
      re`✓ built in \d|created \S.* in [\d.]+m?s$|⚡ Done in \d|(?:CJS|ESM|IIFE|DTS) \S+ Build success in `,
    ),
    rule('heading', re`vite v\S+ building |DTS Build start$`, { summed: true }),
  ],
});
