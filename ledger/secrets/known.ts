// Secrets that are known by their value, from the environment and from files.
import type { Env } from '../../base/home.ts';
import type { SecretFile } from './files.ts';
import { isCommonplace, isRandom } from './looks.ts';
import { type Pair, pairsIn } from './pairs.ts';
import { URL_PASSWORD } from './shapes.ts';
import type { Span } from './spans.ts';

export type Known = Pick<Span, 'name' | 'sure'> & { value: string };

/** Such a variable says something about a secret, or only sounds like one. */
const DESCRIBES =
  /author(?!iz)|keyboard|keymap|tokenizer|^git_config_key|(sort|partition|primary|cache)_key|[_.-](name|user(name)?|e?mail|ids?|ur[il]|host|domain|endpoint|issuer|audience|realm|region|path|file|dir|sock|type|provider|backend|driver|store|method|mode|scopes?|prefix|header|algorithm|ttl|expiry|expires_in|version)$/i;
const PUBLIC = /public|publishable/i;
/** A password that is also the name of the user or the database is a default. */
const USERS = /(user(name)?|name|db|database)$/i;

export function knownSecrets(secretName: RegExp, env: Env, files: SecretFile[]): Known[] {
  const read = files.map((file) => ({ ...file, pairs: pairsIn(file.text) }));
  const variables = Object.entries(env).map(([name, value = '']): Pair => [name, value.trim()]);
  const users = [...variables, ...read.flatMap(({ pairs }) => pairs)].filter(([name]) => USERS.test(name));
  const defaults = new Set([...users.map(([, value]) => value), ...copiedValues(read)]);

  function secretsOf([key, value]: Pair, file?: string): Known[] {
    const name = file ? (key ? `${key} in ${file}` : file) : key;
    const named = !key || (secretName.test(key) && !DESCRIBES.test(key));
    const isUrl = /^[\w+:]+:\/\//.test(value);
    const whole = !isUrl && !PUBLIC.test(key) && (named || (file && /^\S{20,}$/.test(value) && isRandom(value)));
    return [
      ...(whole ? linesOf(value).map((line) => ({ name, value: line, sure: named })) : []),
      ...partsOf(value, named || Boolean(file)).map((part) => ({ name, value: part, sure: named || !isRandom(part) })),
      ...(isUrl ? passwordsIn(value).map((part) => ({ name, value: part, sure: true })) : []),
    ];
  }
  return [
    ...variables.flatMap((pair) => secretsOf(pair)),
    ...read.flatMap(({ name, shared, pairs }) => (shared ? [] : pairs.flatMap((pair) => secretsOf(pair, name)))),
  ].filter(({ value }) => !isCommonplace(value) && (!defaults.has(value) || isRandom(value)));
}

/** `cp .env.example .env` makes no secret. The other way round, which leaves the template newer, hides none. */
function copiedValues(files: (SecretFile & { pairs: Pair[] })[]): string[] {
  const firstShared = new Map<string, number>();
  const valuesOf = (pairs: Pair[]) => pairs.flatMap(([, value]) => [value, ...partsOf(value)]);
  for (const { pairs, modified } of files.filter(({ shared }) => shared).sort((a, b) => b.modified - a.modified))
    for (const value of valuesOf(pairs)) firstShared.set(value, modified);
  return files.flatMap(({ shared, pairs, modified }) =>
    shared ? [] : valuesOf(pairs).filter((value) => (firstShared.get(value) ?? Infinity) <= modified),
  );
}

/** A key is printed a line at a time, and its first and last lines are the same in every key. */
function linesOf(value: string): string[] {
  const lines = value.split(value.includes('-----') ? /\n|\\n/ : '\n').map((line) => line.trim());
  return lines.length === 1 ? lines : lines.filter((line) => /^\S{16,}$/.test(line) && !line.startsWith('-----'));
}

/** Unlike decodeURIComponent, it takes a stray percent sign as it is. */
const unescaped = (text: string) =>
  new URLSearchParams(`_=${text.replace(/[+&]/g, encodeURIComponent)}`).get('_') ?? text;

const passwordsIn = (value: string): string[] =>
  value.includes('@')
    ? [...value.matchAll(URL_PASSWORD)].flatMap(({ groups: { user, secret = '' } = {} }) =>
        secret === user ? [] : [secret, unescaped(secret)],
      )
    : [];

/** The secrets inside a longer value: a header, a connection string or, if `inUrl`, a webhook's address. */
function partsOf(value: string, inUrl = true): string[] {
  const inner = value.matchAll(/(?:\b(?:bearer|basic)(?: |%20)|(?:password|;pwd|api[-_]?key)=)([^\s;&,'"]+)/gi);
  const segments = inUrl && value.startsWith('http') ? value.split(/[/?&=@:]/) : [];
  return [
    ...passwordsIn(value),
    ...[...inner].map(([, part = '']) => part),
    ...segments.filter((part) => /^[\w-]{20,}$/.test(part) && isRandom(part)),
  ];
}
