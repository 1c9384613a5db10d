// What in Claude Code's settings and environment switches hooks off or outranks their choice.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { ifPresent, readText } from '../../base/files.ts';
import type { Env } from '../../base/home.ts';
import { type Fields, fields, string } from '../../base/json.ts';
import type { Context } from '../../ledger/context.ts';
import { choicesIn, familyOf, locate } from '../../table/models.ts';
import { type Finding, failure, foreignParent, unusable, warning } from '../doctor.ts';
import { familyName } from './offer.ts';
import { configFolder, managedFolder } from './startup.ts';

interface Layer {
  file: string;
  settings: Fields;
  managed?: boolean;
}

type Where = Pick<Context, 'env' | 'place' | 'table'>;

/** The strongest first. */
export function layersOf({ env, place }: Where, managed = managedFolder): Layer[] {
  const parts = (ifPresent(() => readdirSync(join(managed, 'managed-settings.d'))) ?? [])
    .filter((name) => name.endsWith('.json'))
    .map((name) => join('managed-settings.d', name));
  return [
    ...[...parts.sort().reverse(), 'managed-settings.json'].map((it) => ({
      ...layerOf(join(managed, it)),
      managed: true,
    })),
    ...['settings.local.json', 'settings.json'].map((name) => layerOf(join(place.worktree, '.claude', name))),
    layerOf(join(configFolder(env), 'settings.json')),
  ];
}

export const layerOf = (file: string): Layer => ({ file, settings: fields(parse(readText(file)?.trim() ?? '')) });

export const layerFindings = (layers: Layer[], where: Where): Finding[] => [
  ...switches(layers),
  ...overrides(layers, where),
  ...limits(layers, where),
  ...advisor(layers, where),
];

const setting = (layers: Layer[], key: string) => layers.find(({ settings }) => settings[key] !== undefined);

function switches(layers: Layer[]): Finding[] {
  const managed = layers.filter((it) => it.managed);
  return Object.entries({ disableAllHooks: layers, allowManagedHooksOnly: managed }).flatMap(([key, among]) => {
    const layer = setting(among, key);
    if (layer?.settings[key] !== true) return [];
    const fix = layer.managed ? 'Ask your administrator to lift it.' : 'Remove it.';
    return failure('hooks-disabled', `${key} in ${layer.file} switches Rungs' hooks off.`, fix);
  });
}

function overrides(layers: Layer[], { env, table }: Where): Finding[] {
  // A settings file's `env` outranks the environment.
  const sources = [
    ...layers.map(({ file, settings }) => ({ file, settings: fields(settings.env) })),
    { file: 'the environment', settings: env },
  ];
  const value = (name: string) => String(setting(sources, name)?.settings[name] ?? '').trim();
  const isOn = (name: string) => /^(1|true|yes|on)$/i.test(value(name));
  const found: Finding[] = [];
  const report = (level: typeof failure, name: string, effect: string, id = 'override') => {
    const { file } = setting(sources, name) ?? {};
    if (value(name)) found.push(level(id, `${name}=${value(name)} in ${file} ${effect}.`, `Remove it from ${file}.`));
  };

  for (const name of ['CLAUDE_CODE_SIMPLE', 'CLAUDE_CODE_SAFE_MODE'].filter(isOn)) {
    report(failure, name, "switches Rungs' hooks off", 'hooks-disabled');
  }
  if (isOn('CLAUDE_CODE_SUBAGENT_MODEL_FORCE')) {
    report(failure, 'CLAUDE_CODE_SUBAGENT_MODEL_FORCE', "outranks the rung's model");
  }
  report(warning, 'CLAUDE_CODE_SUBAGENT_MODEL', 'picks the model of each spawn that Rungs leaves alone');
  report(failure, 'CLAUDE_CODE_EFFORT_LEVEL', "outranks the rung's effort");
  const all: Env = Object.assign({}, ...sources.toReversed().map(({ settings }) => settings));
  const named = (model?: string) => familyName(model, all);
  const parent = value('ANTHROPIC_MODEL') || string(setting(layers, 'model')?.settings.model);
  found.push(...foreignParent(table, 'claude', named(parent)));
  const families = Object.keys(table.models.claude.families);
  for (const family of families) {
    const name = `ANTHROPIC_DEFAULT_${family.toUpperCase()}_MODEL`;
    const real = familyOf(table, 'claude', named(value(name)) ?? '');
    if (real !== family) report(families.includes(real) ? failure : warning, name, `runs in the place of ${family}`);
  }
  return found;
}

/** The API asks an advisor within a request, where no hook can hold it. */
function advisor(layers: Layer[], { table }: Where): Finding[] {
  const layer = setting(layers, 'advisorModel');
  const model = string(layer?.settings.advisorModel);
  const rung = table.rungs[locate(table, 'claude', 'write', { model }, 0)?.rung ?? -1];
  if (!rung?.needs_grant) return [];
  const problem = `advisorModel in ${layer?.file} is ${model}. That is ${rung.name}, which needs a grant, but any agent can ask an advisor with none.`;
  return [
    warning(
      'dear-advisor',
      problem,
      'Choose a cheaper one with /advisor. Its tokens are in the bill, and count toward the limits.',
    ),
  ];
}

function limits(layers: Layer[], { table }: Where): Finding[] {
  const choices = choicesIn(table, 'claude');
  const found: Finding[] = [];
  const cap = setting(layers, 'maxEffortLevel');
  const level = (effort: unknown) => table.efforts.indexOf(String(effort));
  const most = level(cap?.settings.maxEffortLevel);
  if (cap && most >= 0 && choices.some(({ effort }) => level(effort) > most)) {
    const problem = `maxEffortLevel in ${cap.file} holds the higher rungs at ${table.efforts[most]}.`;
    found.push(warning('override', problem, 'Remove it, or lower those efforts in your tiers.yaml.'));
  }

  // Lists merge, unless an administrator has set one.
  const lists = layers.filter(({ settings }) => Array.isArray(settings.availableModels));
  const inForce = lists.some((it) => it.managed) ? lists.filter((it) => it.managed) : lists;
  const family = (model: unknown) => familyOf(table, 'claude', String(model));
  const allowed = inForce.flatMap(({ settings }) => settings.availableModels).map(family);
  for (const model of new Set(inForce.length > 0 ? choices.map((it) => it.model) : [])) {
    if (allowed.includes(family(model))) continue;
    const problem = `availableModels in ${inForce[0]?.file} leaves out ${model}, so Rungs cannot put a spawn on it.`;
    const fix = `Add ${model} to the list, or name another model in your tiers.yaml.`;
    found.push(unusable(table, 'claude', model, problem, fix));
  }
  return found;
}
