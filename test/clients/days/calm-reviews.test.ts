// Nobody is stuck: reviews come and go, as they do in any workflow that has them.
import { describe, expect, test } from 'vitest';
import { claude } from '../rig/claude.ts';
import { codex } from '../rig/codex.ts';
import { say, sh, spawn, together } from '../rig/script.ts';
import {
  asksFor,
  BOTH_GATES,
  builds,
  definition,
  each,
  expectCalm,
  FEATURES,
  healthy,
  meeting,
  put,
  receiptsOf,
  results,
  TEST,
  times,
  verdict,
} from './calm.ts';

const { R0, R1 } = claude.rungs;
const ASKED_FOR_JSON = 'End your final message with one JSON object';
const FORM =
  '\n\n## Output Format\n\n### Strengths\n### Issues\n### Assessment\n**Task quality:** [Approved | Needs fixes]';

const COMMENTS = [
  'The last page is dropped when the list divides evenly',
  'The shade is hard-coded and ignores the theme',
  'Equal keys change places between calls',
  'Cents are rounded before they are added up',
  'An empty name leaves a stray comma',
];

test.each([
  [
    'as JSON',
    '',
    (file, summary, at) => verdict({ verdict: 'BLOCK', findings: [{ id: `F${at + 1}`, file, summary }] }),
    verdict({ verdict: 'ACCEPT' }),
  ],
  [
    'in prose',
    FORM,
    (file, summary) => say(`\n### Issues\n- ${file}:1 ${summary}.\n\n### Assessment\n**Task quality:** Needs fixes`),
    say('\n### Assessment\n**Task quality:** Approved'),
  ],
])('five features each get one comment %s, which the parent fixes', async (_, form, blocks, accepts) => {
  const world = await healthy(claude);
  const review = (name, what) =>
    spawn(name, { type: 'code-reviewer', description: `Review ${what}`, prompt: `Review ${what}.${form}` });
  const [reviewers, panel] = [FEATURES.map((name) => `r_${name}`), ['p1', 'p2', 'p3', 'p4']];
  const api = await claude.run(world, {
    main: [
      ...FEATURES.flatMap((name) => [
        spawn(name, asksFor(name)),
        review(`r_${name}`, `the ${name} feature`),
        sh(`echo '// As the review asked.' >> ${name}.js`),
        TEST,
      ]),
      // No ACCEPT starts the count of reviews afresh before the ninth.
      ...panel.map((name) => review(name, 'the whole branch')),
      spawn('footer', asksFor('footer')),
    ],
    ...each([...FEATURES, 'footer'], (name) => builds(name)),
    ...each(reviewers, (_, at) => [blocks(`${FEATURES[at]}.js`, COMMENTS[at], at)]),
    ...each(panel, (name) => [name === 'p4' ? accepts : say('I have nothing to add.')]),
  });

  expectCalm(claude, api, [...FEATURES, 'footer']);
  expect(reviewers.map(api.ranOn)).toEqual(times(5, R1));
  expect(panel.filter(api.ranOn)).toEqual(panel);
  expect((await results(world)).filter(Boolean)).toEqual([...times(5, 'BLOCK', 'green'), 'ACCEPT']);
});

test('two reviewers approve each of five tasks in prose, and nobody is asked for anything', async () => {
  const world = await healthy(claude);
  const reviewers = FEATURES.flatMap((name) => [`spec_${name}`, `quality_${name}`]);
  const api = await claude.run(world, {
    main: FEATURES.flatMap((name, at) => [
      spawn(name, { ...asksFor(name), description: `Implement Task ${at + 1}: ${name}` }),
      spawn(`spec_${name}`, {
        description: `Review spec compliance for Task ${at + 1}`,
        prompt: `Compare ${name}.js with what the plan asked for. Do not take the implementer's word for it.`,
      }),
      spawn(`quality_${name}`, {
        description: `Review Task ${at + 1} (quality)`,
        prompt: `Judge how well ${name}.js is built.${FORM}`,
      }),
    ]),
    ...each(FEATURES, (name) => builds(name, TEST, sh(`git add -A && git commit -qm 'Add ${name}'`))),
    ...each(reviewers, (name) => [
      say(
        name.startsWith('spec')
          ? 'It does what the plan says and no more, so I am happy with it.'
          : '\n### Strengths\nsum.js is left alone.\n\n### Issues\nNone.\n\n### Assessment\n**Task quality:** Approved',
      ),
    ]),
  });

  expectCalm(claude, api, FEATURES);
  expect(reviewers.map(api.ranOn)).toEqual(times(10, R1));
  expect((await results(world)).filter(Boolean)).toEqual(times(5, 'green', 'ACCEPT'));
});

