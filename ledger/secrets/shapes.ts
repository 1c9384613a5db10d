// Secrets that are known by their look. Each pattern starts at a fixed word and is bounded, so a scan is linear.
// Lengths are lower bounds: runners and receipts cut long values short, and what is left is still a secret.
import { isCommonplace, isPlaceholder, isRandom } from './looks.ts';
import { type Span, spansOf } from './spans.ts';

/** A name, the prefix that its issuer gives it, and how many characters follow in a whole one. */
const TOKENS: [name: string, prefix: string, length: number][] = [
  ['a GitHub token', 'gh[pousr]_|github_pat_', 36],
  ['a GitLab token', 'gl(?:pat|ptt|rt|dt|cbt|oas)-', 20],
  ['an Anthropic key', 'sk-ant-[a-z]{3,5}\\d\\d-', 40],
  ['an OpenAI key', 'sk-(?:proj|svcacct|admin)-', 40],
  ['an OpenRouter key', 'sk-or-v1-', 40],
  ['a Groq key', 'gsk_', 48],
  ['an xAI key', 'xai-', 60],
  ['a Hugging Face token', 'hf_', 34],
  ['an AWS access key', 'A[KS]IA(?=[A-Z\\d]{12,16}\\b)', 16],
  ['a Google OAuth secret', 'GOCSPX-|ya29\\.', 28],
  ['a Stripe key', '[sr]k_live_|whsec_', 24],
  ['a Slack token', 'xox[abeprs]-|xapp-', 24],
  ['an npm token', 'npm_', 36],
  ['a PyPI token', 'pypi-(?=AgE)', 50],
  ['a RubyGems key', 'rubygems_', 48],
  ['a Docker token', 'dckr_[po]at_', 27],
  ['a SendGrid key', 'SG\\.[\\w-]{22}\\.', 43],
  ['a Shopify token', 'shp(?:at|ca|pa|ss)_', 32],
  ['a DigitalOcean token', 'do[opr]_v1_', 64],
  ['a Vault token', 'hv[sbr]\\.', 24],
  ['a Databricks token', 'dapi(?=[\\da-f]{12})', 32],
  ['a Grafana token', 'glsa_|glc_', 32],
  ['a Linear key', 'lin_api_', 32],
  ['a Notion token', 'ntn_', 40],
  ['a Figma token', 'figd_', 40],
  ['a Supabase key', 'sbp_|sb_secret_', 30],
  ['a Sentry token', 'sntry[su]_', 40],
  ['a Tailscale key', 'tskey-[a-z]{3,6}-', 30],
  ['a 1Password token', 'ops_(?=eyJ)', 100],
  ['an age key', 'AGE-SECRET-KEY-1', 58],
  // These are often public, or made up for a test.
  ['a key', 'AIza|[sr]k_test_|sk-(?:ant-)?', Number.POSITIVE_INFINITY],
];

/** A token may follow an escape, such as \n or %20, or a colour code. */
const START = String.raw`(?<=^|[^A-Za-z\d]|\\[nrt]|%[\dA-F]{2}|\[[\d;]{1,9}m)`;
let tokenPattern: RegExp | undefined;

function tokensIn(text: string): Span[] {
  const prefixes = TOKENS.map(([, prefix]) => `(${prefix})`).join('|');
  tokenPattern ??= new RegExp(`${START}(?:${prefixes})([\\w-]{8,2000})`, 'g');
  return [...text.matchAll(tokenPattern)].flatMap((match) => {
    const [name = '', , length = 0] = TOKENS.find((_, at) => match[at + 1]) ?? [];
    const body = match.at(-1) ?? '';
    // `npm_config_registry` and `sk-spinner-circle` are names.
    const generated = isRandom(body) || /[A-Za-z\d]{24}|^[A-Z\d]{12,}$/.test(body);
    if (!generated || isPlaceholder(body)) return [];
    return { start: match.index, end: match.index + match[0].length, name, sure: body.length >= length };
  });
}

