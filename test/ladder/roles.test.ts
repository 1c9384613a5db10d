// Every case is model-labelled.
import { describe, expect, test } from 'vitest';
import { roleOf } from '../../ladder/gate/roles.ts';
import { shippedTable } from '../support/table.ts';

const table = shippedTable();
const role = (clues, using = table) => roleOf(using, clues);
const cases = (byRole) => Object.entries(byRole).flatMap(([expected, all]) => all.map((it) => [it, expected]));

test.each(
  cases({
    write: ['general-purpose', 'default', 'worker', 'review-fixer', 'review-kit:helper', 'plan-runner', 'fix-review'],
    review: [
      'security-auditor',
      'silent-failure-hunter',
      'gsd-verifier',
      'kit:sub:code-reviewer',
      'SecurityReviewer',
      'fix-verifier',
      'reviewer-for-builder',
      'code-review',
      'qa-lead',
    ],
    plan: ['Plan', 'PLAN', 'code-architect', 'product-manager', 'planning-agent'],
    read: ['Explore', 'kit:Explore', 'gsd-codebase-mapper', 'issue-scorer', 'summariser', 'explorer-2', 'research-web'],
  }),
)('the type %s alone: %s', (type, expected) => expect(role({ type })).toBe(expected));

test.each(
  cases({
    write: ['w1', 'fix_review_comments', 'address_review', 'preview_page', 'planet_view', 'job__task_review'],
    review: ['review', 'review_auth', 'auth_review', 'code_review_2', 'spec_reviewer', 'review__task_a_and_fix_b'],
    plan: ['plan_cache'],
    read: ['explore_auth'],
  }),
)('the task name %s: %s', (name, expected) => expect(role({ type: 'default', name })).toBe(expected));

test.each(
  cases({
    write: [
      'Do the work',
      'Address the review',
      'Fix review',
      'Add the audit trail',
      'Review and fix the parser',
      'Audit the forms then repair them',
      'Verify & fix',
      'Find the leak + fix it',
      'Write the plan parser',
      'Create the review page',
      'Changes from the review',
      'Pricing plan picker',
      'Tests for the auditor',
    ],
    review: [
      'Review Task 2',
      'Review the fix',
      'Re-review round 2',
      'Security review of the login fix',
      'Design review',
      'Round 2: verify the fix',
      'Round 2 - verify the fix',
      'Round 2 — verify the fix',
      'Find bugs in the diff',
      'Review the brand fix',
      'Review andfix',
      '[task:fix] Review it',
      'Reviewing the patch',
    ],
    plan: [
      'Design the review page',
      'Design review page',
      'Design fix',
      'Write a plan for the cache',
      'Draft the design doc',
      'Cache strategy',
      'Planning the fix',
    ],
    read: [
      'Find the review notes',
      'Check the versions',
      'Score issue 3',
      'Summarise the fix',
      'Write a report on the outage',
      'Dependency analysis',
      'Exploring the build',
      'Mapping the build',
      'Read review',
    ],
  }),
)('the description %j: %s', (description, expected) => {
  expect(role({ type: 'general-purpose', description })).toBe(expected);
  expect(role({ description, prompt: `${description}\nGo on.` })).toBe(expected);
});

