import { describe, expect, test } from 'vitest';
import { fixesFormat } from '../../checks/prose/format.ts';
import { readVerdict } from '../../checks/verdict.ts';
import { shippedTable } from '../support/table.ts';

const table = shippedTable();
const result = (text) => readVerdict(text, table).result;
const findings = (text) => readVerdict(`${text}\n\n# End\nVerdict: Needs fixes`, table).findings;
const summaries = (text) => findings(text).map(({ summary }) => summary);

test.each([
  'Approved',
  '✅ **Approved** — no changes needed.',
  '_LGTM_!',
  '__Approved__',
  'Approve with two suggestions.',
  'Approved with no changes',
  'Approved for now',
  '**Task quality:** Approved',
  '- **Status**: `passed` (5 of 5)',
  '### Assessment\r\n\r\n**Ready to merge?** Yes\r\n',
  '**Ready to merge.** It is sound.',
  '**Ready to merge**',
  '## Verdict\n\nPass',
  'Verdict - ship it',
  'Second opinion verdict (round 2): ACCEPT',
  'Phase 1.2 status: clean',
  '| Verdict | Approved |',
  '## VERIFICATION PASSED',
  '## ✔️ Approved',
  '- ✅ Spec compliant',
  'Spec compliance: ✅',
  '- [x] Approved\n- [ ] Needs fixes',
  '> Needs fixes\n\nApproved',
  'Verdict: ~~Needs fixes~~ Approved',
  'Status: gaps_found → passed',
  'previous_status: gaps_found\nstatus: passed',
  'Previous verdict: Needs fixes\nVerdict: Approved',
  '## Previous review\n### Outcome\nNeeds fixes\n## This review\nApproved',
  'Verdict: Needs fixes\nI was wrong.\nFinal verdict: Approved',
  'Assessment: tidy work\nTask quality: Approved',
  '```markdown\n**Status:** passed\n```',
  '````\n```\nNeeds fixes\n````\nApproved',
  '```a``` is fine.\nApproved',
  'Needs fixes\n{"verdict": "ACCEPT"}',
])('%j accepts', (text) => expect(readVerdict(text, table)).toEqual({ result: 'ACCEPT', reason: 'NONE' }));

test.each([
  'Needs fixes',
  '❌ NEEDS_FIXES',
  'Needs fixes: 2 leaks',
  'Not approved.',
  'Request changes, but only small ones',
  '**Status:** gaps_found',
  'Ready to merge? No',
  '**Ready to merge: With fixes**',
  '### Final verdict\n**Changes required** before release.',
  '## Verdict: Request changes',
  '### Verdict\n- Needs fixes',
  '## ISSUES FOUND',
  '- ❌ Issues found: the flag is missing',
  '**Fix round:** Findings remain open',
  'Spec compliance: ✗',
  'Approved\nNeeds fixes',
  'Needs fixes\nApproved',
  'Overall verdict: Approved\nNeeds fixes',
  'Needs fixes\nOverall assessment: promising',
  'Overall status: FAIL\nStatus: PASS',
  'Status: passed -> gaps_found',
  '## Last round: a summary\nNeeds fixes',
  '## Threshold\nNeeds fixes',
])('%j blocks', (text) => expect(readVerdict(text, table)).toMatchObject({ result: 'BLOCK', reason: 'CODE_FINDINGS' }));

test.each([
  'The plan was approved last week.',
  'Approved users can sign in.',
  'Nothing here needs fixes.',
  'Needs fixes: none',
  'Changes requested: 0.',
  'Approved: no',
  'Approved?',
  'Ready to merge?',
  'Approved, but only once it builds',
  'Verdict: Approved with two fixes',
  'Status: Approved | Issues Found',
  'Status: passed / gaps_found',
  'Verdict: Approved with notes or needs fixes',
  'Verdict: approved, needs fixes, or rejected',
  'Task quality: [Approved | Needs fixes]',
  '"Needs fixes"',
  '- Approved\n- Needs fixes',
  '1. `gaps_found`: something is missing',
  '### Gaps found',
  '### Issues Found\nNone.',
  'Issues found',
  '**Needs changes:**',
  '**Changes required**',
  '## Status\n## Needs changes',
  'Verdict: unsure\nPass',
  '## Verdict\nIt is hard to say.\nPass',
  '```\nStatus: passed\n```',
  '~~~\n```\nNeeds fixes',
  '    status: gaps_found',
  '\tstatus: gaps_found',
  'previous_status: gaps_found',
  'CI status: passed',
  'PR status: Changes requested',
  'Status: BLOCKED',
  'Status: FAILED',
  'Status: human_needed',
  'Status: PASS\nStatus: PARTIAL',
  '❌ Failed',
  'No',
])('%j is no verdict', (text) => expect(readVerdict(text, table)).toEqual({ reason: 'NO_VERDICT' }));

