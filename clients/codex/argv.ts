// What `codex` would run on when a shell line starts it.
import { join, resolve } from 'node:path';
import { type Fields, fields, string } from '../../base/json.ts';
import { placeOf } from '../../base/repository.ts';
import type { Choice } from '../../table/models.ts';
import type { Client } from '../client.ts';
import { isUnknown, lineWith, mayBeFlag, NOT_KNOWN, readFlags, settingOf, UNKNOWN } from '../launch-line.ts';
import { configFolder, readToml } from './agents.ts';

const VALUED =
  `--model|-m --config|-c --profile|-p --cd|-C --sandbox|-s --ask-for-approval|-a --image|-i --output-last-message|-o
  --output-schema --add-dir --enable --disable --color --local-provider --remote --env --base --commit --title`.split(
    /\s+/,
  );
const NO_MODEL =
  `a agents app app-server apply archive completion debug delete doctor exec-server execpolicy features git-credential help
  login logout mcp mcp-server migrate-rollouts migrate-nfs-db plugin remote-control responses-api-proxy sandbox stdio-to-uds
  tcp-tunnel unarchive update --help -h --version -V`.split(/\s+/);

export const launches: Client['launches'] = async (command, { table, ...outer }) => {
  const { flags, operands } = readFlags(command, VALUED);
  const exec = ['exec', 'e'].includes(operands[0]?.text ?? '');
  const verb = operands[Number(exec)]?.text ?? '';
  const has = (name: string) => flags.some((it) => it.name === name);
  if (NO_MODEL.some(has) || (exec ? verb === 'help' : NO_MODEL.includes(verb))) return [];
  if (!exec && verb === 'cloud' && /^(status|list|apply|diff|help)$/.test(operands[1]?.text ?? '')) return [];
  const flag = (name: string) => flags.findLast((it) => it.name === name)?.value?.text;

  // `-c key=value` takes TOML, or else plain text. With an unknown key it may set anything.
  const overrides = flags.flatMap((it) => {
    const [, key = '', value = UNKNOWN] =
      (it.name === '--config' && /^\s*([^=]*?)\s*(?:=\s*["']?(.*?)["']?\s*)?$/s.exec(it.value?.text ?? '')) || [];
    return key ? { flag: it, key: isUnknown(key) ? 'model' : key, value: isUnknown(key) ? UNKNOWN : value } : [];
  });
  const given: Fields = Object.fromEntries(overrides.map(({ key, value }) => [key, value]));

  const { cwd: start, env } = settingOf(command, outer.cwd, outer.env);
  const cwd = start && resolve(start, flag('--cd') ?? '.');
  const read = (path?: string) => (path === undefined || isUnknown(path) ? { model: UNKNOWN } : readToml(path, ''));
  const user = has('--ignore-user-config') ? {} : await read(join(configFolder(env), 'config.toml'));
  const profile = flag('--profile') ?? string(given.profile) ?? string(fields(user).profile);
  const layers: Fields[] = [
    given,
    await read(cwd && !isUnknown(cwd) ? join(placeOf(cwd).worktree, '.codex/config.toml') : undefined),
    profile
      ? {
          ...fields(fields(fields(user).profiles)[profile]),
          ...(await read(join(configFolder(env), `${profile}.config.toml`))),
        }
      : {},
    user,
  ];
  const setting = (key: string) => layers.map((layer) => string(layer[key])).find(Boolean);

  const named = (verb === 'review' ? setting('review_model') : undefined) ?? flag('--model') ?? string(given.model);
  // A session that is taken up again brings its own model.
  const open = ['resume', 'fork', 'queue'].includes(verb) || operands.some(mayBeFlag);
  const implied = {
    model: named ?? (open ? UNKNOWN : setting('model')),
    effort: setting('model_reasoning_effort') ?? table.models.codex.default_effort,
  };

  const choosing = [
    ...flags.filter(({ name }) => name === '--model'),
    ...overrides.filter(({ key }) => /^(review_)?model(_reasoning_effort)?$/.test(key)).map((it) => it.flag),
  ];
  const retry = ({ model, effort }: Choice) => {
    const added = `-c ${verb === 'review' ? `review_model=${model} -c ` : ''}model=${model} -c model_reasoning_effort=${effort}`;
    return `Run this instead: \`${lineWith(command, choosing, added, exec ? operands[0]?.at : 0)}\``;
  };
  const type = verb === 'review' ? 'reviewer' : undefined;
  if (isUnknown(implied.model) || isUnknown(implied.effort))
    return [{ asked: {}, implied: {}, type, unknown: NOT_KNOWN, retry }];
  const elsewhere = has('--oss') ? (implied.model ?? 'a local model') : setting('model_provider') && implied.model;
  return [{ asked: named ? implied : {}, implied, type, parentModel: elsewhere, retry }];
};
