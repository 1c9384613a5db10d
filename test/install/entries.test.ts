import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { movedHooks, withEntries, withoutEntries } from '../../install/entries.ts';
import { patchFrom, restored } from '../../install/origin.ts';
import { targetOf } from './support.ts';

const codex = targetOf('codex');
const theirs = (command) => ({ matcher: 'Bash', hooks: [{ type: 'command', command }] });
const edited = (text, edit) => {
  const value = JSON.parse(text);
  edit(value.hooks);
  return JSON.stringify(value, null, 2);
};

test('any layout of any settings keeps its content, and comes back byte for byte', () => {
  const groups = fc.array(fc.string().map(theirs), { maxLength: 2 });
  const hooks = fc.record({ PreToolUse: groups, Stop: groups, Other: groups }, { requiredKeys: [] });
  const settings = fc.record({ a: fc.integer(), hooks, z: fc.string() }, { requiredKeys: [] });
  const gaps = fc.array(fc.constantFrom('', '', ' ', '\n', '\r\n\t', '\n    ', ' // a, ]\n', '/* , } */'), {
    minLength: 1,
  });
  const property = fc.property(settings, gaps, (value, between) => {
    const tokens = JSON.stringify(value).match(/"(\\.|[^"\\])*"|-?\d+|./g);
    const text = tokens.map((token, at) => token + between[at % between.length]).join('');
    const installed = withEntries(codex, text);
    const errors = [];
    const { hooks: now, ...rest } = parse(installed, errors);
    expect(errors).toEqual([]);
    expect({ ...rest, hooks: value.hooks }).toEqual(value);
    expect(Object.values(now).flat().length).toBe(
      Object.values(value.hooks ?? {}).flat().length + codex.client.entries.length,
    );
    for (const [event, old] of Object.entries(value.hooks ?? {})) expect(now[event].slice(0, old.length)).toEqual(old);
    expect(withEntries(codex, installed)).toBe(installed);
    const stripped = withoutEntries(codex, installed);
    expect(stripped.match(/\/\/ a, \]|\/\* , \} \*\//g)).toEqual(text.match(/\/\/ a, \]|\/\* , \} \*\//g));
    expect(restored(stripped, { patch: patchFrom(stripped, text) })).toBe(text);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test.each([
  ['\t', '\r\n'],
  ['    ', '\n'],
])('new entries take the indentation %j and the line ends %j', (indent, eol) => {
  const laidOut = (value) => `${JSON.stringify(value, null, indent)}\n`.replaceAll('\n', eol);
  const text = laidOut({ hooks: { PreToolUse: [theirs('a')] }, z: 1 });
  const installed = withEntries(codex, text);
  expect(installed).toBe(laidOut(JSON.parse(installed)));
  expect(withoutEntries(codex, installed)).toBe(text);
});

test('an upgrade mends its entries where they stand, and drops a retired one', () => {
  const old = edited(withEntries(targetOf('codex', { home: '/old/.rungs' }), ''), (hooks) => {
    hooks.PreToolUse[0].matcher = 'stale';
    hooks.PreToolUse.splice(1, 0, theirs('mine'));
    hooks.PreCompact = hooks.Stop;
  });
  const expected = edited(withEntries(codex, ''), (hooks) => hooks.PreToolUse.splice(1, 0, theirs('mine')));
  expect(withEntries(codex, old)).toBe(expected);
});

test("someone's hook inside our group, or one that looks like ours, stays", () => {
  const other = theirs('/opt/tool/bin/hook codex spawn');
  const text = edited(withEntries(codex, ''), (hooks) => {
    hooks.Stop[0].hooks.push({ type: 'command', command: 'mine' });
    hooks.PreToolUse.unshift(other);
  });
  expect(withEntries(codex, text)).toBe(text);
  const after = withoutEntries(codex, text);
  expect(JSON.parse(after).hooks).toEqual({ PreToolUse: [other], Stop: [{ hooks: theirs('mine').hooks }] });
  expect(movedHooks(codex, text, after)).toEqual(['mine']);
});

test.each(['claude', 'codex'])('on Windows the entries for %s run Node directly', (name) => {
  const target = targetOf(name, { home: 'C:/Users/a b/.rungs', platform: 'win32' });
  const installed = withEntries(target, '{}');
  const { command, args = [] } = JSON.parse(installed).hooks.PreToolUse[0].hooks[0];
  expect([command, ...args].join(' ')).toMatch(new RegExp(`^node "?C:.*rungs\\.cjs"? hook ${name} spawn$`));
  expect(JSON.parse(withoutEntries(target, installed))).toEqual({});
});
