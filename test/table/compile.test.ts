import { expect, test } from 'vitest';
import { shippedTable } from '../support/table.ts';

const CLEAN =
  'mode: enforce\nfailures_per_rung: 3\nlimits:\n  max_task_usd: 12.5\nrungs:\n  R0: { claude: haiku }\nbriefing: { enabled: false }\n';

test('a layer changes only what it states', () => {
  const table = shippedTable(CLEAN);
  expect(table).toMatchObject({
    mode: 'enforce',
    failures_per_rung: 3,
    max_failed_rounds: 4,
    briefing: { enabled: false, failures: 3 },
  });
  expect(table.limits).toMatchObject({ max_task_usd: 12.5, max_rung_climbs: 3 });
  expect(table.rungs[0]).toMatchObject({ name: 'R0', claude: 'haiku', codex: 'gpt-6.1-terra', effort: 'medium' });
});

test.each([
  ['a BOM and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
  ['upper case', CLEAN.toUpperCase()],
  [
    'quoted numbers and stray spaces',
    CLEAN.replace('3', '" 3"').replace('12.5', "'$12.50'").replace('enforce', '" enforce "  '),
  ],
  ['hyphens, and no for false', CLEAN.replace('failures_per_rung', 'failures-per-rung').replace('false', 'No')],
  ['a heading with nothing under it', `${CLEAN}roles:\n  # review: {}\n`],
])('%s reads the same as a clean file', (_, text) => expect(shippedTable(text)).toEqual(shippedTable(CLEAN)));

test.each(['[Mason, plan]', 'mason, Plan', '"Mason,plan,"'])('`keep: %s` names two types', (names) =>
  expect(shippedTable(`keep: ${names}`).keep).toEqual(['mason', 'plan']),
);

test('rungs can be added, put between others and removed', () => {
  const rung = '{ claude: sonnet, codex: gpt-6.1-terra, effort: high, review_usd: 5 }';
  const { rungs } = shippedTable(`rungs:\n  R0.5: ${rung}\n  R4: null\n  R6: ~\n  R10: ${rung}`);
  expect(rungs.map(({ name }) => name)).toEqual(['R0', 'R0.5', 'R1', 'R2', 'R3', 'R5', 'R10']);
});

test.each([
  [
    'mode: warn\nfailures_per_run: 2',
    'layer.yaml:2: unknown key "failures_per_run". The nearest valid key is "failures_per_rung"',
  ],
  [
    'limits:\n  max_depth: 1\n  max_climbs: null',
    'layer.yaml:3: unknown key "max_climbs". The nearest valid key is "max_rung_climbs"',
  ],
  ['\nmode: enforced', 'layer.yaml:2: mode must be one of warn, enforce, not "enforced"'],
  ['failures_per_rung: 0', 'layer.yaml:1: failures_per_rung must be 1 or more, not 0'],
  [
    'limits:\n  max_task_usd: 1,500',
    'layer.yaml:2: limits.max_task_usd must be a number, such as 2 or 2.5, not "1,500"',
  ],
  ['rungs:\n  R0:\n    effort: hgih', 'layer.yaml:3: rungs.R0.effort must be one of'],
  ['rungs:\n  R0:\n    claude: sonet', 'layer.yaml:3: rungs.R0.claude is "sonet", in no known family'],
  ['rungs:\n  R7: { claude: fable }', 'layer.yaml:2: rungs.R7.review_usd is missing'],
  ['roles:\n  review:\n    match: [ok, "("]', 'layer.yaml:3: roles.review.match.2 is not a valid regular expression'],
  ['roles:\n  review:\n    rungs:\n      R9: { claude: opus }', 'layer.yaml:4: roles.review.rungs.R9 is not a rung'],
  ['mode: warn\nMode: enforce', 'layer.yaml:2: not valid YAML: Map keys must be unique'],
  ['limits:\n\tmax_depth: 1', 'layer.yaml:2: not valid YAML: Tabs'],
  ['keep: ["*-auditor"]', 'layer.yaml:1: keep.1 must be a whole name, with no *'],
  ['rungs:\n  R1: { claude: null, codex: null }', 'layer.yaml:2: rungs.R1 has no model. Name one for claude or codex'],
  [
    `rungs:\n${['R0', 'R1', 'R2', 'R3', 'R5'].map((name) => `  ${name}: { codex: null }\n`).join('')}`,
    'rungs needs at least one rung that writes with a model for codex',
  ],
  ['- mode', 'layer.yaml:1: the file must be a map of keys'],
  ['m\0o\0d\0e\0', 'Save it as UTF-8'],
])('%j is refused with file, line and cause', (text, message) => expect(() => shippedTable(text)).toThrow(message));
