import { expect, test } from 'vitest';
import { signsOf } from '../../ladder/mentions.ts';
import { SUITE, story } from '../support/story.ts';

const TSC = { ...SUITE, runner: 'tsc', kind: 'types' };
const SCRIPT = { ...SUITE, runner: 'script:check' };
const errors = (ids, test = TSC, tool = 'tsc') => ({
  test,
  findings: ids.map((id) => ({ id, file: 'a.ts', diagnostic: tool })),
  touched: ids.map((_, at) => at),
});
const TEST = { findings: [{ id: 'adds', file: 'a.test.ts' }], touched: [0] };
const positionOf = (it) => it.step().job.position;
const openIn = (it) => positionOf(it).findings.flatMap(({ id, open }) => (open ? id : []));

test('one type error after two claims climbs, and a green type check brings the job down', () => {
  const it = story();
  for (const _ of [1, 2]) {
    it.attempt();
    it.red('', errors(['TS2322']));
  }
  expect(positionOf(it).rung).toBe(1);
  it.attempt();
  it.green();
  expect([positionOf(it).rung, openIn(it)]).toEqual([1, ['TS2322']]);
  it.green({ test: TSC });
  expect([positionOf(it).rung, openIn(it)]).toEqual([0, []]);
});

test.each([
  [
    'a green lint of its file',
    (it) => it.green({ test: { ...SUITE, runner: 'script:lint', kind: 'lint', selection: ['**'] } }),
  ],
  ['its script stopping at a type error', (it) => it.red('', errors(['TS2322'], SCRIPT))],
  ['its script failing on formatting', (it) => it.red('', { test: SCRIPT, minor: true })],
])('a test is not closed by %s', (_, then) => {
  const it = story();
  it.attempt();
  it.red('', { ...TEST, test: SCRIPT });
  it.attempt();
  then(it);
  expect(openIn(it)).toContain('adds');
});

test('a mended type error is no progress on a test that still fails', () => {
  const it = story();
  it.attempt();
  it.red('', TEST);
  it.red('', errors(['TS2322']));
  it.attempt();
  it.green({ test: TSC });
  it.red('', TEST);
  expect(positionOf(it).rung).toBe(1);
});

test('fewer type errors are progress, and formatting counts for nothing', () => {
  const it = story();
  const classes = [errors(['TS1', 'TS2']), errors(['TS1']), { test: { ...TSC, runner: 'biome' }, minor: true }].map(
    (run) => {
      it.attempt();
      return it.red('', run).class;
    },
  );
  expect([classes, positionOf(it).rung]).toEqual([['FAIL', 'PROGRESS', 'NOT_COUNTED'], 0]);
});

test.each([
  ['Fix the type errors', [], true],
  ['Fix the failing tests', [], false],
  ['Add paging', ['src/a.ts'], true],
  ['Add paging', ['src/a.test.ts'], false],
])('after "%s" and edits to %j, someone is at work on an old diagnostic: %s', (prompts, edited, works) => {
  const it = story();
  const { findings } = errors(['TS2322']);
  it.red('', { test: TSC, findings });
  it.attempt();
  const { class: counted } = it.red('', {
    test: TSC,
    findings,
    ...signsOf(findings, { aimed: false, edited, prompts }, it.table),
  });
  expect(counted).toBe(works ? 'FAIL' : 'NOT_COUNTED');
});

test("old lint in an edited file counts for nothing, and the job's own does", () => {
  const it = story();
  const lint = (ids) => errors(ids, { ...TSC, runner: 'ruff', kind: 'lint' }, 'ruff');
  it.red('', lint(['E501']));
  for (const _ of [1, 2, 3]) {
    it.attempt();
    it.red('', lint(['E501']));
  }
  it.attempt();
  it.red('', lint(['E501', 'F841']));
  expect([positionOf(it).rung, openIn(it)]).toEqual([0, ['F841']]);
});

test("a script's type error outlasts a run that stops at its linter, and closes when its own tool passes", () => {
  const it = story();
  it.attempt();
  it.red('', errors(['TS2322'], SCRIPT));
  it.attempt();
  it.red('', errors(['no-var'], SCRIPT, 'eslint'));
  expect(openIn(it)).toEqual(['TS2322', 'no-var']);
  it.attempt();
  it.green({ test: TSC });
  expect(openIn(it)).toEqual(['no-var']);
});
