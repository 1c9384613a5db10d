// A skill with `context: fork` runs as a sub-agent, on the model that its front matter names.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../base/home.ts';
import type { Choice } from '../../table/models.ts';
import type { Table } from '../../table/schema.ts';
import type { Passage } from '../client.ts';
import { impliedBy } from './agents.ts';
import { rootsOf } from './definitions.ts';
import { frontMatter } from './front-matter.ts';
import { pluginsNamed } from './plugins.ts';
import { runningClient } from './startup.ts';

export function skillPassages(skill: string, cwd: string, parent: Choice, table: Table, env: Env): Passage[] {
  const fullName = skill.trim().replace(/^\//, '');
  const startup = runningClient(cwd, env);
  const [first = '', ...rest] = fullName.split(':');
  const name = rest.at(-1) ?? first;
  const own = [join(cwd, '.claude'), ...rootsOf(startup)];
  const roots =
    rest.length > 0
      ? pluginsNamed(first, startup)
          .slice(0, 1)
          .map(({ root }) => root)
      : own;
  // With a colon it is a plugin's, or else a command in a subfolder.
  const nested = own.map((root) => join(root, 'commands', `${fullName.replaceAll(':', '/')}.md`));
  // Unlike an agent, a skill of the person's own outranks the project's.
  const file = [
    ...roots
      .toReversed()
      .flatMap((root) => [join(root, 'skills', name, 'SKILL.md'), join(root, 'commands', `${name}.md`)]),
    ...nested,
  ].find(existsSync);
  const field = file ? frontMatter(file) : undefined;
  if (field?.('context')?.toLowerCase() !== 'fork') return [];

  const type = field('agent') ?? 'general-purpose';
  const model = field('model')?.toLowerCase();
  const asked = { model: model === 'inherit' ? undefined : model, effort: field('effort')?.toLowerCase() };
  const retry = (runs: Choice) =>
    `A forked skill's model cannot be set from here. Spawn an agent with model "${runs.model}" and effort "${runs.effort}", and have it follow ${file}`;
  return [
    { asked, implied: impliedBy({ asked, parent, type, cwd }, table, env), type, parentModel: parent.model, retry },
  ];
}
