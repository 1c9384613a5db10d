// Codex alone knows which hooks it loads and trusts, so it is asked.
import { readdirSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf, orElse } from '../../base/errors.ts';
import { ifPresent } from '../../base/files.ts';
import { type Fields, fields, string } from '../../base/json.ts';
import { plural } from '../../base/text.ts';
import type { Context } from '../../ledger/context.ts';
import { choicesIn } from '../../table/models.ts';
import { askJson, askServer, askText, listOf } from '../ask.ts';
import {
  type ClientDoctor,
  type Finding,
  failure,
  foreignParent,
  isRungsPlugin,
  outageFindings,
  unusable,
  warning,
} from '../doctor.ts';
import { choiceIn, configFolder, readToml } from './agents.ts';
import { whyLacking } from './offer.ts';
import { codexSamples } from './samples.ts';

export const codexDoctor: ClientDoctor = {
  spawnTools: ['collaborationspawn_agent', 'spawn_agent', 'Agent'],
  sample: (cwd) => codexSamples(cwd, 'doctor').spawn('doctor', { model: 'gpt-6.2-sol', reasoning_effort: 'high' }),
  launch: ({ command }, root) => ({ argv: [command], shell: true, env: { PLUGIN_ROOT: root } }),
  updatePlugin: 'Run `codex plugin remove rungs@rungs` and `codex plugin add rungs@rungs`, then trust it with /hooks.',

  async survey(context, isOurs) {
    const { cwd } = context.place;
    let answers: Fields[];
    try {
      answers = await askServer(
        context,
        'codex',
        ['app-server'],
        [
          { method: 'initialize', params: { clientInfo: { name: 'rungs', version: '1' } } },
          { method: 'hooks/list', params: { cwds: [cwd] } },
          { method: 'config/read', params: { cwd } },
        ],
      );
    } catch (error) {
      const problem = `Could not ask \`codex app-server\` whether it trusts the hooks (${messageOf(error)}).`;
      const fix = 'Put a current `codex` on the PATH, and check that it starts.';
      return { plugins: [], others: [], findings: [failure('client-silent', problem, fix)] };
    }

    const [listed = {}] = listOf(answers[1]?.data);
    const hooks = listOf(listed.hooks);
    const inPlugin = hooks.filter(({ pluginId }) => isRungsPlugin(string(pluginId) ?? ''));
    const ours = hooks.filter((hook) => inPlugin.includes(hook) || isOurs(string(hook.command) ?? ''));
    const config = fields(answers[2]?.config);
    const off = fields(config.features).hooks === false;
    const disabled = failure('hooks-disabled', 'The `hooks` feature is off.', 'Run `codex features enable hooks`.');
    return {
      plugins: [...new Set(inPlugin.map(({ sourcePath }) => resolve(String(sourcePath), '../..')))],
      others: hooks
        .filter((hook) => hook.eventName === 'preToolUse' && hook.enabled && !hook.async && !ours.includes(hook))
        .map((it) => ({
          file: String(it.sourcePath),
          matcher: string(it.matcher),
          line: String(it.command ?? it.key),
        })),
      findings: [
        ...(off ? [disabled] : []),
        ...modelFindings(context, config),
        ...sessionFindings(context),
        ...(await outageFindings(context, 'codex')),
        ...(await pinningRoles(context)),
      ],
      skips: (file) => (off ? [] : skipped(file, ours, listed)),
    };
  },
};

