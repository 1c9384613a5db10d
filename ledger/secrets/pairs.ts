// The names and values in a file of secrets, whatever its format.

export type Pair = [name: string, value: string];

/** One pattern for dotenv, INI, YAML, TOML and JSON. A name starts a word, which keeps it linear. */
const PAIR =
  /(?<![\w.-])([A-Za-z_][\w.-]{0,200})["']?[ \t]{0,40}(?:=|:(?!\/\/|_))[ \t]{0,40}(?:"((?:[^"\\]|\\[\s\S]){0,9999})"|'([^']{0,9999})'|`([^`]{0,9999})`|([^\s{[].*))/g;

export function pairsIn(saved: string): Pair[] {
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