test.each(
  cases({
    write: [
      '',
      '[[w1]] ',
      'You are implementing step 2. Review your work afterwards.',
      'Read the notes. Add a cache.',
      'Find the leak. Fix it.',
      'Find the leak; then fix it.',
      'Review the parser and fix what is wrong.',
      'Add a cache. Do not edit files outside src.',
      'Make the field read-only.',
      'Step two. Add a cache. Provide a summary.',
      'Look around. You are the developer here.',
      '## Plan\nTwo steps.',
      'The review is over.',
      'Support ? in a URL',
      'Changes follow. Reviews come later.',
      'Here:\n```\nreview all\n```\nGo.',
      '`review all` is slow.',
      'review/all is slow.',
      `${'x'.repeat(1000)}\nReview the change.`,
    ],
    review: [
      'Please carefully review the change. Add a note on each fault.',
      'In /srv/app review the change.',
      'In `app` review the change.',
      'For the release, audit the forms.',
      'Read the diff. Verify each claim.',
      'Nearly done! Verify each claim.',
      'For later: verify each claim.',
      'Nearly there - verify each claim',
      'Open the diff and verify each claim.',
      'You are a senior engineer. Review the change.',
      'You are a strict reviewer. Find what is wrong. Fix nothing.',
      'Find what is wrong. You are a strict reviewer.',
      'Conduct a short audit of the forms.',
      '<objective>Verify the phase</objective>',
      '[[r1]] Review the change.',
      '```\nadd a cache\n```\nReview the change.',
      'Fix: null names. Review the change.',
      '## Task: Review the change',
      'Add notes to a list. Verify each claim. You are the auditor. Do not edit files.',
    ],
    plan: ['Your task is to design a cache.', 'Create an implementation plan for it.', 'You are the architect for it.'],
    read: [
      'I need to understand the cache. Add no detail.',
      'Read the notes.',
      'Please look at the notes.',
      'Some context. Which module owns the cache?',
      'Find the callers. Fix',
      'Go through the cache. Do not modify any files.',
      'Add up the sizes. This is a read-only task.',
      'Find the leak. Fix nothing; make no changes.',
      'Some context. Give a short overview of it.',
    ],
  }),
)('the prompt %j: %s', (prompt, expected) => expect(role({ prompt })).toBe(expected));

describe('when the signs disagree', () => {
  test.each([
    ['Audit log', 'Implement the audit log.', 'write'],
    ['Audit log', '---\n\nImplement the audit log.', 'write'],
    ['Audit log', '**Fix**: the log lost lines.', 'review'],
    ['Step 4: search box', 'You are adding a search box.', 'write'],
    ['Review Task 2', 'Task 2: add a cache.\nFix nothing.', 'review'],
    ['Review Task 2', 'Design notes follow.', 'review'],
    ['Spec review', 'Find what is missing.', 'review'],
    ['Spec review', 'The task was this. Add a cache.', 'review'],
    ['Retry fix', 'Verify the change.', 'review'],
    ['Retry fix', 'You are the reviewer.', 'review'],
    ['Retry fix', 'Some context. Verify it at the end.', 'write'],
    ['Cache review', 'You are a developer.', 'review'],
    ['Second look', 'Design a cache. You are the reviewer.', 'plan'],
    ['Investigate the leak', 'It grows. Fix it when you know why.', 'write'],
    ['Investigate the leak', 'It grows. Add no detail.', 'read'],
    ['Fix the leak', 'Do not edit any files.', 'write'],
    ['Read the notes. Add a cache.', '', 'write'],
    ['Review the change.', 'Add a note on each fault.', 'review'],
    ['Review v1.2', 'Implement a review of it.', 'write'],
    [`Review ${'the change '.repeat(9)}`, 'Add a note on each fault.', 'review'],
  ])('%j with the prompt %j: %s', (description, prompt, expected) => {
    expect(role({ description, prompt })).toBe(expected);
    expect(role({ description, prompt: `\n${description}\n${prompt}` })).toBe(expected);
  });

  test.each([
    ['Explore', 'Verify step 2', 'review'],
    ['Explore', 'Fix list', 'read'],
    ['Plan', 'Review the design', 'review'],
    ['Plan', 'Add a cache', 'plan'],
    ['code-reviewer', 'Fix round 2', 'review'],
    ['code-simplifier', 'Review the change', 'write'],
    ['ux-engineer', 'Review the flow', 'review'],
    ['ux-engineer', 'Explore the flow', 'read'],
    ['code-architect', 'Explore the options', 'plan'],
    ['code-architect', 'Build the cache', 'write'],
  ])('%s asked to %j: %s', (type, description, expected) => expect(role({ type, description })).toBe(expected));
});