describe.each(BOTH_GATES)('Claude Code %s', (_, client) => {
  const review = (name, form = '') => ({
    name,
    model: 'opus',
    description: 'Review Task 2',
    prompt: `The second task of the plan has been implemented. Say whether it meets its brief.${form}`,
  });
  const writer = { name: 'paging', ...asksFor('paging'), description: 'Implement Task 2', model: 'opus' };
  const agents = {
    paging: builds('paging'),
    free: [verdict({ verdict: 'ACCEPT' })],
    formatted: [say('\n**Task quality:** Approved')],
  };

  test('a general-purpose reviewer gets the opus that it asks for, and is asked for JSON only if it has no format', async () => {
    const world = await healthy(client);
    const main = [writer, review('free'), review('formatted', FORM)].map((it) => together(it));
    const api = await client.run(world, { main, ...agents });

    expect(['paging', 'free', 'formatted'].map(api.ranOn)).toEqual([R0, R1, R1]);
    expect(api.heardBy('free')).toContain(ASKED_FOR_JSON);
    expect(api.heardBy('formatted')).not.toContain('JSON object');
    expect(await results(world)).toEqual(times(2, 'ACCEPT'));
  });

  // Agents of one type that start together cannot be told apart yet, so a request may come with a condition.
  test.each([
    ['a reviewer that has a format', review('formatted', FORM)],
    ['a writer', writer],
  ])('started along with %s, only the reviewer with no format must answer in JSON', async (_, other) => {
    const api = await client.run(await healthy(client), { main: [together(review('free'), other)], ...agents });

    expect(api.heardBy('free')).toContain('your final message with one JSON object');
    expect(api.ranOn(other.name)).toBeDefined();
    expect(api.heardBy(other.name)).not.toContain(ASKED_FOR_JSON);
  });
});

test('auditors, hunters and verifiers review, and architects and mappers plan or read', async () => {
  const crew = {
    auditor: [
      'security-auditor',
      'Looks for injection, leaked secrets and weak dependencies',
      { tools: 'Read, Grep, Bash' },
    ],
    hunter: [
      'silent-failure-hunter',
      'Use it on a pull request, to find errors that are swallowed',
      { model: 'inherit' },
    ],
    verifier: ['gsd-verifier', 'Confirms that a phase met its goal. Creates a report.', { tools: 'Read, Write, Bash' }],
    architect: ['code-architect', 'Designs a feature, and lists the files to create', { tools: 'Read, Grep, Glob' }],
    mapper: [
      'gsd-codebase-mapper',
      'Explores a codebase and writes documents about it',
      { tools: 'Read, Write, Bash' },
    ],
  };
  const prompts = {
    auditor: 'The paging module, before it goes out.',
    hunter: 'Go through the catch blocks in this diff.',
    verifier: 'Phase 1. Goal: lists have pages. Write the result to .planning/VERIFICATION.md.',
    architect: 'We want sorting next. What should be built?',
    mapper: 'Focus: tech. Write .planning/STACK.md.',
  };
  const names = Object.keys(crew);
  const world = await healthy(claude, {
    '.planning/ROADMAP.md': '# Phases\n',
    ...Object.fromEntries(Object.values(crew).map((it) => [`.claude/agents/${it[0]}.md`, definition(...it)])),
  });
  const api = await claude.run(world, {
    main: [
      spawn('paging', asksFor('paging')),
      TEST,
      ...names.map((name) => spawn(name, { type: crew[name][0], description: 'Phase 1', prompt: prompts[name] })),
    ],
    paging: builds('paging'),
    ...each(names, () => []),
    verifier: [put({ '.planning/VERIFICATION.md': 'status: passed' }), say('\n**Status:** passed')],
    mapper: [put({ '.planning/STACK.md': 'Node.' })],
  });

  const roles = (await receiptsOf(world, 'spawn')).map(({ role }) => role);
  expect(roles).toEqual(['write', ...times(3, 'review'), ...times(2, expect.stringMatching(/plan|read/))]);
  expect(['auditor', 'hunter', 'verifier', 'architect'].map(api.ranOn)).toEqual(times(4, R1));
  expect(names.filter((name) => api.heardBy(name).includes(ASKED_FOR_JSON))).toEqual(['auditor', 'hunter', 'verifier']);
  expect((await results(world)).filter(Boolean)).toEqual(['green', 'ACCEPT']);
});

test.each([
  ['Claude Code', claude],
  ['Codex', codex],
])('%s: three reviewers of one attempt who each say INCOMPLETE are one round', async (_, client) => {
  const world = await healthy(client);
  const incomplete = verdict({ verdict: 'INCOMPLETE', gap: 'Nothing handles an empty list' });
  const panel = ['r1', 'r2', 'r3'];
  const meet = meeting(panel.length);
  const review = (name) => ({ name, ...client.reviewer, prompt: 'Review the paging feature.' });
  const finish = (name) => spawn(name, { prompt: 'Finish the paging feature.' });
  const api = await client.run(world, {
    main: [
      ...[spawn('w1', { prompt: asksFor('paging').prompt }), together(...panel.map(review))],
      ...[finish('w2'), together(review('r4')), finish('w3'), together(review('r5')), finish('w4')],
    ],
    w1: builds('paging'),
    ...each(['w2', 'w3', 'w4'], (name) => [sh(`echo '// ${name}' >> paging.js`)]),
    ...each(panel, () => [meet, incomplete]),
    ...each(['r4', 'r5'], () => [incomplete]),
  });

  // It takes three rounds to stall, so the panel counted for exactly one.
  const { R0, R1 } = client.rungs;
  expect(['w1', 'w2', 'w3', 'w4'].map(api.ranOn)).toEqual([R0, R0, R0, R1]);
  expect(meet.missed).toBe(false);
  expect(await results(world)).toEqual(times(5, 'INCOMPLETE'));
});
