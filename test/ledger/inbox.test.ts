import fs, { existsSync, readdirSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { inboxFile } from '../../ledger/inbox.ts';
import { check, claim, idsIn, lines, seeded, seen } from '../support/drafts.ts';
import { linesOf, project, sandbox } from '../support/folders.ts';

describe('in a sandbox', () => {
  test.each(['EROFS', 'ENOENT'])('(%s) receipts count at once, and wait in a self-ignoring inbox', async (code) => {
    const { ledger, add, world } = seeded(lines(claim('a')));
    const folder = join(world.cwd, '.rungs', 'inbox');
    const leave = sandbox(code);
    await add(claim('b'));
    await add(claim('c'), claim('b'));
    expect(await seen(ledger)).toEqual(['a', 'b', 'c']);
    expect([idsIn(ledger.file), idsIn(join(folder, 'project-1.jsonl'))]).toEqual([['a'], ['b', 'c']]);
    expect(readFileSync(join(folder, '.gitignore'), 'utf8')).toBe('*\n');

    leave();
    expect(await seen(ledger)).toEqual(['a', 'b', 'c']);
    expect([idsIn(ledger.file), readdirSync(folder)]).toEqual([['a', 'b', 'c'], ['.gitignore']]);
  });

  test('a change locks the inbox, and nothing in the home folder', async () => {
    const { ledger, place } = project();
    sandbox();
    const locks = await ledger.update(() => [inboxFile(place), ledger.file].map((it) => existsSync(`${it}.lock`)));
    expect(locks).toEqual([true, false]);
  });

  test('reading writes nothing, and reports damage', async () => {
    const { ledger, world } = seeded(`${lines(claim('a'))}torn`);
    sandbox();
    expect(await ledger.read()).toMatchObject({ damaged: [2], checked: lines(claim('a')).length });
    expect(readdirSync(world.cwd)).toEqual([]);
  });

  test('logs go to the inbox, whose .gitignore is mended if need be and otherwise left alone', () => {
    const { ledger, world } = project(undefined, { '.rungs/inbox/.gitignore': 'logs\n' });
    const ignore = join(world.cwd, '.rungs/inbox/.gitignore');
    sandbox();
    expect(ledger.logFolder()).toBe(join(world.cwd, '.rungs/inbox/logs'));
    expect(readFileSync(ignore, 'utf8')).toBe('*\n');
    utimesSync(ignore, 1, 1);
    ledger.logFolder();
    expect(fs.statSync(ignore).mtimeMs).toBe(1000);
  });

  test('what takes a person is refused', async () => {
    const { add, home } = project();
    sandbox();
    await expect(add({ kind: 'reset', task: 'main' })).rejects.toMatchObject({
      name: 'Refusal',
      message: `${home} is read-only here. Run this in a terminal of your own.`,
    });
  });

  test('with no room for an inbox, the refusal names both places', async () => {
    const { add, home, world } = project(undefined, { '.rungs': 'a file' });
    sandbox();
    await expect(add(claim('a'))).rejects.toMatchObject({
      name: 'Refusal',
      message: expect.stringContaining(`Neither ${home} nor ${world.cwd}/.rungs/inbox can be written`),
      cause: { code: 'ENOTDIR' },
    });
  });

  test('a failing disk is not mistaken for one', async () => {
    const { add } = project();
    sandbox('EIO');
    await expect(add(claim('a'))).rejects.toThrow('EIO');
  });
});

describe('an inbox', () => {
  test('is collected once, and never yields a grant or a reset', async () => {
    const { ledger, add, world, place } = project();
    await add(claim('a'));
    const grant = { id: 'grant', kind: 'grant', task: 'main', limits: [], via: 'terminal' };
    const reset = { id: 'reset', kind: 'reset', task: 'main' };
    world.write({ [inboxFile(place)]: `${lines(claim('a'), grant, reset)}noise\n\n${lines(claim('b'), claim('b'))}` });
    await ledger.read();
    expect(idsIn(ledger.file)).toEqual(['a', 'b']);
    await add(reset);
    expect(idsIn(ledger.file)).toEqual(['a', 'b', 'reset']);
  });

  test('can point only at its own logs', async () => {
    const { ledger, world, place } = project();
    world.write({ [inboxFile(place)]: lines(check('a', { log: '/elsewhere/notes.txt' }), check('b', { log: '' })) });
    await ledger.read();
    expect(linesOf(ledger.file).map(({ log }) => log)).toEqual([join(world.cwd, '.rungs/inbox/logs/notes.txt'), '']);
  });

  test('that is begun during a change is kept for the next', async () => {
    const { ledger, world, place } = project();
    await ledger.update(() => world.write({ [inboxFile(place)]: lines(claim('a')) }));
    expect(await seen(ledger)).toEqual(['a']);
  });

  test('that is removed while it is collected fails nothing', async () => {
    const { ledger, world, place } = project();
    world.write({ [inboxFile(place)]: lines(claim('a')) });
    await ledger.update(() => rmSync(inboxFile(place)));
    expect(idsIn(ledger.file)).toEqual(['a']);
  });
});
