// After `pip install -e`, Python imports the checkout from wherever it runs. A virtual environment is copied and moved,
// but a system's or conda's Python cannot be, so it is asked what it would import, and told of the worktree first.
import { spawnSync } from 'node:child_process';
import { delimiter, dirname, join, relative } from 'node:path';
import { Refusal } from '../../base/errors.ts';
import { readBytes } from '../../base/files.ts';
import type { Env } from '../../base/home.ts';
import { parseJson } from '../../base/json.ts';
import { plainWords } from '../../checks/shell/plain.ts';
import type { Criterion } from '../../guard/criteria.ts';
import { findProgram } from '../../guard/process/run.ts';
import type { Context } from '../../ledger/context.ts';
import { gitAt } from '../change/git.ts';

/** Prints the top-level modules and packages that it would load from the folder given. It imports none of them. */
const PROBE = `
import json, os, pkgutil, sys
from importlib import metadata, util
sys.path[:] = [path for path in sys.path if path]
top = os.path.join(sys.argv[1], '')
ours = lambda path: path and os.path.join(os.path.realpath(path), '').startswith(top) and 'site-packages' not in path
names = {name.split('.')[0] for path in sys.path if ours(path) and os.path.isdir(path) for name in os.listdir(path)}
for dist in metadata.distributions():
    if 'editable' in (dist.read_text('direct_url.json') or ''):
        names.update((dist.read_text('top_level.txt') or dist.metadata['Name'].replace('-', '_')).split())
found = []
for name in filter(str.isidentifier, names - set(sys.modules)):
    spec = util.find_spec(name)
    path = spec and (list(spec.submodule_search_locations or []) or [spec.origin])[0]
    if ours(path) and os.path.exists(os.path.join(sys.argv[2], os.path.relpath(os.path.realpath(path), top))):
        found.append(os.path.realpath(path))
print(json.dumps(found))`;

/** The environment in which the checks load the worktree's packages. */
export function ownPython({ place, env }: Context, checkout: string, criteria: Criterion[]): Env {
  const markers = ['*pyproject.toml', '*setup.py', '*setup.cfg'];
  if (!gitAt(place.worktree, env).ask('ls-files', '--', ...markers)) return env;
  const programs = ['python3', 'python', ...criteria.flatMap(({ verify }) => plainWords(verify ?? '')?.[0] ?? [])];
  const pythons = new Set(
    programs.flatMap((name) => {
      const path = findProgram(name, place.cwd, env);
      const interpreter = path && /^#! *(\/\S*python[\d.]*)\s/.exec(readBytes(path, 0, 512).toString())?.[1];
      return interpreter || (/python[\d.]*(\.exe)?$/.test(path ?? '') && path) || [];
    }),
  );
  const fromCheckout = (env: Env) =>
    [...pythons].flatMap((python) => {
      const options = { cwd: place.cwd, env, encoding: 'utf8', timeout: 60_000 } as const;
      const { stdout } = spawnSync(python, ['-B', '-c', PROBE, checkout, place.worktree], options);
      return (parseJson(stdout?.trim().split('\n').at(-1) ?? '') ?? []) as string[];
    });

  const roots = new Set(fromCheckout(env).map((path) => join(place.worktree, relative(checkout, dirname(path)))));
  if (roots.size === 0) return env;
  // A `pip install -e .` in the worktree would take over the person's own install.
  const own = { PYTHONPATH: [...roots, env.PYTHONPATH].filter(Boolean).join(delimiter), PIP_REQUIRE_VIRTUALENV: '1' };
  const [stuck] = fromCheckout({ ...env, ...own });
  if (stuck)
    throw new Refusal(
      `Python loads ${stuck} from your checkout wherever it runs, so the worktree's code would not be tested. Install the project in a virtual environment, or leave out --isolate.`,
    );
  return { ...env, ...own };
}