test('the table lists the phrases', () => {
  const own = shippedTable(
    'verdicts: { labels: [Call], accept: ["ship (it)"], block: "call: back to work", asides: [] }',
  );
  const texts = ['Ship (it)', 'Call: back-to-work', 'Back to work', 'Approved'];
  expect(texts.map((it) => readVerdict(it, own).result)).toEqual(['ACCEPT', 'BLOCK', undefined, undefined]);
  expect(readVerdict('Call: back to work\n\n(a) a.ts never closes it', own).findings).toHaveLength(1);
});

describe('the findings of a block', () => {
  test('are the same whatever the line numbers and Markdown', () => {
    const expected = [
      { id: 'src/a.ts:src-a-ts-never-closes-the-file', file: 'src/a.ts', summary: 'src/a.ts never closes the file.' },
    ];
    for (const text of [
      '- `src/a.ts:12` never **closes** the file.',
      '2) src/a.ts:30-41 never closes\n   the file.',
      'I like it! [src/a.ts](src/a.ts#L3) (lines 3-4) never closes the file. Please look.',
      '### src/a.ts#L3-L9 never closes the file at line 7.',
      '* src/a.ts:3 and :74 never   closes the file.',
    ])
      expect(findings(text)).toEqual(expected);
  });

  test.each([
    ['It leaks (in ./a.py).', 'a.py'],
    ['pkg/__init__.py imports too much.', 'pkg/__init__.py'],
    ['Unlike a.ts, b.ts:3 leaks memory.', 'b.ts'],
    ['Both a.ts and b.ts leak memory.', 'a.ts'],
    ['main.zig:3:9 leaks some memory.', 'main.zig'],
    ['src/main.zig leaks some memory.', 'src/main.zig'],
    ['app/[id]/page.tsx leaks some memory.', 'app/[id]/page.tsx'],
    ['The Dockerfile runs as root.', 'Dockerfile'],
    ['On Node.js, res.json and body.json() drop user.name in .ts files.', undefined],
    ['It ignores https://example.com/a.html and/or v1.2.', undefined],
  ])('%j cites %s', (text, file) => expect(findings(text).map((it) => it.file)).toEqual([file]));

  test('are each sentence of a paragraph, but each item whole', () => {
    expect(
      summaries(
        'a.ts leaks, e.g. on errors. b.ts has a race.\n- c.ts is slow. It sorts twice.\n\nd.ts hides an error (see line 3)',
      ),
    ).toEqual([
      'a.ts leaks, e.g. on errors.',
      'b.ts has a race.',
      'c.ts is slow. It sorts twice.',
      'd.ts hides an error (see)',
    ]);
  });

  test.each([
    [
      '1. **No timeout**\n   - File: a.ts:3\n   - Issue: it can hang\n   - Fix: add one',
      'No timeout File: a.ts Issue: it can hang',
    ],
    ['### No timeout\n**File:** a.ts\n**Issue:** it can hang', 'No timeout File: a.ts Issue: it can hang'],
    ['- Other\n- a.ts\n  - It can hang\n- More', 'a.ts It can hang'],
    ['# Issues\n## a.ts\nIt can hang', 'a.ts It can hang'],
    ['- Other\n- a.ts:3 hangs\n- More', 'a.ts hangs'],
    ['a.ts:3 hangs\n## More', 'a.ts hangs'],
    ['It can hang. See a.ts.\n\nMore', 'It can hang. See a.ts.'],
  ])('take their words from around a bare place in %j', (text, summary) => expect(summaries(text)).toEqual([summary]));

  test.each([
    '### Strengths\n- b.ts is easy to read\n#### More\n- c.ts is well tested too\n### Issues',
    '### Good\nb.ts is nicely done.\n### Bad',
    '#### 3. Minor (can wait)\n- b.ts has a long line\n#### Important',
    '**Minor issues**\n- b.ts has a long line\n**Critical**',
    'Nits:\n- b.ts has a long line\nProblems:',
    '## ✅ Storage\nb.ts keeps what it should\n## Network',
    '- Nit: b.ts has a long line\n  - and c.ts has one too',
    '- [minor] b.ts has a long line',
    '- Suggestion 2: b.ts could be shorter',
    '- ✅ b.ts does as it should',
    '- The race in b.ts — ADDRESSED',
    '# Code review of the change to b.ts',
    'It is done. I have reviewed all of b.ts.',
    '**Report:** plans/one-and-two.md',
    'The full report is saved at out/a.md for you.',
    'The gaps are in 03-VERIFICATION.md as data.',
    '# Touched\n- b.ts\n- c.ts (new)',
    '```\nb.ts:3 is quoted code\n```',
    'Spec compliance: Approved, as b.ts does it all',
  ])('leave out %j', (text) => expect(summaries(`${text}\n- a.ts never closes it`)).toEqual(['a.ts never closes it']));

  test.each([
    '- The race in a.ts — NOT ADDRESSED',
    '## Low memory\n- a.ts never frees it',
    '- Notes vanish when a.ts saves',
    'Needs fixes — a.ts never closes it',
  ])('keep %j', (text) => expect(findings(text).map(({ file }) => file)).toEqual(['a.ts']));

  test.each([
    [
      '**Status:** gaps_found\n**Score:** 3/5\n### Gaps\nTwo gaps:\n1. **Sign-in** fails\n2. No logout',
      ['Sign-in fails No logout'],
    ],
    [
      '### Strengths\nTidy.\n### Assessment\nTask quality: Needs fixes\nReasoning: It never ends at line 3.',
      ['It never ends.'],
    ],
    ['Request changes: it never ends', ['it never ends']],
    ['## Issues\nNone.\n\nNeeds fixes', []],
  ])('are one at most when no file is cited in %j', (text, expected) => {
    expect(readVerdict(text, table).findings.map(({ summary }) => summary)).toEqual(expected);
  });
});