function skipped(file: string, ours: Fields[], { warnings, errors }: Fields): Finding[] {
  const real = (path: unknown) => ifPresent(() => realpathSync(String(path)));
  const hooks = ours.filter(({ sourcePath }) => real(sourcePath) === real(file));
  if (hooks.length === 0) {
    const said = [warnings, errors].flat().flatMap((it) => string(it) ?? string(fields(it).message) ?? []);
    const fix =
      'Save it as plain JSON, with no comment or byte order mark. For a project, start `codex` there and trust it.';
    return [failure('hooks-not-loaded', [`Codex does not load the hooks in ${file}.`, ...said].join(' '), fix)];
  }
  const states: [id: string, how: string, test: (hook: Fields) => boolean][] = [
    ['untrusted-hooks', 'not trusted', ({ trustStatus }) => trustStatus === 'untrusted'],
    ['modified-hooks', 'changed since it was trusted', ({ trustStatus }) => trustStatus === 'modified'],
    ['hooks-disabled', 'switched off', ({ enabled }) => enabled === false],
  ];
  return states.flatMap(([id, how, test]) => {
    const { length } = hooks.filter(test);
    const problem = `Codex skips ${plural(length, 'hook')} in ${file}: ${how}.`;
    return length > 0 ? failure(id, problem, "Start `codex`, then trust and enable Rungs' hooks with /hooks.") : [];
  });
}

/** What keeps the gate from setting the table's models, by the gate's own rule and by the client's catalogue. */
function modelFindings(context: Context, config: Fields): Finding[] {
  const { table } = context;
  const parent = string(config.model);
  const foreign = foreignParent(table, 'codex', parent);
  if (foreign.length > 0) return foreign;
  let [models, version]: [Fields[], string?] = [[]];
  try {
    version = askText(context, 'codex', ['--version']).trim().split(' ').at(-1);
    models = listOf(fields(askJson(context, 'codex', ['debug', 'models'])).models);
  } catch (error) {
    return [warning('client-silent', `Could not list Codex's models (${messageOf(error)}).`, 'Upgrade Codex.')];
  }
  const setup = { version, parent, provider: string(config.model_provider) ?? 'openai', forks: true };
  return choicesIn(table, 'codex').flatMap(({ model, effort }) => {
    const efforts = models.find(({ slug }) => slug === model)?.supported_reasoning_levels;
    const listed = efforts && (!effort || listOf(efforts).some((it) => it.effort === effort));
    const unlisted = listed ? undefined : `Codex does not list ${efforts ? `the effort ${effort} for it` : 'it'}`;
    const cause = whyLacking(setup, model, table) ?? unlisted;
    const fix =
      'Upgrade Codex, or name models in your tiers.yaml that your provider has and `codex debug models` lists.';
    return cause ? unusable(table, 'codex', model, `Rungs cannot put a spawn on ${model}: ${cause}.`, fix) : [];
  });
}

/** With no shared server, the main agent cannot be moved. */
function sessionFindings(context: Context): Finding[] {
  if (context.table.session !== 'ladder') return [];
  const features = orElse(() => askText(context, 'codex', ['features', 'list']), undefined);
  const [, isOn] = /^daemon_auto_start\s.*\b(true|false)\s*$/m.exec(features ?? '') ?? [];
  if (features === undefined || isOn === 'true') return [];
  const [cause, fix] = isOn
    ? ["Codex's shared server is switched off", 'Run `codex features enable daemon_auto_start`.']
    : ['This Codex is too old to start a shared server', 'Upgrade Codex.'];
  return [
    warning('session-watch', `${cause}, so its main agent stays on your own model, as with \`session: watch\`.`, fix),
  ];
}

async function pinningRoles({ env, place }: Context): Promise<Finding[]> {
  const files = [join(place.worktree, '.codex'), configFolder(env)]
    .map((folder) => join(folder, 'agents'))
    .flatMap((folder) => (ifPresent(() => readdirSync(folder)) ?? []).map((name) => join(folder, name)));
  const findings: Finding[] = [];
  for (const file of files.filter((it) => it.endsWith('.toml'))) {
    const pinned = Object.values(choiceIn(await readToml(file, 'model'))).join('/');
    const problem = `The role in ${file} pins ${pinned}, which outranks the rung.`;
    if (pinned) findings.push(warning('override', problem, 'Remove `model` and `model_reasoning_effort` from it.'));
  }
  return findings;
}
