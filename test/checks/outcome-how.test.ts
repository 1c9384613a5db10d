import { expect, test } from 'vitest';
import { captured, failingWith, shownBy, shownIn } from '../support/reports.ts';

const how = (message) => failingWith(message).findings[0].how;
const howIn = (name, id) => shownIn(name).findings.find((it) => it.id.endsWith(id)).how;

test.each([
  ['1 !== 42', '-2.5 !== 42'],
  ['took 1.5s', 'took 1m20.25µs'],
  ['at 2026-01-02T03:04:05Z', 'at 2027-11-12T13:14:15.678+01:00'],
  ['due Mon Jan 5 2026', 'due Sat Dec 12 2026'],
  ['dial 127.0.0.1:4000: refused', 'dial [fe80::1]:51234: refused'],
  ['dial localhost:80', 'dial [::1]:81'],
  ['<Job at 0x7f3a>', '<Job at 0xc000>'],
  ['no commit 3fa9c1d', 'no commit deadbeef'],
  ['id 11111111-2222-3333-4444-555555555555', 'id abcdef12-abcd-face-beef-abcdefabcdef'],
  ["no file '/tmp/run-AbC/a'", "no file '/private/var/folders/x/T/run-dEf/a'"],
  ['no file C:\\Users\\a\\Temp\\AbC', 'no file /tmp/b'],
  ['no file /project/a.js', 'no file a.js'],
  ['a_test.go:10: boom', 'helper_test.go:120:7: boom'],
  ['got [1, 2]', 'got [1, 2, 3]'],
  ['json.DecodeError [BAD_JSON]: boom', "'boom'"],
  ['panic: boom [recovered, repanicked]', 'panic: boom'],
  ['boom\nfirst context', 'boom\nother context'],
  ['differ:\na\nb\nc', 'differ:\na\nb\nd'],
  ['differ:\n+ actual - expected\n{\nsame: a,\n+ b\n- c', 'differ:\n- Expected\n+ Received\n+ b\n- c'],
  ['a_test.go:3:\nError Trace: /a/a_test.go:3\n/a/b_test.go:9\nError: Not true', 'a_test.go:4:\nError: Not true'],
  ['# (in test file a.bats, line 1)\n#   boom', 'boom'],
  ['File "a.py", line 1\ndef (\nSyntaxError: invalid syntax', 'SyntaxError: invalid syntax'],
  [`${'word '.repeat(50)}a`, `${'word '.repeat(50)}b`],
])('%j and %j fail in one way', (a, b) => {
  expect(how(a)).toMatch(/^[\da-f]{8}$/);
  expect(how(b)).toBe(how(a));
});

test.each([
  ['1 !== 42', 'undefined !== 42'],
  ['1 !== 42', '1 > 42'],
  ['push: no such object', 'push: empty pack'],
  ['KeyError', 'IndexError'],
  ['a bad face', 'a bad deed'],
  ['a test failed', 'test failed twice'],
  ['no file /srv/a', 'no file /srv/b'],
  ['differ:\na\nb', 'differ:\na\nc'],
  [
    'expect(received).toBe(expected)\nExpected: 1\nReceived: 2',
    'expect(received).toBe(expected)\nExpected: 1\nReceived: null',
  ],
  ['assertion `left == right` failed\nleft: None', 'assertion `left == right` failed\nleft: Some(1)'],
  ['operator: equal\nactual: a', 'operator: equal\nactual: b'],
  [`${'word '.repeat(49)}a`, `${'word '.repeat(49)}b`],
])('%j and %j fail in two ways', (a, b) => expect(new Set([how(a), how(b), undefined]).size).toBe(3));

test.each([
  undefined,
  '',
  "'test failed'",
  'Error: Failed',
  'AssertionError',
  'OSError: no such fi...',
  'test did not finish before its parent and was cancelled',
])('%j tells no way', (message) => expect(how(message)).toBeUndefined());

const NODE = ['node20-tap-red', 'node20-spec-red', 'node26-tap-red', 'node26-spec-red'];

test.each([
  ['(down)', [...NODE, 'node.xml'], 'Expected values to be strictly equal:\n1 !== 2'],
  ['child', NODE, 'boom'],
  ['broken.test.mjs', NODE, "Unexpected token '='"],
  ['setup > reads', ['node20-tap-hooks', 'node20-spec-hooks', 'node26-tap-hooks', 'node26-spec-hooks'], 'no database'],
  ['top level', ['vitest-red', 'vitest-verbose-colour', 'vitest.xml', 'jest-red', 'mocha-red'], 'boom'],
  ['test_rounds', ['unittest-red', 'unittest-verbose', 'pytest.xml'], '1 != 2'],
  ['odd', ['go-red', 'go-v-red', 'go-json-red'], 'got 1,'],
  ['TestTop', ['go-red', 'go-logs', 'go-v-logs'], 'boom'],
  [
    'TestIndex',
    ['go-crash', 'go-json-crash', 'go-logs', 'go-v-logs'],
    'runtime error: index out of range [2] with length 1',
  ],
  [
    'tests::rounds',
    ['cargo-red', 'cargo-nocapture', 'cargo-quiet-colour', 'nextest-red'],
    'assertion `left == right` failed\nleft: 1\nright: 2',
  ],
  ['half', ['cargo-red'], 'assertion `left == right` failed\nleft: 1\nright: 2'],
  ['reads', ['cargo-red', 'nextest-red'], 'no database'],
])('%s fails in one way in %j', (id, runs, message) => {
  expect(runs.map((name) => howIn(name, id))).toEqual(runs.map(() => how(message)));
});

test('what a Rust test prints first changes nothing', () => {
  const noisy = captured('cargo-red').replaceAll('stdout ----\n', `$&${'state\n'.repeat(40)}`);
  expect(shownBy(noisy).findings).toEqual(shownIn('cargo-red').findings);
});

test('the next writer hears the error, even where the runner keeps it apart', () => {
  expect(shownIn('node20-tap-red').report).toContain(
    "- node/broken.test.mjs\n  test failed\n  SyntaxError: Unexpected token '='\n-",
  );
});
