import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './support/world.ts';

/** A folder may import only those before it. Types cost nothing at run time, and are free. */
const ORDER = ['ladder', 'shell', 'ledger', 'clients', 'guard', 'hooks', 'install', 'solve', 'report', 'cli'];

/** What the installer needs to know about a client is kept in that client's folder. */
const layerOf = (path) => (/^clients\/\w+\/(settings|doctor)/.test(path) ? 'install' : path.split('/')[0]);

const files = ORDER.flatMap((folder) =>
  readdirSync(join(ROOT, folder), { recursive: true }).map((name) => `${folder}/${name}`),
)
  .filter((path) => path.endsWith('.ts'))
  .map((path) => {
    const text = readFileSync(join(ROOT, path), 'utf8');
    const named = [...text.matchAll(/^(?:import|export) (?!type )[^;]*?from '([^']+)'|import\('([^']+)'\)/gm)].map(
      (match) => match[1] ?? match[2],
    );
    return { path, text, imports: named.map((name) => (name.startsWith('.') ? join(dirname(path), name) : name)) };
  });
const edges = files.flatMap(({ path, imports }) => imports.map((target) => [path, target]));

test('imports go one way', () => {
  expect(edges.length).toBeGreaterThan(500);
  expect(edges.filter(([from, to]) => ORDER.indexOf(layerOf(to)) > ORDER.indexOf(layerOf(from)))).toEqual([]);
});

test('the rules and the shell reader use no I/O, clock or chance', () => {
  const pure = files.filter(({ path }) => /^(ladder|shell|guard\/reports)\//.test(path));
  const impure = pure.filter(
    ({ text, imports }) =>
      imports.some((name) => name.startsWith('node:')) || /\bprocess\.|Date\.now|new Date\(\)|Math\.random/.test(text),
  );
  expect(impure.map(({ path }) => path)).toEqual([]);
});

test("only the lists of clients, and the demo, reach into a client's folder", () => {
  const reaching = edges.filter(([from, to]) => /^clients\/(claude|codex)\//.test(to) && dirname(from) !== dirname(to));
  expect([...new Set(reaching.map(([from]) => from))].sort()).toEqual([
    'cli/demo.ts',
    'clients/index.ts',
    'install/doctor/examine.ts',
    'install/sites.ts',
  ]);
});
