// Where the client loads a plugin from.
import { existsSync, readdirSync } from 'node:fs';
import { basename, delimiter, join, resolve, sep } from 'node:path';
import { ifPresent, readText } from '../../base/files.ts';
import { type Fields, fields, parseJson, string } from '../../base/json.ts';
import { configFolder, type Startup, settingsAt, valuesOf } from './startup.ts';

export interface Plugin {
  name: string;
  root: string;
  /** The files and folders that hold its agents. */
  agents: string[];
}

/** The one in force comes first. A plugin that was given as an archive or a URL is not found. */
export function pluginsNamed(name: string, startup: Startup): Plugin[] {
  const { cwd, env } = startup;
  const given = [
    ...valuesOf(startup, '--plugin-dir').reverse(),
    ...(string(env.CLAUDE_CODE_PLUGIN_DIRS)?.split(delimiter) ?? []),
  ]
    .map((path) => resolve(cwd, path))
    .flatMap((folder) => [folder, ...(hasManifest(folder) ? [] : pluginsIn(folder))]);
  const amongSkills = [configFolder(env), join(cwd, '.claude')].flatMap((root) => pluginsIn(join(root, 'skills')));
  return [
    ...given.map((root) => pluginAt(root)),
    ...installed(startup),
    ...amongSkills.map((root) => pluginAt(root)),
  ].filter((it) => it.name === name);
}

const jsonIn = (...path: string[]) => fields(parseJson(readText(join(...path))?.trim() ?? ''));
const manifestOf = (root: string) => join(root, '.claude-plugin', 'plugin.json');
const hasManifest = (root: string) => existsSync(manifestOf(root));
const pluginsIn = (folder: string) =>
  (ifPresent(() => readdirSync(folder)) ?? []).map((name) => join(folder, name)).filter(hasManifest);

/** `entry` is what its marketplace says of it. Agents that are listed take the place of the usual folder. */
function pluginAt(root: string, entry: Fields = {}): Plugin {
  const manifest = jsonIn(manifestOf(root));
  const listed = [manifest.agents ?? (hasManifest(root) || !entry.agents ? 'agents' : []), entry.agents].flat();
  const agents = listed.flatMap((path) => (typeof path === 'string' ? resolve(root, path) : []));
  return { name: string(manifest.name) ?? string(entry.name) ?? basename(root), root, agents };
}

function installed(startup: Startup): Plugin[] {
  const folder = startup.env.CLAUDE_CODE_PLUGIN_CACHE_DIR || join(configFolder(startup.env), 'plugins');
  const markets = jsonIn(folder, 'known_marketplaces.json');
  const enabled = Object.assign(
    {},
    ...settingsAt(startup)
      .toReversed()
      .map((layer) => fields(layer.enabledPlugins)),
  );
  const distance = ({ projectPath }: Fields) =>
    projectPath ? (`${startup.cwd}${sep}`.startsWith(`${projectPath}${sep}`) ? 0 : 2) : 1;

  return Object.entries(fields(jsonIn(folder, 'installed_plugins.json').plugins))
    .flatMap(([id, all]) => (enabled[id] === false ? [] : [all].flat().map((it) => ({ id, install: fields(it) }))))
    .sort((a, b) => distance(a.install) - distance(b.install))
    .flatMap(({ id, install }) => {
      const [name, market = ''] = id.split('@');
      const { source, installLocation } = fields(markets[market]);
      // A marketplace in a local folder runs in place, so the installed copy may be stale.
      const local = fields(source).source === 'directory' ? string(installLocation) : undefined;
      const { plugins } = local ? jsonIn(local, '.claude-plugin', 'marketplace.json') : {};
      const entry = [plugins]
        .flat()
        .map(fields)
        .find((it) => it.name === name);
      const root =
        local && typeof entry?.source === 'string' ? resolve(local, entry.source) : string(install.installPath);
      return root ? pluginAt(root, entry ?? { ...fields(install.entryDeclarations), name }) : [];
    });
}
