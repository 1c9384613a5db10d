import { describe, expect, test } from 'vitest';
import { outcomeOf, readVerdict as read } from '../../checks/verdict.ts';
import { shippedTable } from '../support/table.ts';

const readVerdict = (text) => read(text, shippedTable());
const ACCEPT = '{"verdict": "ACCEPT"}';
const blocking = (...findings) => outcomeOf({ verdict: 'BLOCK', findings }).findings;

test.each([
  [{ verdict: 'ACCEPT' }, { result: 'ACCEPT', reason: 'NONE' }],
  [
    { ' Verdict': ' accept ', 'Cost-USD': '$0.42', launches: '2', error: null },
    { result: 'ACCEPT', reason: 'NONE', cost_usd: 0.42, launches: 2 },
  ],
  [
    { verdict: 'ACCEPT', cost_usd: 'unknown', error: 'none' },
    { result: 'ACCEPT', reason: 'NONE' },
  ],
  [
    { verdict: 'ACCEPT', launches: 0, cost_usd: 0 },
    { reason: 'NO_MODEL_LAUNCHED', launches: 0, cost_usd: 0 },
  ],
  [
    { verdict: 'ACCEPT', error: 'quota', cost_usd: 1 },
    { reason: 'QUOTA', cost_usd: 1 },
  ],
  [{ error: 'Timeout' }, { reason: 'TIMEOUT' }],
  [
    { verdict: 'INCOMPLETE', gap: 'No tests' },
    { result: 'INCOMPLETE', reason: 'CODE_FINDINGS', gap: 'No tests' },
  ],
  [{ verdict: 'INCOMPLETE' }, { result: 'INCOMPLETE', reason: 'CODE_FINDINGS' }],
  [{ verdict: 'BLOCK' }, { result: 'BLOCK', reason: 'CODE_FINDINGS', findings: [] }],
  [{ verdict: 'MAYBE' }, { reason: 'NO_VERDICT' }],
])('%j reads as %j', (object, expected) => {
  expect(readVerdict(JSON.stringify(object))).toEqual(expected);
});

describe('in prose', () => {
  test.each([
    ['a code fence', `Done.\n\`\`\`json\n${ACCEPT}\n\`\`\`\nThanks.`],
    ['an earlier verdict', `{"verdict": "BLOCK"} On reflection: ${ACCEPT}`],
    ['a later object that is no verdict', `${ACCEPT} {"verdict": "MAYBE"} {"verdict": }`],
    ['stray braces', `} if (a) { ${ACCEPT}`],
    ['a stray closing brace', `${ACCEPT} }`],
    ['a stray quote on its line', `A 3" disk ${ACCEPT}`],
    ['an open string on the line before', `He wrote: "never\n${ACCEPT}`],
    ['braces in its strings', '{"}": "a } b", "list": ["}",\r\n    "}"], "verdict":"ACCEPT"}'],
    ['an escaped quote', '{"note": "a \\" } b", "verdict": "ACCEPT"}'],
    ['a verdict inside it', '{"verdict": "ACCEPT", "before": {"verdict": "BLOCK"}}'],
    ['an object around it', `{"review": ${ACCEPT}}`],
    ['much code after it', `${ACCEPT}${' { a }'.repeat(2000)}`],
    ['much code before it', `${'{ a } '.repeat(1100)}${ACCEPT}`],
  ])('a verdict is found despite %s', (_, text) => {
    expect(readVerdict(text).result).toBe('ACCEPT');
  });

  test('what is not quite JSON is no verdict', () => {
    expect(['', '{verdict: ACCEPT}', '"verdict": "ACCEPT"}'].map(readVerdict)).toEqual(
      Array(3).fill({ reason: 'NO_VERDICT' }),
    );
  });

  test('only the end of a long output is searched', () => {
    for (const filler of [' '.repeat(1_000_000), '{"error": 1}'.repeat(50)]) {
      expect([readVerdict(ACCEPT + filler).result, readVerdict(filler + ACCEPT).result]).toEqual([undefined, 'ACCEPT']);
    }
  });
});

describe("a BLOCK's findings", () => {
  test.each([
    undefined,
    'F1',
    '#2',
    '3',
    'SEC-12',
    '[F10]',
    '((F1))',
    'Finding #4.',
    'issue_5',
    'A',
    '(b)',
    '--c--',
    '-',
  ])('an id of %j is a position, so the file and summary name it', (id) => {
    const finding = { file: 'a.ts', summary: 'Never closed.' };
    expect(blocking({ id, ...finding }, { id })).toEqual([{ id: 'a.ts:never-closed', ...finding }]);
  });

  test.each(['null-deref', 'Leak', 'io', 'sha256-misuse', 'off-by-1', 'oauth2', 'f1x'])('%j is a name', (id) => {
    expect(blocking({ id })).toEqual([{ id: id.toLowerCase(), summary: '' }]);
  });

  test('a bare sentence is a finding', () => {
    expect(blocking('Never closed', null)).toEqual([{ id: 'never-closed', summary: 'Never closed' }]);
  });

  test('a path loses a leading ./ and nothing else', () => {
    const found = blocking({ id: 'leak', file: './a.ts' }, { id: 'race', file: '../a.ts' });
    expect(found.map(({ file }) => file)).toEqual(['a.ts', '../a.ts']);
  });

  test('one that is given twice counts once', () => {
    expect(blocking({ id: 'leak' }, { id: 'race' }, { id: 'LEAK' }).map(({ id }) => id)).toEqual(['leak', 'race']);
  });

  test('their number and size are bounded', () => {
    const long = 'x'.repeat(600);
    const [{ id, file, summary }] = blocking({ id: long, file: long, summary: long });
    const { gap } = outcomeOf({ verdict: 'INCOMPLETE', gap: long });
    expect([id, file, summary, gap].map((it) => it.length)).toEqual([200, 300, 500, 500]);
    expect(blocking(...Array.from({ length: 101 }, (_, at) => ({ id: `leak-${at}` })))).toHaveLength(100);
  });
});