describe('a definition', () => {
  test.each([
    ['sam', 'Reviews each change for leaks.', 'review'],
    ['sam', 'Critiques each change.', 'review'],
    ['sam', 'Verifies each change.', 'review'],
    ['sam', 'Searches the tree.', 'read'],
    ['sam', 'Use this agent when you need to design a module.', 'plan'],
    ['sam', 'Use when a second opinion is wanted.', 'review'],
    ['sam', 'Knows the tree well. Explains it.', 'read'],
    ['sam', 'Knows the tree. Likes it. Reviews it.', 'write'],
    ['sam', 'Applies review comments.', 'write'],
    ['test-engineer', 'Audits the tests.', 'review'],
    ['test-analyzer', 'Audits the tests.', 'review'],
    ['test-planner', 'Audits the tests.', 'plan'],
    ['test-analyzer', 'Writes notes.', 'read'],
  ])('of %s that says %j: %s', (type, description, expected) => {
    expect(role({ type, definition: { description } })).toBe(expected);
  });

  test('gives way to the request', () => {
    expect(role({ description: 'Add a cache', definition: { description: 'Designs modules.' } })).toBe('write');
  });

  test.each(
    cases({
      write: [['Read', 'Edit'], ['Bash(git diff:*)'], ['*'], ['mcp__files__write_file'], undefined],
      read: [['Read', 'Grep', 'TodoWrite'], ['mcp__docs__search'], []],
    }),
  )('with the tools %j: %s', (tools, expected) => {
    expect([{}, { type: 'fixer', description: 'Fix it' }].map((it) => role({ ...it, definition: { tools } }))).toEqual([
      expected,
      expected,
    ]);
  });

  test('that cannot write takes the next sign', () => {
    expect(role({ description: 'Write up', prompt: 'Review the change.', definition: { tools: ['Read'] } })).toBe(
      'review',
    );
  });
});

describe("a person's own table", () => {
  const reviews = shippedTable("roles: { review: { match: ['^nobody$', '^Fix Gate$'] } }");

  test('wins over any guess, by type or by task name', () => {
    const all = [{ type: 'kit:fix-gate' }, { type: 'FixGate' }, { type: 'Explore', name: 'fix_gate__task_a' }];
    expect(all.map((it) => role({ ...it, prompt: 'Add a cache.' }, reviews))).toEqual(['review', 'review', 'review']);
    expect(role({ type: 'code-reviewer' }, shippedTable('roles: { read: { match: reviewer } }'))).toBe('read');
  });

  test('leaves the other guesses alone, and is not tried on descriptions', () => {
    const all = [{ type: 'code-reviewer' }, { type: 'Explore' }, { description: 'Fix gate' }];
    expect(all.map((it) => role(it, reviews))).toEqual(['review', 'read', 'write']);
  });

  test('tries the type before the name, the roles in order, and nothing on an absent name', () => {
    const both = shippedTable("roles: { plan: { match: '^[ab]$' }, read: { match: '^[bc]?$' } }");
    const all = [{ type: 'c', name: 'a' }, { type: 'b' }, { type: 'd' }];
    expect(all.map((it) => role(it, both))).toEqual(['read', 'plan', 'write']);
  });

  test('may bring its own words', () => {
    const own = shippedTable("role_words: { review: { verbs: [revisa] }, no_changes: ['Solo Lectura'] }");
    expect(['Revisa el cambio', 'Solo lectura'].map((prompt) => role({ prompt }, own))).toEqual(['review', 'read']);
  });
});

test('no length of text slows it', () => {
  const start = performance.now();
  for (const text of ['a', '<', '`', '/', ' ', 'please ', 'a,'].map((it) => it.repeat(300_000)))
    expect(role({ type: text, name: text, description: text, prompt: text, definition: { description: text } })).toBe(
      'write',
    );
  expect(performance.now() - start).toBeLessThan(3000);
});
