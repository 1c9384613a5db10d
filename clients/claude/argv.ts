// What `claude` would run on when a shell line starts it.
import type { Env } from '../../base/home.ts';
import { fields, string } from '../../base/json.ts';
import { type Choice, familyOf } from '../../table/models.ts';
import type { Client } from '../client.ts';
import { isUnknown, lineWith, mayBeFlag, NOT_KNOWN, readFlags, settingOf, UNKNOWN } from '../launch-line.ts';
import { definitionOf } from './definitions.ts';
import { familyName } from './offer.ts';
import { settingsOf } from './startup.ts';

const CHOOSING = ['--model', '--effort', '--fallback-model'];
const VALUED = [
  ...CHOOSING,
  ...`--settings --setting-sources --agent --agents --add-dir --allowedTools|--allowed-tools --disallowedTools|--disallowed-tools --tools
  --system-prompt --append-system-prompt --output-format --input-format --json-schema --max-budget-usd --max-turns --mcp-config --name|-n
  --permission-mode --plugin-dir --session-id --debug-file --betas --file`.split(/\s+/),
];
const NO_MODEL =
  `accept-program agents attach auth auto-mode config daemon doctor gateway import install kill logs mcp plugin plugins project
  purge respawn rm setup-token stop update upgrade --help -h --version -v`.split(/\s+/);
/** A session that is taken up again may bring its own model. */
const RESUMING = ['--resume', '-r', '--continue', '-c', '--from-pr', '--teleport'];

export const launches: Client['launches'] = async (command, { table, ...outer }) => {
  const { flags, operands } = readFlags(command, VALUED);
  const has = (names: string[]) => flags.some(({ name }) => names.includes(name));
  if (has(NO_MODEL) || (NO_MODEL.includes(operands[0]?.text ?? '') && !has(['-p', '--print']))) return [];
  const flag = (name: string) => flags.findLast((it) => it.name === name)?.value?.text;

  const { cwd, env: shellEnv } = settingOf(command, outer.cwd, outer.env);
  const layers = settingsOf(flag('--settings'), flag('--setting-sources'), cwd, shellEnv);
  const env: Env = Object.assign({}, shellEnv, ...layers.toReversed().map((layer) => fields(layer.env)));
  const setting = (key: string) => layers.map((layer) => string(layer[key])).find(Boolean);
  const agentName = flag('--agent') ?? setting('agent');
  const startup = { cwd: cwd ?? outer.cwd, env, argv: command.words.map(({ text }) => text) };
  const agent: Choice = agentName ? (definitionOf(agentName, startup) ?? { model: UNKNOWN }) : {};

  const named =
    flag('--model') ?? (command.env.ANTHROPIC_MODEL === undefined ? undefined : string(env.ANTHROPIC_MODEL));
  const open = has(RESUMING) || operands.some(mayBeFlag);
  const own = agent.model === 'inherit' ? undefined : agent.model;
  const model = named ?? (open ? UNKNOWN : (own ?? string(env.ANTHROPIC_MODEL) ?? setting('model')));
  const forced = string(env.CLAUDE_CODE_EFFORT_LEVEL);
  const effort =
    forced ?? flag('--effort') ?? agent.effort ?? setting('effortLevel') ?? table.models.claude.default_effort;

  const retry = (runs: Choice) => {
    const line = lineWith(
      command,
      flags.filter(({ name }) => CHOOSING.includes(name)),
      `--model ${runs.model} --effort ${runs.effort}`,
    );
    return `Run this instead: \`${forced ? `CLAUDE_CODE_EFFORT_LEVEL=${runs.effort} ` : ''}${line}\``;
  };
  const elsewhere = env.ANTHROPIC_BASE_URL && !isUnknown(model) ? model : undefined;
  return [model, ...(flag('--fallback-model')?.split(',') ?? [])].map((name, at) => {
    const alias =
      name && name.toLowerCase() === familyOf(table, 'claude', name)
        ? string(env[`ANTHROPIC_DEFAULT_${name.toUpperCase()}_MODEL`])
        : undefined;
    const implied = { model: familyName(alias ?? name?.trim(), env), effort };
    if (isUnknown(implied.model) || isUnknown(effort)) return { asked: {}, implied: {}, unknown: NOT_KNOWN, retry };
    return {
      asked: named || at > 0 ? implied : {},
      implied,
      type: agentName,
      parentModel: elsewhere && implied.model,
      retry,
    };
  });
};
