// Secrets that are known by their value, from the environment and from files.
import { unescape as unescapeUrl } from 'node:querystring';
import type { Env } from '../../base/home.ts';
import type { SecretFile } from './files.ts';
import { isCommonplace, isRandom } from './looks.ts';
import { URL_PASSWORD } from './shapes.ts';
import { type Find, type Span, spansOf } from './spans.ts';

type Known = Pick<Span, 'name' | 'sure'> & { value: string };
type Pair = [name: string, value: string];

/** Such a variable says something about a secret, or only sounds like one. */
const DESCRIBES =
  /author(?!iz)|keyboard|keymap|tokenizer|^git_config_key|(sort|partition|primary|cache)_key|[_.-](name|user(name)?|e?mail|ids?|ur[il]|host|domain|endpoint|issuer|audience|realm|region|path|file|dir|sock|type|provider|backend|driver|store|method|mode|scopes?|prefix|header|algorithm|ttl|expiry|expires_in|version)$/i;
const PUBLIC = /public|publishable/i;
const USERS = /(user(name)?|name|db|database)$/i;

export function knownSecrets(secretName: RegExp, env: Env, files: SecretFile[]): Known[] {
  const read = files.map((file) => ({ ...file, pairs: pairsIn(file.text) }));
  const variables = Object.entries(env).map(([name, value = '']): Pair => [name, value.trim()]);
  // `cp .env.example .env` makes no secret, and nor does a password that is also the user's name.
  const open = new Set([
    ...read.flatMap(({ shared, pairs }) => (shared ? pairs.flatMap(([, value]) => [value, ...partsOf(value)]) : [])),
    ...[...variables, ...read.flatMap(({ pairs }) => pairs)].flatMap(([name, value]) =>
      USERS.test(name) && !isRandom(value) ? value : [],
    ),
  ]);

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
  ].filter(({ value }) => !open.has(value) && !isCommonplace(value));
}

/** A key is printed a line at a time, and its first and last lines are the same in every key. */
function linesOf(value: string): string[] {
  const lines = value.split(value.includes('-----') ? /\n|\\n/ : '\n').map((line) => line.trim());
  return lines.length === 1 ? lines : lines.filter((line) => /^\S{16,}$/.test(line) && !line.startsWith('-----'));
}

const passwordsIn = (value: string): string[] =>
  value.includes('@')
    ? [...value.matchAll(URL_PASSWORD)].flatMap(({ groups: { user, secret = '' } = {} }) =>
        secret === user ? [] : [secret, unescapeUrl(secret)],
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

/** One pattern for dotenv, INI, YAML, TOML and JSON. A name starts a word, which keeps it linear. */
const PAIR =
  /(?<![\w.-])([A-Za-z_][\w.-]{0,200})["']?[ \t]{0,40}(?:=|:(?!\/\/|_))[ \t]{0,40}(?:"((?:[^"\\]|\\[\s\S]){0,9999})"|'([^']{0,9999})'|`([^`]{0,9999})`|([^\s{[].*))/g;

function pairsIn(saved: string): Pair[] {
  const text = saved.replace(/\r\n?/g, '\n');
  const pairs = [...text.matchAll(PAIR)].flatMap(([, name = '', double, single, tick, bare]): Pair[] => {
    const value = double ?? single ?? tick ?? bare?.replace(/\s#.*/, '') ?? '';
    // Loaders disagree about escapes, and about a # with no space before it.
    const readings = [value, double?.replace(/\\(["\\$])/g, '$1'), bare?.split('#')[0]];
    return [...new Set(readings)].flatMap((it) => (it ? [[name, it.trim()]] : []));
  });
  // A key file's lines, a URL alone, and the passwords of .netrc and .pgpass have no name.
  const nameless = /^(?:([\w+/-]{16,}={0,2}|\w+:\/\/\S+)|(?:[^:\n]+:)[\d*]+:(?:[^:\n]+:){2}(.+))$|\bpassword (\S+)$/gm;
  const secret = text.replace(/-----BEGIN (CERTIFICATE|(RSA )?PUBLIC KEY)-----[^-]*/g, '').replace(/^#.*/gm, '');
  const values = [...secret.matchAll(nameless)].map(([, line, pgpass, netrc]) => line ?? pgpass ?? netrc ?? '');
  // `NAME=` is a variable with no value.
  return [...pairs, ...values.filter((it) => !/^[A-Z\d_]+=$/.test(it)).map((value): Pair => ['', value])];
}

/** A piece this long of a generated value gives it away, and is in no other text by chance. */
const PIECE = 10;
const WORDS = /[A-Za-z\d]{10,4000}/g;

function* piecesOf(word: string): Generator<string> {
  const lower = word.toLowerCase();
  for (let at = 0; at + PIECE <= lower.length; at++) yield lower.slice(at, at + PIECE);
}

/** Finds each value, as it is or escaped, and what is left of a generated one that was cut, wrapped or lower-cased. */
export function valueFinder(known: Known[]): Find {
  const forms = new Map<string, Known>();
  for (const secret of known.toSorted((a, b) => Number(a.sure) - Number(b.sure))) {
    const { value } = secret;
    const encoded = encodeURIComponent(Buffer.from(value).toString());
    for (const form of [value, JSON.stringify(value).slice(1, -1), encoded]) forms.set(form, secret);
  }
  const generated = known.flatMap(({ value }) => value.match(WORDS) ?? []).filter(isRandom);
  const pieces = new Set(generated.flatMap((word) => [...piecesOf(word)]));
  function holdsPiece(word: string): boolean {
    for (const piece of piecesOf(word)) if (pieces.has(piece)) return true;
    return false;
  }

  return (text) => {
    const spans = pieces.size > 0 ? spansOf(text, WORDS, { name: 'a piece of a secret' }, holdsPiece) : [];
    for (const [form, { name, sure }] of forms) {
      // A password that is a plain word or number is not found inside a longer one.
      const sort = [/^[a-z]+$/, /^\d+$/].find((it) => it.test(form));
      for (let start = text.indexOf(form); start >= 0; start = text.indexOf(form, start + form.length)) {
        const end = start + form.length;
        const before = text[start - 2] === '\\' ? '' : (text[start - 1] ?? '');
        if (!sort?.test(before) && !sort?.test(text[end] ?? '')) spans.push({ start, end, name, sure });
      }
    }
    return spans;
  };
}
