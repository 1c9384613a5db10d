// What reviewers, test runners and people write never causes a crash.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isRefusal } from '../../base/errors.ts';
import { testOutcome } from '../../checks/outcome.ts';
import { readVerdict } from '../../checks/verdict.ts';
import { readCriteria } from '../../guard/criteria.ts';
import { junk, mostly, pieces, runs, someOf } from '../support/arbitrary.ts';
import { CAPTURED, captured } from '../support/reports.ts';
import { SUITE, story } from '../support/story.ts';
import { shippedTable } from '../support/table.ts';

test('any verdict or test output makes a valid receipt', () => {
  const verdict = someOf({
    verdict: mostly('BLOCK', 'ACCEPT', 'incomplete'),
    findings: fc.oneof(junk, fc.array(someOf({ id: junk, file: junk, summary: junk }))),
    gap: junk,
    cost_usd: junk,
    launches: junk,
    error: junk,
  });
  const output = pieces(
    'not ok 1 - a\n',
    '# fail 1\n',
    '# tests ',
    'FAILED a.py::b\n',
    '1 failed',
    ' in 0.1s\n',
    'Tests: ',
    '--- FAIL: T\n',
    'test result: ',
    '  1) a\n',
    '1..2\n',
    'Ran 2 tests',
    '\u001b[31m',
    '\r',
    '99999999999999999999',
    '✖ a\n',
    '{"Action":',
  );
  const s = story();
  fc.assert(
    fc.property(
      verdict,
      pieces('{', '}', '"', '"verdict":', '"BLOCK"', '\\', '[', ','),
      output,
      fc.option(fc.nat(255), { nil: undefined }),
      (object, prose, printed, exit) => {
        const { report, ...outcome } = testOutcome({
          exit,
          output: printed,
          trust: { zero: false, nonzero: false },
          worktree: '/project',
        });
        const effects = [
          s.check(readVerdict(prose + JSON.stringify(object), s.table)),
          s.check(readVerdict(prose, s.table)),
          s.check({ test: SUITE, ...outcome }),
        ];
        expect(effects.map((effect) => effect.class)).not.toContain(undefined);
      },
    ),
    runs(1500),
  );
});

test('a captured run with lines lost, cut short or mixed with another makes a valid receipt', () => {
  const lines = fc.constantFrom(...CAPTURED).map((name) => captured(name).split('\n'));
  const mangled = lines.chain((all) => fc.oneof(fc.subarray(all), fc.shuffledSubarray(all)));
  const s = story();
  fc.assert(
    fc.property(mangled, mangled, fc.nat(200), (first, second, width) => {
      const output = [...first, ...second.map((line) => line.slice(0, width))].join('\n');
      const { report, ...outcome } = testOutcome({
        output,
        trust: { zero: false, nonzero: false },
        worktree: '/project',
      });
      expect(s.check({ test: SUITE, ...outcome }).class).toBeDefined();
    }),
    runs(1000),
  );
});

test('any table or list of criteria is taken, or refused with its file and line', () => {
  const keys = [
    'mode',
    'rungs',
    'R0',
    'R9',
    'limits',
    'max_depth',
    'roles',
    'review',
    'match',
    'checks',
    'guard',
    'ignore',
    'inputs',
    'test_files',
    'prices',
    'classes',
    'start',
    'id',
    'verify',
    '__proto__',
  ];
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      junk,
      fc.dictionary(fc.constantFrom(...keys), tie('value'), { minKeys: 1, maxKeys: 2 }),
    ),
  }));
  const typed = pieces(
    ...keys.map((key) => `${key}: `),
    '\n',
    '\n  ',
    '- ',
    '[',
    '{',
    '&a ',
    '*a ',
    '"',
    '!!binary ',
    '---\n',
    '2',
    '<<: ',
  );
  fc.assert(
    fc.property(
      fc.oneof(
        value.map((it) => JSON.stringify(it)),
        typed,
      ),
      (source) => {
        for (const read of [() => shippedTable(source), () => readCriteria({ file: 'layer.yaml', text: source })]) {
          try {
            read();
          } catch (error) {
            expect(isRefusal(error) && /^layer\.yaml:\d+: /.test(error.message), error.stack).toBe(true);
          }
        }
      },
    ),
    runs(600),
  );
});
