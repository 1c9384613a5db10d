import { existsSync } from 'node:fs';
import { rungsCommand } from '../base/command.ts';
import { Refusal } from '../base/errors.ts';
import { readText } from '../base/files.ts';
import { rungsHome } from '../base/home.ts';
import { parseJson } from '../base/json.ts';
import { markerIn } from '../clients/index.ts';
import { SCOPES } from '../clients/settings.ts';
import { SETTINGS } from '../clients/setup.ts';
import { apply, type Change, checkWritable, planInstall, planUninstall } from '../install/change.ts';
import { movedHooks } from '../install/entries.ts';
import { applyModule, checkModule, type ModuleChange, planModule } from '../install/module.ts';
import { readOrigins } from '../install/origin.ts';
import { installRuntime } from '../install/runtime.ts';
import { thisHost } from '../install/scripts.ts';
import { installedClients, siteOf } from '../install/sites.ts';
import { homeTable, loadTable } from '../table/layers.ts';
import { type Modes, setModes } from '../table/mode.ts';
import { CLIENTS, type ClientName } from '../table/names.ts';
import { readYaml } from '../table/yaml.ts';
import { mindServers } from './minder.ts';
import { confirm, requirePerson } from './person.ts';

export interface InstallOptions extends Modes {
  client?: ClientName;
  scope?: (typeof SCOPES)[number];
  module?: boolean;
  yes?: boolean;
  dryRun?: boolean;
}

export async function install(options: InstallOptions): Promise<void> {
  const { env, host, name, scope = 'user' } = read(options);
  const { home } = host;
  const { mode, session } = options;
  // A person's own script may install, with no terminal.
  if (session && markerIn(env)) requirePerson('install --session');
  const names = name ? [name] : installedClients(env);
  if (names.length === 0) {
    throw new Refusal(
      'Found neither Claude Code nor Codex. Install one, or name it with --client claude or --client codex.',
    );
  }
  const changes = names.map((each) => planInstall(siteOf(host, each, scope, env, process.cwd())));
  const modules = changes.flatMap((site) => planModule(site, options.module !== false) ?? []);
  // A table that cannot take the mode is refused before anything changes.
  if (mode || session) readYaml({ file: homeTable(home), text: readText(homeTable(home)) ?? '' });

  for (const change of changes) console.log(describe(change));
  for (const module of modules) console.log(describeModule(module));
  console.log(`Rungs itself is copied to ${home}.`);
  if (mode) console.log(`The mode is set to ${mode} in ${homeTable(home)}.`);
  if (session) console.log(`The main agent's setting, \`session\`, is set to ${session} in ${homeTable(home)}.`);
  if (!(await agreed(options))) return;

  changes.forEach(checkWritable);
  modules.forEach(checkModule);
  installRuntime(host);
  await setModes(home, options);
  const { table, errors } = await loadTable({ home, env });
  for (const change of changes) await apply(change);
  modules.forEach(applyModule);
  await mindServers({ home, env, table });

  const rungs = rungsCommand(home);
  const advice = {
    warn: `no spawn is changed, and Rungs tells you what it would have done. To let it choose the model, run \`${rungs} mode enforce\``,
    enforce: `Rungs chooses ${table.session === 'ladder' ? "the main agent's and " : ''}each sub-agent's model. To have it only watch, run \`${rungs} mode warn\``,
  };
  console.log(`\nInstalled. The mode is ${table.mode}: ${advice[table.mode]}.`);
  for (const error of errors) console.error(error);
  for (const change of changes)
    console.log([change.client.nextStep(scope), ...moved(change), ...notPlain(change)].join('\n'));
}

/** With no scope it clears every file that Rungs was installed in. */
export async function uninstall(options: InstallOptions): Promise<void> {
  const { env, host, name, scope } = read(options);
  const here = CLIENTS.flatMap((each) =>
    (scope ? [scope] : SCOPES).map((at) => siteOf(host, each, at, env, process.cwd())),
  );
  const recorded = scope ? [] : readOrigins(host.home).map((it) => ({ ...it, host, client: SETTINGS[it.name] }));
  const sites = new Map([...here, ...recorded].map((site) => [site.file, site]));
  const chosen = [...sites.values()].filter((site) => !name || site.name === name);
  const changes = chosen.map(planUninstall).filter(({ before, after }) => before !== after);
  const modules = chosen.flatMap((site) => planModule(site, false) ?? []);
  const others = readOrigins(host.home).filter(
    ({ file }) => existsSync(file) && !changes.some((it) => it.file === file),
  );
  for (const it of others) console.log(`Rungs stays in ${it.file} (--client ${it.name} --scope ${it.scope}).`);
  if (changes.length + modules.length === 0) return console.log('Rungs has no hooks to remove here.');

  for (const change of changes) console.log(describe(change));
  for (const module of modules) console.log(describeModule(module));
  if (!(await agreed(options))) return;
  changes.forEach(checkWritable);
  modules.forEach(checkModule);
  modules.forEach(applyModule);
  // Two of the files may be links to one, so each is read again.
  for (const change of changes) await apply(planUninstall(change));
  console.log(`\nUninstalled. The ledger and your table stay in ${host.home}; delete that folder to remove them.`);
  for (const line of changes.flatMap(moved)) console.log(line);
}

function read({ client, scope }: InstallOptions) {
  const { env } = process;
  return { env, host: thisHost(rungsHome(env)), name: client, scope };
}

function describe({ kind, client, host, file, before, after }: Change): string {
  const head = `${client.title}: ${file}`;
  if (before === after) return `${head} is up to date.`;
  if (after === undefined) return `${head} holds only Rungs' hooks, and is removed.`;
  if (kind === 'uninstall') return `${head} loses Rungs' hooks, and keeps the rest.`;
  const rows = client.entries.map(({ event, matcher = '', moment }) => {
    const { command, args = [] } = client.run(host, moment);
    return [`${event} ${matcher}`, [command, ...args].join(' ')] as const;
  });
  const width = Math.max(...rows.map(([when]) => when.length));
  const title = `${head} ${before === undefined ? 'is created with' : 'keeps what it has, and gets'} these hooks:`;
  return [title, ...rows.map(([when, line]) => `  + ${when.padEnd(width)}  ${line}`)].join('\n');
}

const describeModule = ({ kind, folder }: ModuleChange): string =>
  ({
    write: `${folder} gets the in-process module. --no-module leaves it out.`,
    current: `${folder} is up to date.`,
    remove: `${folder} holds the in-process module, and is removed.`,
    foreign: `${folder} is not Rungs', so it stays and the hooks work without the module. To add that, move the folder and install again.`,
  })[kind];

function moved(change: Change): string[] {
  const { client, file, before = '', after = '' } = change;
  const lines = client.whenMoved ? movedHooks(change, before, after) : [];
  return lines.map((line) => `The hook \`${line}\` has moved up in ${file}. ${client.whenMoved}`);
}

const notPlain = ({ client, file, after = '' }: Change): string[] =>
  client.whenNotPlain && !parseJson(after)
    ? [`${file} has a comment or a byte order mark. ${client.whenNotPlain}`]
    : [];

async function agreed({ yes, dryRun }: InstallOptions): Promise<boolean> {
  if (dryRun) console.log('This was a dry run: nothing was changed.');
  if (dryRun || yes || !process.stdin.isTTY || !process.stdout.isTTY) return !dryRun;
  if (await confirm('Go ahead?')) return true;
  throw new Refusal('Nothing was changed.');
}
