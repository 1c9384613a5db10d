import { join } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { type Fields, fields, string } from '../../base/json.ts';
import type { Table } from '../../table/schema.ts';
import { askJson, askText, listOf } from '../ask.ts';
import { type ClientDoctor, type Finding, failure, isRungsPlugin, outageFindings, warning } from '../doctor.ts';
import { isBefore } from '../version.ts';
import { layerFindings, layerOf, layersOf } from './doctor-settings.ts';
import { AGENT_TAKES_EFFORT } from './offer.ts';
import { claudeSamples } from './samples.ts';

export const claudeDoctor: ClientDoctor = {
  spawnTools: ['Agent', 'Task'],
  sample: (cwd) => claudeSamples(cwd, 'doctor').spawn('doctor', { model: 'opus', effort: 'high' }),
  launch: ({ command, args }, root = '') => ({
    argv: [command, ...(args ?? []).map((it) => it.replaceAll(`\${CLAUDE_PLUGIN_ROOT}`, () => root))],
    shell: !args,
    env: { CLAUDE_PLUGIN_ROOT: root },
  }),
  updatePlugin: 'Run `claude plugin marketplace update rungs`, then `claude plugin update rungs@rungs`.',

  async survey(context, isOurs) {
    const layers = layersOf(context);
    const findings: Finding[] = [...layerFindings(layers, context), ...(await outageFindings(context, 'claude'))];
    let plugins: Fields[] = [];
    try {
      findings.push(...versionFindings(askText(context, 'claude', ['--version']).split(' ')[0], context.table));
      plugins = listOf(askJson(context, 'claude', ['plugin', 'list', '--json'])).filter(({ enabled }) => enabled);
    } catch (error) {
      const problem = `Could not ask \`claude\` for its version and plugins (${messageOf(error)}), so they were not checked.`;
      findings.push(warning('client-silent', problem, 'Put a current `claude` on the PATH.'));
    }
    // A folder that loads by itself may have come with a clone, so its commands are never run from here.
    const ours = plugins.filter(({ id }) => isRungsPlugin(String(id)) && id !== 'rungs@skills-dir');
    const theirs = rootsOf(plugins.filter((it) => !ours.includes(it)));
    const others = [...layers, ...theirs.map((root) => layerOf(join(root, 'hooks', 'hooks.json')))].flatMap(
      ({ file, settings }) =>
        listOf(fields(settings.hooks).PreToolUse).flatMap(({ matcher, hooks }) =>
          listOf(hooks)
            .filter((hook) => !hook.async)
            .map(({ command, url, type, args = [] }) => [command ?? url ?? type, args].flat().join(' '))
            .filter((line) => !isOurs(line))
            .map((line) => ({ file, matcher: string(matcher), line })),
        ),
    );
    return { plugins: rootsOf(ours), others, findings };
  },
};

/** The oldest version in which the module is known to move the main agent. */
const MODULE_STEERS = '2.1.358';

function versionFindings(version: string | undefined, { session }: Table): Finding[] {
  const unmoved = `\`session\` is ladder, but Claude Code ${version} may not run Rungs' module, and then its main agent is only watched.`;
  const problem = `Claude Code ${version} takes no effort for a sub-agent, so Rungs sets only the model.`;
  const fix = 'Run `claude update`.';
  return [
    ...(isBefore(version, AGENT_TAKES_EFFORT) ? [failure('old-client', problem, fix)] : []),
    ...(session === 'ladder' && isBefore(version, MODULE_STEERS) ? [warning('session-watch', unmoved, fix)] : []),
  ];
}

/** A plugin from a marketplace on this disk runs where it stands, not from its copy. */
const rootsOf = (plugins: Fields[]) => [
  ...new Set(plugins.flatMap(({ readFromFolder, installPath }) => string(readFromFolder) ?? string(installPath) ?? [])),
];
