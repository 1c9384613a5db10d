// Finds each install of Rungs in a client, and checks it: its entries, its runtime, and a real run of its hook.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { ifPresent, readText } from '../../base/files.ts';
import { some } from '../../base/text.ts';
import { type ClientDoctor, type Finding, failure, warning } from '../../clients/doctor.ts';
import { type Entry, type Host, type Listed, SCOPES } from '../../clients/settings.ts';
import { SETTINGS } from '../../clients/setup.ts';
import type { Context } from '../../ledger/context.ts';
import type { ClientName } from '../../table/names.ts';
import { hooksIn, withEntries } from '../entries.ts';
import { planModule } from '../module.ts';
import { runtimeFiles } from '../runtime.ts';
import { recordedNode, scriptsFor } from '../scripts.ts';
import { type Site, siteOf } from '../sites.ts';
import { probe } from './probe.ts';

export interface Install {
  kind: 'user' | 'project' | 'plugin';
  file: string;
  /** Whether its hook held a sample spawn. */
  held: boolean;
  /** It has the in-process module. */
  module?: boolean;
  findings: Finding[];
}

export interface Examined {
  name: ClientName;
  doctor: ClientDoctor;
  context: Context;
  host: Host;
}

export function installsIn(examined: Examined, plugins: string[]): Install[] {
  const { name, host, context } = examined;
  const sites = SCOPES.map((scope) => siteOf(host, name, scope, context.env, context.place.cwd));
  // In the home folder both scopes may name one file.
  const distinct = sites.filter(({ file }, at) => sites.findIndex((it) => it.file === file) === at);
  return [
    ...distinct.flatMap((site) => inSettings(examined, site)),
    ...plugins.map((root) => inPlugin(examined, root)),
  ];
}

function inSettings(examined: Examined, site: Site): Install[] {
  const { file, scope, client, host, name } = site;
  const fix = `Run \`${examined.context.rungs} install --client ${name} --scope ${scope}\`.`;
  let [text, outdated] = ['', false];
  let hooks: Listed[];
  try {
    text = readText(file) ?? '';
    hooks = hooksIn(site, text).filter(({ moment }) => moment);
    if (hooks.length === 0) return [];
    outdated = withEntries(site, text) !== text;
  } catch (error) {
    return [{ kind: scope, file, held: false, findings: [unreadable(error)] }];
  }

  const findings = missingEntries(client.entries, hooks, file, fix);
  if (outdated && findings.length === 0) {
    findings.push(warning('outdated-entries', `${file} has entries that this Rungs would write differently.`, fix));
  }
  // The scripts record the Node that installed them, which need not be this one.
  const bare = (script = '') => script.replace(/^(node=|set "RUNGS_NODE=).*/m, '');
  const scripts = Object.entries(scriptsFor(host)).filter(([path, script]) => bare(readText(path)) !== bare(script));
  const module = planModule(site, false) && planModule(site, true);
  const stale = [...staleFiles(host.home), ...scripts.map(([path]) => path)];
  if (module?.kind === 'write') stale.push(module.folder);
  findings.push(...staleRuntime(stale, 'Run `rungs install` from the newer of the two.'));

  // A project's file may have come with a clone, so only the command that the installer writes is run from it.
  const { command, args = [] } = client.run(host, 'spawn');
  const hook = hooks.find(({ moment }) => moment === 'spawn');
  if (
    hook &&
    scope === 'project' &&
    JSON.stringify([hook.command, hook.args ?? []]) !== JSON.stringify([command, args])
  ) {
    findings.push(failure('foreign-entries', `${file} names another copy of Rungs, which was not run.`, fix));
    return [{ kind: scope, file, held: false, findings }];
  }
  const node = recordedNode(host.home);
  const install = { kind: scope, file, findings, module: module !== undefined };
  if (!node || existsSync(node)) return [tried(examined, install, hook, fix)];

  const problem = `The Node that installed Rungs, ${node}, is gone. Each hook has to look for another, and a client may not find the one on your PATH.`;
  findings.push(warning('node-gone', problem, fix));
  // A client that was not started from this shell does not have its PATH.
  const context = { ...examined.context, env: { ...examined.context.env, PATH: '/usr/bin:/bin' } };
  return [tried({ ...examined, context }, install, hook, fix)];
}

function inPlugin(examined: Examined, root: string): Install {
  const client = SETTINGS[examined.name];
  const file = join(root, client.plugin.file);
  const fix = examined.doctor.updatePlugin;
  let hooks: Listed[];
  try {
    hooks = hooksIn({ file, client, host: examined.host }, readText(file) ?? '');
  } catch (error) {
    return { kind: 'plugin', file, held: false, findings: [{ ...unreadable(error), fix }] };
  }
  const named = hooks.map((hook) => ({ ...hook, moment: hook.line.split(' ').at(-1) }));
  const findings = [...missingEntries(client.entries, named, file, fix), ...staleRuntime(staleFiles(root), fix)];
  const hook = named.find(({ moment }) => moment === 'spawn');
  return tried(examined, { kind: 'plugin', file, findings, module: true }, hook, fix, root);
}

function tried(
  { doctor, context }: Examined,
  install: Omit<Install, 'held'>,
  hook: Listed | undefined,
  fix: string,
  root?: string,
): Install {
  const fault = hook && probe(doctor, hook, root, context.env);
  if (!fault) return { ...install, held: Boolean(hook) };
  const problem = `The hook in ${install.file} did not hold a sample spawn (${fault}).`;
  const broken = failure('hook-fails', problem, `Check that Node is on the PATH. ${fix}`);
  return { ...install, held: false, findings: [broken, ...install.findings] };
}

function missingEntries(entries: Entry[], hooks: Listed[], file: string, fix: string): Finding[] {
  const key = ({ event, matcher, moment }: Entry | Listed) => [event, matcher, moment].join();
  const missing = entries
    .filter((entry) => !hooks.some((hook) => key(hook) === key(entry)))
    .map(({ event, matcher = '' }) => `${event} ${matcher}`.trim());
  return missing.length > 0 ? [failure('missing-entries', `${file} lacks Rungs' hook for ${some(missing)}.`, fix)] : [];
}

const staleFiles = (top: string) =>
  runtimeFiles().flatMap(({ name, bytes }) =>
    ifPresent(() => readFileSync(join(top, name)))?.equals(bytes) ? [] : join(top, name),
  );

const staleRuntime = (paths: string[], fix: string) =>
  paths.length > 0
    ? [warning('stale-runtime', `The installed Rungs differs from this one: ${some(paths, 2)}.`, fix)]
    : [];

const unreadable = (error: unknown) =>
  failure('bad-settings', messageOf(error).replace(/ Nothing was changed.*/, ''), 'Mend the file.');
