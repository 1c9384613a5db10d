// What a sub-agent would run on. The payload shows the call and the parent, but not the agent's definition.
import { readdirSync } from 'node:fs';
import { join, resolve as resolvePath } from 'node:path';
import { ifPresent, readText } from '../../base/files.ts';
import { type Env, userHome } from '../../base/home.ts';
import { fields, parseJson, string } from '../../base/json.ts';
import { type Choice, differs } from '../../table/models.ts';
import type { Table } from '../../table/schema.ts';
import type { Client } from '../client.ts';

/** The client's own agent types. `inherit` outranks CLAUDE_CODE_SUBAGENT_MODEL. */
const BUILT_IN = new Map<string, Choice>([
  ['general-purpose', {}],
  ['claude', {}],
  ['workflow-subagent', {}],
  ['Plan', { model: 'inherit' }],
  ['Explore', { model: 'inherit' }],
  ['statusline-setup', { model: 'sonnet' }],
  ['claude-code-guide', { model: 'haiku' }],
]);

export const configFolder = (env: Env): string => resolvePath(env.CLAUDE_CONFIG_DIR || join(userHome(env), '.claude'));

export const resolve: Client['resolve'] = async (spawn, table, env) => ({ implied: impliedBy(spawn, table, env) });

export function impliedBy(
  { asked, parent, type = '', cwd }: { asked: Choice; parent: Choice; type?: string; cwd: string },
  table: Table,
  env: Env,
): Choice {
  if (type === 'fork') return parent;
  const defined = asked.model && asked.effort ? undefined : (definition(type, cwd, env) ?? BUILT_IN.get(type));
  if (!defined) return asked;

  const chosen = asked.model ?? defined.model ?? string(env.CLAUDE_CODE_SUBAGENT_MODEL) ?? 'inherit';
  const model = chosen === 'inherit' ? parent.model : chosen;
  const likeParent = !differs(table, 'claude', { model }, { model: parent.model });
  return {
    model,
    effort: asked.effort ?? defined.effort ?? (likeParent ? parent.effort : table.models.claude.default_effort),
  };
}

export function definition(type: string, cwd: string, env: Env): Choice | undefined {
  const { name, roots } = rootsOf(type, cwd, env);
  for (const folder of roots.map((root) => join(root, 'agents'))) {
    const files =
      ifPresent(() => readdirSync(folder, { recursive: true, encoding: 'utf8' }))?.filter((file) =>
        file.endsWith('.md'),
      ) ?? [];
    // A file is usually named after its agent, and then no other is read.
    for (const file of files.includes(`${name}.md`) ? [`${name}.md`, ...files] : files) {
      const field = frontMatter(join(folder, file));
      if ((field('name') ?? file.slice(0, -3)) === name)
        return { model: field('model')?.toLowerCase(), effort: field('effort')?.toLowerCase() };
    }
  }
  return undefined;
}

/** The folders that may define an agent or a skill, nearest first. `plugin:name` is looked for in that plugin. */
export function rootsOf(fullName: string, cwd: string, env: Env): { name: string; roots: string[] } {
  const [first = '', ...rest] = fullName.split(':');
  const name = rest.at(-1);
  if (!name) {
    const projects = [...new Set([cwd, env.CLAUDE_PROJECT_DIR ?? cwd])].map((folder) => join(folder, '.claude'));
    return { name: first, roots: [...projects, configFolder(env)] };
  }
  const { plugins } = fields(parseJson(readText(join(configFolder(env), 'plugins', 'installed_plugins.json')) ?? ''));
  const installs = Object.entries(fields(plugins)).flatMap(([id, all]) => (id.startsWith(`${first}@`) ? all : []));
  return { name, roots: installs.flatMap((install) => string(fields(install).installPath) ?? []) };
}

/** Reads single-line values only: loading a YAML parser would cost more than the rest of the hook. */
export function frontMatter(path: string): (key: string) => string | undefined {
  const head = /^\uFEFF?---\s*\n([\s\S]*?)\n---/.exec(readText(path) ?? '')?.[1] ?? '';
  return (key) => new RegExp(`^${key}[ \\t]*:[ \\t]*["']?([^"'#\\r\\n]+)`, 'im').exec(head)?.[1]?.trim() || undefined;
}
