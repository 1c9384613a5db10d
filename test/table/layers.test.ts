import { existsSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { explainTable, loadTable, projectTable } from '../../table/layers.ts';
import { shippedFile } from '../../table/shipped.ts';
import { project } from '../support/folders.ts';

const HOME = '~/.rungs/tiers.yaml';
const PROJECT = '.rungs/tiers.yaml';
const ACCEPTED = '~/.rungs/trusted/project-1.yaml';
const withFiles = (files) => project(undefined, files);

test('the home table, an accepted project table and RUNGS_TIERS each lie over the one before', async () => {
  const it = withFiles({ [HOME]: 'idle_hours: 1\ngrant_hours: 1\nlost_minutes: 1', ci: 'lost_minutes: 3' });
  const env = { ...it.env, RUNGS_TIERS: join(it.world.cwd, 'ci') };
  const { table, origins, errors } = await explainTable({ ...it, env }, 'grant_hours: 2\nlost_minutes: 2');
  expect(table).toMatchObject({ mode: 'warn', idle_hours: 1, grant_hours: 2, lost_minutes: 3 });
  expect(errors).toEqual([]);
  expect(origins).toMatchObject({
    mode: shippedFile,
    idle_hours: join(it.home, 'tiers.yaml'),
    grant_hours: join(it.world.cwd, PROJECT),
    lost_minutes: env.RUNGS_TIERS,
  });
});

describe("a project's table", () => {
  test('counts only as it was accepted, and Rungs says so', async () => {
    const it = withFiles({ [PROJECT]: 'idle_hours: 1' });
    const notice = (what) =>
      `${join(it.world.cwd, PROJECT)} has changed since a person last accepted it, so ${what}. To accept it, run \`rungs trust\` in a terminal.`;
    const loaded = (idle_hours, untrusted) => ({ table: { idle_hours }, errors: [], untrusted });
    expect(await loadTable(it)).toMatchObject(loaded(12, notice('it is not in force')));
    it.world.write({ [ACCEPTED]: 'idle_hours: 1' });
    expect(await loadTable(it)).toMatchObject(loaded(1, undefined));
    it.world.write({ [PROJECT]: 'idle_hours: 2' });
    expect(await loadTable(it)).toMatchObject(loaded(1, notice('the accepted one holds')));
    expect(await loadTable({ home: it.home, env: it.env })).toMatchObject(loaded(12, undefined));
  });

  test.each([
    ['line endings and outer spaces are no change', { [PROJECT]: 'a: 1\r\nb: 2\r\n', [ACCEPTED]: 'a: 1\nb: 2' }, false],
    ['an empty one needs no trust', { [PROJECT]: '\n' }, false],
    ['deleting it is a change', { [ACCEPTED]: 'a: 1' }, true],
  ])('%s', (_, files, changed) => {
    const { home, place } = withFiles(files);
    expect(projectTable(home, place).changed).toBe(changed);
  });

  test("is not the home table, when the project is the user's own folder", () => {
    const { home, place, world } = withFiles({ [HOME]: 'idle_hours: 1' });
    const table = projectTable(home, { ...place, worktree: world.home });
    expect(table).toMatchObject({ text: undefined, changed: false });
  });
});

describe('a bad table', () => {
  test('gives way to its last good version, until it is mended or removed', async () => {
    const it = withFiles({ [HOME]: 'idle_hours: 1' });
    const afterWriting = (text) => {
      it.world.write({ [HOME]: text });
      return loadTable(it);
    };
    await loadTable(it);
    expect(await afterWriting('idle_hour: 2')).toMatchObject({
      table: { idle_hours: 1 },
      errors: [expect.stringMatching(/tiers\.yaml:1.*idle_hours.* Its last good version holds until it is mended\.$/s)],
    });
    rmSync(join(it.home, 'tiers.yaml'));
    await loadTable(it);
    expect((await afterWriting('idle_hour: 3')).table.idle_hours).toBe(12);
  });

  test('with no good version is left out, and so is a missing RUNGS_TIERS', async () => {
    const it = withFiles({ [HOME]: 'idle_hours: 1', [ACCEPTED]: 'idle_hour: 2' });
    const missing = join(it.world.cwd, 'ci');
    expect(await loadTable({ ...it, env: { ...it.env, RUNGS_TIERS: missing } })).toMatchObject({
      table: { idle_hours: 1 },
      errors: [
        expect.stringMatching(/ It is left out until it is mended\.$/),
        `${missing} is not there, yet RUNGS_TIERS names it. Create it or unset the variable. It is left out until it is mended.`,
      ],
    });
  });
});

test('the table is compiled once for each text, and a torn cache is only a miss', async () => {
  const it = withFiles({ [HOME]: 'idle_hours: 1', [ACCEPTED]: 'grant_hours: 2', '~/.rungs/cache/old': '' });
  const folder = join(it.home, 'cache');
  utimesSync(join(folder, 'old'), 1, 1);
  const first = await loadTable(it);
  expect(existsSync(join(folder, 'old'))).toBe(false);
  const cache = join(
    folder,
    readdirSync(folder).find((name) => name.startsWith('table-')),
  );
  utimesSync(cache, 1, 1);
  expect(await loadTable(it)).toEqual(first);
  expect(statSync(cache).mtimeMs).toBe(1000);

  it.world.write({ [cache]: readFileSync(cache, 'utf8').slice(0, -9) });
  expect(await loadTable(it)).toEqual(first);
  it.world.write({ [HOME]: 'idle_hours: 3' });
  expect((await loadTable(it)).table.idle_hours).toBe(3);
});
