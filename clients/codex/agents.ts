// What a sub-agent would run on: its role's file outranks the call, then come the configured default and the parent.
import { readdirSync, realpathSync } from 'node:fs';
import { dirname, join, resolve as resolvePath } from 'node:path';
import { ifPresent, readText } from '../../base/files.ts';
import { type Env, userHome } from '../../base/home.ts';
import { type Fields, fields, string } from '../../base/json.ts';
import { placeOf } from '../../base/repository.ts';
import type { Choice } from '../../table/models.ts';
import type { Client, Definition } from '../client.ts';

export const configFolder = (env: Env): string => resolvePath(env.CODEX_HOME || join(userHome(env), '.codex'));

export const resolve: Client['resolve'] = async ({ asked, parent, type = '', cwd }, _table, env) => {
  const folders = [join(placeOf(cwd).worktree, '.codex'), configFolder(env)];
  const definition = await definitionOf(type, folders);
  const pinned = {
    ...(definition?.model && { model: definition.model }),
    ...(definition?.effort && { effort: definition.effort }),
  };
  const configs = await Promise.all(folders.map((folder) => readToml(join(folder, 'config.toml'), 'default_subagent')));
  const usual = (key: string) =>
    configs.map(({ agents }) => string(fields(agents)[`default_subagent_${key}`])).find(Boolean);

  const named = asked.model ?? usual('model');
  // A model that is named brings its own default effort, but a role's model does not.
  const effort = pinned.effort ?? asked.effort ?? usual('reasoning_effort') ?? (named ? undefined : parent.effort);
  return { implied: { model: pinned.model ?? named ?? parent.model, effort }, pinned, definition };
};

async function definitionOf(type: string, folders: string[]): Promise<Definition | undefined> {
  for (const folder of folders) {
    const config = join(folder, 'config.toml');
    const declared = fields(fields((await readToml(config, 'agents')).agents)[type]);
    const file = string(declared.config_file);
    if (file || declared.description)
      return roleIn({ ...declared, ...(file && (await readToml(resolvePath(dirname(config), file), ''))) });
    for (const file of ifPresent(() => readdirSync(join(folder, 'agents'))) ?? []) {
      const stem = /(.*)\.toml$/.exec(file)?.[1];
      const role = stem ? await readToml(join(folder, 'agents', file), stem === type ? '' : type) : {};
      if ((role.name ?? stem) === type) return roleIn(role);
    }
  }
  return undefined;
}

const roleIn = (role: Fields): Definition => ({ description: string(role.description), ...choiceIn(role) });

export function choiceIn(settings: Fields): Choice {
  const [model, effort] = [string(settings.model), string(settings.model_reasoning_effort)];
  return { ...(model && { model }), ...(effort && { effort }) };
}

/** Empty unless the file mentions `word`, which spares most hooks the parser. The client ignores a broken file too. */
export async function readToml(path: string, word: string): Promise<Fields> {
  const text = readText(path);
  if (!text?.includes(word)) return {};
  const { parse } = await import('smol-toml');
  try {
    return parse(text.replace(/^\uFEFF/, ''));
  } catch {
    return {};
  }
}

/** The shared server's socket. Its own path is short, and the link to it may be longer than an address can be. */
export const serverAddress = (env: Env): string | undefined =>
  ifPresent(() => realpathSync(join(configFolder(env), 'app-server-control/app-server-control.sock')));
