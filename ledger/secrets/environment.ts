// The variables that a process which Rungs starts may see.
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { readText } from '../../base/files.ts';
import { type Env, userHome } from '../../base/home.ts';
import { fields } from '../../base/json.ts';
import type { Where } from './find.ts';

type Child = 'claude' | 'codex' | 'check' | 'classifier';

/** For delivering and exporting, which only Rungs does. */
const OURS =
  /^((GH|GITHUB)_(ENTERPRISE_)?TOKEN|ACTIONS_(RUNTIME_TOKEN|ID_TOKEN_REQUEST_\w+)|OTEL_EXPORTER_OTLP_(\w+_)?HEADERS)$/i;
const SIGN_IN = {
  claude:
    /^(ANTHROPIC_\w*(KEY|TOKEN|HEADERS)|CLAUDE_(CODE_)?\w*(API_KEY|TOKEN|KEY_PASSPHRASE)|AWS_BEARER_TOKEN_BEDROCK)$/i,
  codex: /^((AZURE_)?OPENAI_\w*(KEY|TOKEN)|CODEX_\w*(KEY|TOKEN)|AWS_BEARER_TOKEN_BEDROCK)$/i,
};
/** A header, a helper, or an address with a password in it. */
const GIT_CREDENTIAL = /extraheader|^'?credential\.|askpass|:\/\/[^/\s]*:[^/\s]*@|https?:\/\/[^/\s]*@/i;
/** A shorter value may be another variable's by chance. */
const MIN_TOKEN_CHARS = 12;

export function environmentFor({ table, env }: Where, child: Child): Env {
  const all = Object.entries(withoutGitCredentials(env));
  const ours = all.flatMap(([name, value = '']) => (OURS.test(name) && value.length >= MIN_TOKEN_CHARS ? value : []));
  const provider = codexProviderVariables(env);
  const signsIn = (client: Child, name: string) =>
    (client === 'claude' && SIGN_IN.claude.test(name)) ||
    (client === 'codex' && (SIGN_IN.codex.test(name) || provider.includes(name)));
  const secretName = new RegExp(table.escalate.secret_names, 'i');
  const isWithheld = (name: string, value = '') =>
    OURS.test(name) ||
    ours.some((token) => value.includes(token)) ||
    signsIn('claude', name) ||
    signsIn('codex', name) ||
    (child === 'classifier' && (secretName.test(name) || name === 'GIT_CONFIG_COUNT'));
  return Object.fromEntries(all.filter(([name, value]) => signsIn(child, name) || !isWithheld(name, value)));
}

/** Git refuses to run if one of its numbered settings is missing, so those that stay are numbered again. */
function withoutGitCredentials(env: Env): Env {
  const { GIT_CONFIG_COUNT: count, GIT_CONFIG_PARAMETERS: parameters, ...rest } = env;
  const numbered = /^GIT_CONFIG_(KEY|VALUE)_\d+$/;
  const settings = Array.from({ length: Math.min(Number(count) || 0, Object.keys(env).length) }, (_, at) => ({
    key: env[`GIT_CONFIG_KEY_${at}`] ?? '',
    value: env[`GIT_CONFIG_VALUE_${at}`] ?? '',
  })).filter(({ key, value }) => key && !GIT_CREDENTIAL.test(`${key}=${value}`));
  const kept = parameters?.match(/(?:'[^']*'|\\.|=)+/g)?.filter((setting) => !GIT_CREDENTIAL.test(setting)) ?? [];
  return Object.fromEntries([
    ...Object.entries(rest).filter(([name]) => !numbered.test(name)),
    ...settings.flatMap(({ key, value }, at) => [
      [`GIT_CONFIG_KEY_${at}`, key],
      [`GIT_CONFIG_VALUE_${at}`, value],
    ]),
    ...(settings.length > 0 ? [['GIT_CONFIG_COUNT', String(settings.length)]] : []),
    ...(kept.length > 0 ? [['GIT_CONFIG_PARAMETERS', kept.join(' ')]] : []),
  ]);
}

/** Codex signs in to a provider of the person's own with whichever variables its settings name. */
function codexProviderVariables(env: Env): unknown[] {
  try {
    const config = parse(readText(join(env.CODEX_HOME || join(userHome(env), '.codex'), 'config.toml')) ?? '');
    const chosen = fields(fields(config.profiles)[String(config.profile)]).model_provider ?? config.model_provider;
    const provider = fields(fields(config.model_providers)[String(chosen)]);
    return [provider.env_key, ...Object.values(fields(provider.env_http_headers))];
  } catch {
    // Codex itself says what is wrong with its settings, and no other child needs them.
    return [];
  }
}
