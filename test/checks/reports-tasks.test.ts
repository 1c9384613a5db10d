import { expect, it } from 'vitest';
import { linesOf, tasksOf } from '../../checks/lines.ts';
import { combined, readReports } from '../../checks/reports/index.ts';
import { captured, readReport } from '../support/reports.ts';

it.each([
  ['turbo', '@demo/a:verify', 'b:verify'],
  ['pnpm', 'packages/a verify', 'packages/b verify'],
  ['bun', '@demo/a verify', 'b verify'],
  ['nx', '@demo/a', 'b'],
  ['mise', 'test:a', 'b'],
  ['task', 'a', 'b'],
  ['concurrently', '0', '1'],
])('parts the interleaved tasks of %s', (runner, first, second) => {
  const output = captured(`tasks-${runner}`);
  const failures = ['a', 'b'].map((it) => ({
    name: `second of ${it}`,
    file: `${it}.test.ts`,
    detail: `error: boom in ${it}`,
  }));
  const tasks = tasksOf(output).filter(({ task }) => task);
  expect(Object.fromEntries(tasks.map(({ task, lines }) => [task, combined(readReports(lines))?.failures]))).toEqual({
    [first]: [failures[0]],
    [second]: [failures[1]],
  });
  expect(readReport(output)).toMatchObject({ passed: 4, failed: 2, failures: expect.arrayContaining(failures) });
});

it.each([
  ['app-1  | ', 'app-1'],
  ['web:check:types: ', 'web:check:types'],
  ['//:lint: ', '//:lint'],
  ['apps/web verify: ', 'apps/web verify'],
  ['web test: ', 'web test'],
  ['[ci] web:lint: ', 'ci web:lint'],
  ['[12:00:01] ', undefined],
  ['2026-01-02T03:04:05.1234567Z ', undefined],
  ['2026-01-02T03:04:05.1234567Z [lint] ', 'lint'],
  ['unit (20)\tRun tests\t2026-01-02T03:04:05.1234567Z ', 'unit (20)'],
])('takes %j from the front of a line', (prefix, task) => {
  expect(tasksOf(`${prefix}  src/a.c:3: error`)).toEqual([{ task, lines: ['  src/a.c:3: error'] }]);
});

it('knows a plain name as a prefix once Lerna has begun its script', () => {
  expect(tasksOf('web: > web@1.0.0 verify\nweb: ok')).toEqual([{ task: 'web', lines: ['> web@1.0.0 verify', 'ok'] }]);
});

it.each([
  '[ERROR] Tests run: 1',
  '[INFO] BUILD SUCCESS',
  '[warn] src/a.ts',
  '[gw0] [ 50%] PASSED a.py::b',
  '[1/4] Building',
  '[chromium] › a.spec.js:1:1 › one',
  'src/a.c:3: error',
  'src/a.c:main: error',
  'Makefile:3: missing separator',
  'vet: a.go:1:1: undefined',
  'fatal error: all goroutines are asleep',
  'test result: ok.',
  'go build: no Go files',
  'make[1]: Entering directory',
  'src/a.ts error: unused',
  '12 | const a = 1;',
])('leaves %j whole', (line) => expect(linesOf(line)).toEqual([line]));
