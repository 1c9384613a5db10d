import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './support/world.ts';

/** A folder may import only those before it, types included. */
const ORDER = 'base table ladder ledger checks clients guard hooks install solve report cli'.split(' ');
const rankOf = (path) => ORDER.indexOf(path.split('/')[0]);

const files = ORDER.flatMap((folder) =>
  readdirSync(join(ROOT, folder), { recursive: true }).map((name) => `${folder}/${name}`),
)
  .filter((path) => path.endsWith('.ts'))
  .map((path) => {
    const text = readFileSync(join(ROOT, path), 'utf8');
    const named = [...text.matchAll(/^(?:import|export) [^;]*?from '([^']+)'|import\('([^']+)'\)/gm)].map(
      (match) => match[1] ?? match[2],
    );
    return { path, text, imports: named.map((name) => (name.startsWith('.') ? join(dirname(path), name) : name)) };
  });
const edges = files.flatMap(({ path, imports }) => imports.map((target) => [path, target]));

test('imports go one way between folders, type imports too', () => {
  expect(edges.length).toBeGreaterThan(500);
  expect(edges).toContainEqual(['table/models.ts', 'table/schema.ts']);
  expect(edges.filter(([from, to]) => rankOf(to) > rankOf(from))).toEqual([]);
});

test('no file imports itself, by any path', () => {
  const cleared = new Set();
  const cyclesFrom = (path, trail) => {
    if (trail.includes(path)) return [[...trail.slice(trail.indexOf(path)), path].join(' > ')];
    if (cleared.has(path)) return [];
    const found = edges.flatMap(([from, to]) => (from === path ? cyclesFrom(to, [...trail, path]) : []));
    cleared.add(path);
    return found;
  };
  expect(files.flatMap(({ path }) => cyclesFrom(path, []))).toEqual([]);
});

test('the rules and the readers use no I/O, clock or chance', () => {
  const pure = files.filter(({ path }) => /^(ladder|checks\/(shell|reports))\//.test(path));
  const impure = pure.filter(
    ({ text, imports }) =>
      imports.some((name) => /^node:|^base\/(files|home|repository)/.test(name)) ||
      /\bprocess\.\w|Date\.now|new Date\(\)|Math\.random/.test(text),
  );
  expect(impure.map(({ path }) => path)).toEqual([]);
});

test("only the registry, and the demo, reach into a client's folder", () => {
  const reaching = edges.filter(([from, to]) => /^clients\/(claude|codex)\//.test(to) && dirname(from) !== dirname(to));
  expect([...new Set(reaching.map(([from]) => from))].sort()).toEqual([
    'cli/demo.ts',
    'clients/index.ts',
    'clients/setup.ts',
  ]);
});
