// Reviewers keep sending the same work back.
import { expect, test } from 'vitest';
import { installed, RIGHT, writes } from '../../support/project.ts';
import { claude } from '../rig/claude.ts';
import { say, sh, spawn, stringsIn, together, tool } from '../rig/script.ts';
import { agentFile, attempt, CODEX, fixer, HOOKS, MODULE, TEST, TOOLS } from './stuck.ts';

const { R0, R1 } = claude.rungs;
/** A spawn, and a second try with the model that a denial of it names. */
const heeding = (step) => [
  step,
  ({ body }) => {
    const answers = body.messages.flatMap(({ content }) => content).filter(({ type }) => type === 'tool_result');
    const [, model, effort] = /Spawn again with model "(\w+)" and effort "(\w+)"/.exec(stringsIn(answers.at(-1))) ?? [];
    return model ? together({ ...step.spawns[0], model, effort }) : sh('git status');
  },
];
const commits = (n) => sh(`${writes(`${RIGHT.trim()} // take ${n}`)} && git commit -qam 'Take ${n}'`);

test.each([MODULE, HOOKS])(
  'superpowers in %s: a general-purpose reviewer rejects one thing three times',
  async (_, client) => {
    const world = await installed(client);
    const implement = (name, model) =>
      spawn(name, {
        model,
        description: 'Implement Task 2: totals',
        prompt:
          'You are implementing Task 2. Read the brief, deal with any open findings, test, commit and review yourself.',
      });
    const review = (name, description, opening) =>
      spawn(name, {
        model: 'sonnet',
        description,
        prompt: `${opening} Leave the checkout as it is.\n\n## Output Format\n\nCite a file and line for each point, and end with your verdict.`,
      });
    const again = (name, round) => review(name, `Re-review Task 2 fix round ${round}`, 'You are re-reviewing a fix.');
    const FAULT = 'sum joins two strings instead of rejecting them';
    const rejection = `### Spec Compliance
- ❌ Issues found: input is not validated (sum.js:1)

### Strengths
The test in test/sum.test.js:4 is short and exact.

### Issues
#### Important (Should Fix)
- sum.js:1: ${FAULT}. A form field would give "2022". Throw a TypeError.

### Assessment
**Task quality:** Needs fixes`;
    const stillOpen = (point, evidence) => `### Finding Verdicts
- **${point}** — NOT ADDRESSED, sum.js:1 ${evidence}.

### New Breakage in the Fix Diff
None

### Verdict
**Fix round:** Findings remain open`;
    const implemented = (n) => [commits(n), TEST, say('Status: DONE')];
    const api = await client.run(world, {
      main: [
        ...[implement('w1', 'sonnet'), review('r1', 'Review Task 2 (spec + quality)', 'You are reviewing one task.')],
        ...[implement('w2'), again('r2', 1), implement('w3'), again('r3', 2), implement('w4', 'opus')],
      ],
      ...{ w1: implemented(1), w2: implemented(2), w3: implemented(3), w4: [] },
      r1: [sh('git show'), say(rejection)],
      r2: [sh('git show'), say(stillOpen(FAULT, 'only gained a comment'))],
      r3: [
        sh('git show'),
        say(stillOpen('Strings are joined, not rejected', 'has no type check, and the diff touches nothing that runs')),
      ],
    });

    expect(['w1', 'w2', 'w4'].map(api.ranOn)).toEqual([R0, R0, R1]);
    expect(api.of('w4')[0].text).toMatch(new RegExp(`Rungs briefing[\\s\\S]*${FAULT}`));
    expect(api.heardBy('r1')).not.toContain('one JSON object');
  },
);

test('GSD: the verifier reports the same gap three times', async () => {
  const world = await installed(claude, {
    files: {
      ...agentFile('gsd-executor', 'Carries out a plan, one commit a step', 'tools: Read, Write, Edit, Bash'),
      ...agentFile('gsd-planner', 'Turns a phase into plans', 'tools: Read, Write, Bash'),
      ...agentFile('gsd-verifier', 'Checks that a phase met its goal, and files a report', 'tools: Read, Write, Bash'),
    },
  });
  const PHASE = '.planning/phases/03-totals';
  const agent = (type, description, model) => (name) =>
    spawn(name, { type, model, description, prompt: `${description}.\nPhase directory: ${PHASE}` });
  // The workflow passes the model of its profile with each call.
  const execute = agent('gsd-executor', 'Execute plan 01 of phase 3', 'sonnet');
  const verify = agent('gsd-verifier', 'Verify phase 3 goal achievement', 'sonnet');
  const plan = agent('gsd-planner', 'Plan gap closure for phase 3', 'opus');
  const note = (name, content) => tool('Write', { file_path: `${world.cwd}/${PHASE}/${name}.md`, content });
  const gaps = (n) => [
    sh(`mkdir -p ${PHASE} && printf 'status: gaps_found\\nround: ${n}\\n' > ${PHASE}/03-VERIFICATION.md`),
    say(`## Verification Complete

**Status:** gaps_found
**Score:** 2/3 must-haves verified
**Report:** ${PHASE}/03-VERIFICATION.md

### Gaps Found
1. **A shopper sees the total** — the basket page never calls sum
   - Missing: a call from the basket page`),
  ];
  const executed = (n) => [commits(n), note(`03-0${n}-SUMMARY`, 'Done.'), say('## PLAN COMPLETE')];
  const api = await claude.run(
    world,
    {
      main: [
        ...[execute('w1'), verify('v1'), plan('p1'), execute('w2'), verify('v2')],
        ...[execute('w3'), verify('v3'), execute('w4')].flatMap(heeding),
      ],
      w4: [],
      ...{ w1: executed(1), w2: executed(2), w3: executed(3), v1: gaps(1), v2: gaps(2), v3: gaps(3) },
      p1: [note('03-02-PLAN', 'Close the gap.')],
    },
    TOOLS,
  );

  expect(['w1', 'w2', 'w3', 'w4'].map(api.ranOn)).toEqual([R0, R0, R1, R1]);
  expect(api.of('w3')[0].text).toMatch(/Rungs briefing[\s\S]*the basket page never calls sum/);
});

test.each(
  [
    [...MODULE, 'side by side'],
    [...MODULE, 'in turn'],
    [...CODEX, 'side by side'],
    [...CODEX, 'in turn'],
  ].map(([name, client, how]) => [name, how, client]),
)('%s: two reviewers, %s, each repeat their own BLOCK', async (_, how, client) => {
  const world = await installed(client);
  const blocks = (id, summary) => [
    say(JSON.stringify({ verdict: 'BLOCK', findings: [{ id, file: 'sum.js', summary }] })),
  ];
  const [logic, safety] = [blocks('constant', 'it returns a constant'), blocks('unchecked', 'any type is let in')];
  const reviews = (round) => {
    const both = ['logic', 'safety'].map((it) => ({
      ...client.reviewer,
      name: it + round,
      description: `Review the ${it}`,
    }));
    return how === 'in turn' ? both.map((it) => together(it)) : [together(...both)];
  };
  const api = await client.run(world, {
    main: [fixer('w1'), ...reviews(1), fixer('w2'), ...reviews(2), fixer('w3')],
    ...{ w1: attempt(1), w2: attempt(2), w3: [], logic1: logic, logic2: logic, safety1: safety, safety2: safety },
  });

  expect(['w1', 'w2', 'w3'].map(api.ranOn)).toEqual([client.rungs.R0, client.rungs.R0, client.rungs.R1]);
  const briefing = api.of('w3')[0].text.split('Rungs briefing').at(-1);
  expect(briefing).toContain('it returns a constant');
  expect(briefing).toContain('any type is let in');
});
