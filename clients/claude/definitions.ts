// An agent's definition, from wherever the client has loaded it.
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { filesUnder, readText } from '../../base/files.ts';
import { userHome } from '../../base/home.ts';
import { fields, parseJson, string } from '../../base/json.ts';
import { gitDirOf } from '../../base/repository.ts';
import type { Definition } from '../client.ts';
import { frontMatter, listIn } from './front-matter.ts';
import { pluginsNamed } from './plugins.ts';
import { configFolder, loads, managedFolder, type Startup, valuesOf } from './startup.ts';

type Named = [name: string, field: (key: string) => unknown];

/** The client forgives letter case and separators in a type. */
export const loosely = (type: string): string => type.toLowerCase().replace(/[\s_-]/g, '');

/** Its `model` may be `inherit`. With `exactly`, as for a type that the client has too, no other spelling will do. */
export function definitionOf(type: string, startup: Startup, exactly = false): Definition | undefined {
  let near: Definition | undefined;
  for (const [name, field] of agents(type, startup)) {
    if (name === type) return definitionIn(field);
    if (!exactly && loosely(name) === loosely(type)) near ??= definitionIn(field);
  }
  return near;
}

/** The strongest first, and none is read before it is needed. */
function* agents(type: string, startup: Startup): Generator<Named> {
  yield* agentsIn(join(managedFolder, '.claude'), type);
  const given = valuesOf(startup, '--agents').at(-1)?.trim();
  const json = given && (given.startsWith('{') ? given : readText(resolve(startup.cwd, given)));
  for (const [name, entry] of Object.entries(fields(parseJson(json ?? '')))) yield [name, (key) => fields(entry)[key]];
  for (const root of rootsOf(startup)) yield* agentsIn(root, type);

  const [owner = '', ...rest] = type.split(':');
  const [plugin] = rest.length > 0 ? pluginsNamed(owner, startup) : [];
  for (const path of plugin?.agents ?? []) {
    const isFile = path.endsWith('.md');
    for (const file of isFile ? [path] : filesIn(path, rest.at(-1))) {
      const field = frontMatter(file);
      const folders = isFile ? [] : relative(path, file).split(sep).slice(0, -1);
      if (existsSync(file)) yield [[owner, ...folders, field('name') ?? basename(file, '.md')].join(':'), field];
    }
  }
}

function* agentsIn(root: string, type: string): Generator<Named> {
  for (const file of filesIn(join(root, 'agents'), type)) {
    const field = frontMatter(file);
    const name = field('name');
    // Outside a plugin, the client passes over a file that lacks either.
    if (name && field('description')) yield [name, field];
  }
}

/** A file is usually named after its agent, and then no other is read. */
function filesIn(folder: string, name = ''): string[] {
  const files = filesUnder(folder, /\.md$/).filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
  return [...files.filter((file) => basename(file, '.md') === name), ...files.toReversed()];
}

/** The folders outside plugins that may hold agents and skills, in an agent's order of precedence. */
export function rootsOf(startup: Startup): string[] {
  const { cwd, env } = startup;
  const added = valuesOf(startup, '--add-dir').map((folder) => resolve(cwd, folder));
  const projects = loads(startup, 'project') ? [...upFrom(cwd, userHome(env)), ...added.toReversed()] : [];
  return [...projects.map((folder) => join(folder, '.claude')), ...(loads(startup, 'user') ? [configFolder(env)] : [])];
}

/** Up to the worktree's top. A linked worktree with no agents of its own has those of the main one. */
function upFrom(folder: string, home: string): string[] {
  if (folder === home) return [];
  const gitDir = gitDirOf(folder);
  if (!gitDir) return folder === dirname(folder) ? [folder] : [folder, ...upFrom(dirname(folder), home)];
  const common = existsSync(join(folder, '.claude', 'agents')) ? undefined : readText(join(gitDir, 'commondir'));
  return common ? [folder, dirname(resolve(gitDir, common.trim()))] : [folder];
}

function definitionIn(field: Named[1]): Definition {
  const word = (key: string) => (field(key) === undefined ? undefined : String(field(key)).trim().toLowerCase());
  const tools = field('tools');
  return {
    description: string(field('description')),
    tools: tools ? listIn(String(tools)) : undefined,
    model: word('model'),
    effort: word('effort'),
  };
}