test('only the last lines of a long report are read', () => {
  const filler = 'a\n'.repeat(2999);
  expect(
    [`Approved\n${filler}`, `Approved\n${filler}a`, `${filler}${filler}a\nApproved\n${filler}`].map(result),
  ).toEqual(['ACCEPT', undefined, 'ACCEPT']);
});

test.each([
  'a',
  ' ',
  '\n',
  '_a',
  '[',
  '*',
  '`',
  '~~',
  'a.',
  'a/',
  ':1',
  '.',
  '|',
  '{',
  '{"error":',
  'a.ts ',
  'status ',
  'approved ',
  '- a.ts:1\n',
  'Verdict: a\n',
  'line 1, ',
])('a million characters of %j are read quickly', (piece) => {
  const started = performance.now();
  for (const width of [590, 990_000]) {
    const text = `x${piece.repeat(width / piece.length)}\n`.repeat(990_000 / width);
    expect(result(`${text}\nNeeds fixes`)).toBe('BLOCK');
    fixesFormat(text, table);
  }
  expect(performance.now() - started).toBeLessThan(4000);
});

describe("a reviewer's prompt", () => {
  test.each(
    [
      'Review it.\n\n## Output Format\nA list.',
      '**Your response format:**',
      '<output>\nA list\n</output>',
      'Return only a number.',
      'Give it marks, and return a confidence score.',
      'Respond with JSON like this.',
      'You must reply in valid YAML.',
      'Write it in this exact format:',
      'Structure your review as follows',
      'Your output should be structured as a list',
      '**Ready to merge?** [Yes | No]',
      'Verdict: PASS or FAIL',
      'End with "Approved" or "Needs fixes".',
      'Say gaps_found, or else LGTM.',
      `Return only a number.${' a'.repeat(60_000)}`,
      `${'a '.repeat(60_000)}Return only a number.`,
    ].map((it, at) => [at, it]),
  )('fixes the format in case %i', (_, prompt) => expect(fixesFormat(prompt, table)).toBe(true));

  test.each(
    [
      'Review the diff for bugs, and give your verdict.',
      'Check that the output format of the export is unchanged.',
      'Check that the routes return JSON.',
      'Return only the real issues.',
      "The type is status: 'idle' | 'busy'.",
      'The plan was approved.',
      'Some users are disapproved. It needs fixes.',
      `The plan was approved.${' a'.repeat(70)} It needs fixes.`,
      `${'a '.repeat(30_000)}Return only a number.${' a'.repeat(30_000)}`,
    ].map((it, at) => [at, it]),
  )('leaves it open in case %i', (_, prompt) => expect(fixesFormat(prompt, table)).toBe(false));
});
