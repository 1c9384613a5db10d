// What a sub-agent would run on: its role's file outranks the call, then come the configured default and the parent.
import { readdirSync } from 'node:fs';
import { dirname, join, resolve as resolvePath } from 'node:path';
import { ifPresent, readText } from '../../base/files.ts';
import { type Env, userHome } from '../../base/home.ts';
import { type Fields, fields, string } from '../../base/json.ts';
import { placeOf } from '../../base/repository.ts';
import type { Choice } from '../../table/models.ts';
import type { Client } from '../client.ts';

export const configFolder = (env: Env): string => resolvePath(env.CODEX_HOME || join(userHome(env), '.codex'));

export const resolve: Client['resolve'] = async ({ asked, parent, type = '', cwd }, _table, env) => {
  const folders = [join(placeOf(cwd).worktree, '.codex'), configFolder(env)];
  const pinned = await roleChoice(type, folders);
  const { agents } = asked.model ? {} : await readToml(join(configFolder(env), 'config.toml'), 'default_subagent');
  const model = pinned.model ?? asked.model ?? string(fields(agents).default_subagent_model);
  const effort = pinned.effort ?? asked.effort ?? (model ? undefined : parent.effort);
  return { implied: { model: model ?? parent.model, effort }, pinned };
};

async function roleChoice(type: string, folders: string[]): Promise<Choice> {
  for (const folder of folders) {
    const config = join(folder, 'config.toml');
    const declared = string(fields(fields((await readToml(config, 'config_file')).agents)[type]).config_file);
    if (declared) return choiceIn(await readToml(resolvePath(dirname(config), declared), 'model'));
    for (const file of ifPresent(() => readdirSync(join(folder, 'agents'))) ?? []) {
      const stem = /(.*)\.toml$/.exec(file)?.[1];
      const role = stem ? await readToml(join(folder, 'agents', file), stem === type ? 'model' : type) : {};
      if ((role.name ?? stem) === type) return choiceIn(role);
    }
  }
  return {};
}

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
