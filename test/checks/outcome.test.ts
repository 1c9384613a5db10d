import { chmodSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { testOutcome } from '../../checks/outcome.ts';
import { checkOf, settingOf } from '../../guard/subject.ts';
import { project } from '../support/folders.ts';
import { shippedTable } from '../support/table.ts';

const OWN = { zero: true, nonzero: true };
const PIPED = { zero: false, nonzero: false };
const FULL = shippedTable('guard: { full: [deploy*] }');
const outcome = (ended, report) =>
  testOutcome({ output: '', worktree: '/w', trust: OWN, ...ended }, report && { report, diagnoses: [] });
const summary = (passed, failed, failures = []) => ({ passed, failed, failures });
const failing = (...failures) => outcome({ exit: 1 }, summary(0, failures.length, failures));

describe('a test command', () => {
  test.each([
    ['exits 0', { exit: 0 }, undefined, 'COMPLETED NONE green'],
    ['exits 1', { exit: 1 }, undefined, 'COMPLETED CODE_FINDINGS red'],
    ['has no exit status', {}, undefined, 'COMPLETED UNKNOWN_RESULT'],
    ['has lost the end of its output', { exit: 1, endLost: true }, undefined, 'COMPLETED UNKNOWN_RESULT'],
    ['exits 0 behind a pipe', { exit: 0, trust: PIPED }, undefined, 'COMPLETED UNKNOWN_RESULT'],
    ['exits 1 behind a pipe', { exit: 1, trust: PIPED }, undefined, 'COMPLETED UNKNOWN_RESULT'],
    ['exits 1 in a wrapper that can fail', { exit: 1, trust: { zero: true } }, undefined, 'COMPLETED UNKNOWN_RESULT'],
    ['passes behind a pipe that fails', { exit: 1, trust: PIPED }, summary(2, 0), 'COMPLETED NONE green'],
    ['passes, yet itself exits 1', { exit: 1 }, summary(2, 0), 'COMPLETED CODE_FINDINGS red'],
    ['counts a failure, yet exits 0', { exit: 0 }, summary(0, 1), 'COMPLETED CODE_FINDINGS red'],
    ['names a failure, yet exits 0', { exit: 0 }, summary(0, 0, [{ name: 'a' }]), 'COMPLETED CODE_FINDINGS red'],
    ['finds no tests', { exit: 0 }, summary(0, 0), 'COMPLETED NO_TESTS'],
    ['is interrupted', { exit: 1, interrupted: true }, summary(0, 1), 'INTERRUPTED SIGNAL'],
    ['times out', { exit: 124 }, summary(0, 1), 'INTERRUPTED TIMEOUT'],
    ['is killed', { exit: 137 }, undefined, 'INTERRUPTED SIGNAL'],
    ['is not executable', { exit: 126 }, undefined, 'NOT_STARTED MISSING_PROGRAM'],
    ['is not installed', { exit: 127 }, undefined, 'NOT_STARTED MISSING_PROGRAM'],
    ['exits with its 127 failures', { exit: 127 }, summary(0, 127), 'COMPLETED CODE_FINDINGS red'],
  ])('that %s', (_, ended, report, expected) => {
    const { execution, reason, result, exit } = outcome(ended, report);
    expect([[execution, reason, result].join(' ').trim(), exit]).toEqual([expected, ended.exit]);
  });

  test('is partial only when it names some of its failures and not all', () => {
    const reports = [summary(0, 2, [{ name: 'a' }]), summary(0, 1, [{ name: 'a' }]), summary(0, 2), undefined];
    expect(reports.map((it) => outcome({ exit: 1 }, it).partial)).toEqual([true, undefined, undefined, undefined]);
  });

  test('has the same findings in every worktree, each once', () => {
    const { findings } = failing(
      { name: 'b', file: 'file:///w/b.js' },
      { name: '/w/a.js' },
      { name: 'b', file: '/w/b.js' },
    );
    expect(findings).toEqual([{ id: 'a.js' }, { id: 'b', file: 'b.js' }]);
  });

  test('keeps the same hundred findings in whatever order they finish, and clips long names', () => {
    const names = Array.from({ length: 120 }, (_, at) => `test ${100 + at}`);
    const shuffled = names.map((_, at) => ({ name: names[(at * 49) % 120] }));
    expect(failing(...shuffled).findings.map(({ id }) => id)).toEqual(names.slice(0, 100));
    const [{ id, file }] = failing({ name: 'n'.repeat(400), file: 'f'.repeat(400) }).findings;
    expect([id.length, file.length]).toEqual([300, 300]);
  });

  test("gives the next writer its failures, or else its output's end", () => {
    const { report } = failing(
      { name: 'adds', file: 'a.js', detail: '1 is not 2' },
      { name: 'b.js', file: 'b.js' },
      { name: 'c' },
    );
    expect(report).toBe('- adds (a.js)\n  1 is not 2\n- b.js\n- c');
    expect(failing({ name: 'a', detail: 'x'.repeat(9000) }).report).toHaveLength(8000);
    expect(outcome({ exit: 1, output: `${'x'.repeat(3000)}end` })).toMatchObject({
      findings: [],
      report: `${'x'.repeat(1997)}end`,
    });
  });
});

describe('the check of a guarded command', () => {
  test('is its runner, whatever its flags and wrappers', () => {
    const it = project();
    const { test } = checkOf(it, ['pytest']);
    expect(checkOf(it, ['env', 'A=1', 'pytest', '-q'])).toEqual({
      reads: ['pytest', 'rtk'],
      full: false,
      test,
      aimed: false,
      trust: OWN,
    });
    expect(checkOf(it, ['sh', '-c', 'pytest | tail'])).toEqual({
      reads: ['pytest', 'rtk'],
      full: false,
      test,
      aimed: false,
      trust: { zero: false, nonzero: true },
    });
  });

  test('is the command itself, when it is no known runner or several', () => {
    const it = project();
    const inSrc = { ...it, place: { ...it.place, cwd: join(it.place.cwd, 'src') } };
    expect(checkOf(it, ['./bin/lint', 'a'])).toMatchObject({ test: { runner: 'lint', folder: '.' }, trust: OWN });
    expect(checkOf(inSrc, ['sh', '-c', 'pytest && jest']).test).toMatchObject({ runner: 'sh', folder: 'src' });
  });

  test('is full when the table lists any part of it', () => {
    const it = project(FULL);
    expect(['echo; deploy-all', 'echo'].map((line) => checkOf(it, ['sh', '-c', line]).full)).toEqual([true, false]);
  });
});

describe('identical means', () => {
  function runs() {
    const it = project();
    const { cwd } = it.place;
    const program = (name, text) => {
      it.world.write({ [name]: text });
      chmodSync(join(cwd, name), 0o755);
      utimesSync(join(cwd, name), 1, 1);
    };
    program('tool', 'one');
    const base = { argv: [join(cwd, 'tool')], env: { A: '1', B: '2' }, cwd };
    const identity = (more) => {
      const { argv, env, cwd, reading } = { ...base, ...more };
      return settingOf({ ...it, env, place: { ...it.place, cwd } }, argv, reading);
    };
    return { ...it, base, program, identity };
  }

  test('the same arguments, folder, environment, reading and executable', () => {
    const { identity, base, program, world } = runs();
    const changes = [
      {},
      { argv: [...base.argv, 'ā'] },
      { argv: [...base.argv, 'ȁ'] },
      { cwd: world.home },
      { env: { A: '1', B: '3' } },
      { reading: 'junit.xml' },
    ];
    const all = changes.map(identity);
    program('tool', 'longer');
    expect(new Set([...all, identity()]).size).toBe(changes.length + 1);
  });

  test("less the environment's order and what changes with every call", () => {
    const { identity } = runs();
    expect(identity({ env: { B: '2', SHLVL: '3', CLAUDE_CODE_SESSION_ID: 's', A: '1' } })).toBe(identity());
  });

  test('nothing for a program that is not there', () => {
    const { identity, world } = runs();
    symlinkSync('gone', join(world.cwd, 'link'));
    expect([['./link'], []].map((argv) => identity({ argv }))).toEqual([undefined, undefined]);
  });
});

test.each([
  ['✔ test/a.test.js (1ms)', ['name'], 'NO_TESTS'],
  ['✔ adds (1ms)', ['name'], 'NONE'],
  ['✔ test/a.test.js (1ms)', [], 'NONE'],
  ['✔ test/a.test.js (1ms)', ['=whole-command'], 'NONE'],
])("Node's %s with the filters %j is %s", (line, filters, reason) => {
  const output = `${line}\nℹ tests 1\nℹ pass 1\nℹ fail 0\nℹ cancelled 0\n`;
  const ended = { exit: 0, output, worktree: '/w', trust: { zero: true, nonzero: true } };
  expect(testOutcome({ ...ended, test: { runner: 'node', folder: '.', selection: [], filters } }).reason).toBe(reason);
});