const KEY_MARKERS = /-----(BEGIN|END) [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
const KEY_LINES = /[A-Za-z\d/][A-Za-z\d+/]{15,9999}={0,2}|[A-Za-z\d/][A-Za-z\d+/]{1,14}={1,2}(?=\W|$)/g;
const MAX_KEY_CHARS = 16_000;
/** Room for an encrypted key's headers. */
const MAX_KEY_GAP = 120;

/** A key's lines may be indented, quoted or part of a diff, and either end may be cut off. A marker alone is only code. */
function privateKeysIn(text: string): Span[] {
  const markers = [...text.matchAll(KEY_MARKERS)];
  return markers.flatMap(({ index, 0: marker, 1: side }, at) => {
    const begins = side === 'BEGIN';
    if (!begins && markers[at - 1]?.[1] === 'BEGIN') return [];
    const from = begins ? index + marker.length : Math.max(markers[at - 1]?.index ?? 0, index - MAX_KEY_CHARS);
    const to = begins ? Math.min(markers[at + 1]?.index ?? text.length, from + MAX_KEY_CHARS) : index;
    const lines = spansOf(text.slice(from, to), KEY_LINES, { name: 'a private key', sure: begins });
    const key: Span[] = [];
    let edge = begins ? from : to;
    for (const line of begins ? lines : lines.reverse()) {
      const [start, end] = [from + line.start, from + line.end];
      if (Math.abs((begins ? start : end) - edge) > MAX_KEY_GAP) break;
      key.push({ ...line, start, end });
      edge = begins ? end : start;
    }
    return key.some(({ start, end }) => end - start >= 40 && isRandom(text.slice(start, end))) ? key : [];
  });
}

export const URL_PASSWORD = /:\/\/(?<user>[^\s/:@'"]{0,200}):(?<secret>[^\s/'"]{1,300})(?=@[\w[])/g;
/** A runner may shorten a line before the `@`. Digits alone are a port. */
const CUT_PASSWORD = /:\/\/(?<user>[^\s/:@'"]{0,200}):(?!\d*(?:\.\.\.|…))(?<secret>[^\s/@'"]{1,300}?)(?=\.\.\.|…)/g;
const JWT = /(?<![\w-])eyJ[\w-]{8,2000}\.eyJ[\w-]{0,8000}(?:\.[\w-]{0,2000})?/g;
const HEADER = /\b(?:bearer|basic|authorization: token) (?<secret>[\w+/.~=-]{12,4000})/gi;
const WEBHOOK = /(?:hooks\.slack\.com\/services|discord(?:app)?\.com\/api\/webhooks)\/(?<secret>[\w/-]{20,200})/g;
const LABELLED =
  /(?:(?<password>passw(?:or)?d|passphrase)|secret|token|[?&]sig(?:nature)?|(?:api|access|account|secret|private)[_-]?key)(?:\\?["'])?(?<joint> {0,3}(?:=>|:=|[=:]) {0,3}| (?=["']))(?<quote>\\?["'`])?(?<secret>[^\s"'`\\,;&()<>{}[\]]{6,2000})/gi;

/** After a label, code has a type, a variable or a call. A secret has digits and letters, and is none of those. */
function isLiteral(value: string, { groups = {}, input, index, 0: whole }: RegExpExecArray): boolean {
  if (!/\d/.test(value) || !/[A-Za-z]/.test(value) || isCommonplace(value) || /\$\w*$|^\$/.test(value)) return false;
  const bare = !groups.quote;
  if (bare && (/[(<[]/.test(input[index + whole.length] ?? '') || /^[\w$]+(\??\.[A-Za-z_$][\w$]*)+!?$/.test(value)))
    return false;
  if (value.length >= 16 && isRandom(value)) return true;
  if (bare && (/^ .*=/.test(groups.joint ?? '') || /^\w+\d_?[A-Z_][a-z]{2,}$/.test(value))) return false;
  return Boolean(groups.password) || (value.length >= 12 && (!bare || groups.joint === '='));
}

const isPassword = (value: string, { groups }: RegExpExecArray) =>
  value !== groups?.user && !isCommonplace(value) && !/[{}]|%s/.test(value);

export const shapesIn = (text: string): Span[] => [
  ...tokensIn(text),
  ...privateKeysIn(text),
  ...spansOf(text, WEBHOOK, { name: 'a webhook', sure: true }, (it) => isRandom(it) && !isPlaceholder(it)),
  ...spansOf(text, JWT, { name: 'a JSON Web Token' }),
  ...spansOf(text, CUT_PASSWORD, { name: 'a password in a URL' }, isPassword),
  ...spansOf(text, URL_PASSWORD, { name: 'a password in a URL' }, isPassword),
  ...spansOf(text, HEADER, { name: 'an Authorization header' }, (it) => isRandom(it) || /^[\w+/]+=+$/.test(it)),
  ...spansOf(text, LABELLED, { name: 'a labelled secret' }, isLiteral),
];
