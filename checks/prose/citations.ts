// The files that a sentence cites.

export interface Cited {
  summary: string;
  file?: string;
}

/** A name with no folder and no line is a file only with one of these endings: `user.name` is code. */
const ENDING =
  /\.([cm]?[jt]sx?|py|go|rs|rb|java|kt|swift|c|h|cc|cpp|hpp|cs|php|exs?|heex|scala|dart|lua|pl|sh|sql|vue|svelte|html|s?css|mdx?|json|ya?ml|toml|xml|proto|tf)$|^(Makefile|Dockerfile)$/;
const PATH = /^[\w@~./\\[\]-]*[\w\]]\.[a-z]\w{0,9}$/i;
const LOOKALIKE = /^((Node|Next|Nuxt|Vue|React|Express|Three|Chart|D3)\.js|(res|response|req|request)\.json)$/;
const POSITION = /(:|#L)\d+([-–:,]L?\d+)*$/;
const LINES = /,? \(?((at|on|around|near) )?(lines? ~?|L)\d+((-|–|, | and | to )L?\d+)*\b\)?|(,| and) ?:\d+/gi;

/** A text without its line numbers, and the file that it is about: the first with a line, or else the first. */
export function cited(text: string): Cited {
  const files: { path: string; placed: boolean }[] = [];
  const summary = text.replace(/[^\s()"'<>|;—]+\(?/g, (token) => {
    const word = token.replace(/(?<![.,:!?])[.,:!?]+$/, '');
    const path = word.replace(POSITION, '');
    const placed = path !== word;
    if (!isFile(path, placed)) return token;
    files.push({ path, placed });
    return path + token.slice(word.length);
  });
  const lineless = summary.replace(LINES, (lines) => (lines.endsWith(')') && !lines.includes('(') ? ')' : ''));
  return { summary: lineless, file: (files.find(({ placed }) => placed) ?? files[0])?.path };
}

function isFile(path: string, placed: boolean): boolean {
  if (/[^\w@~./\\[\]-]|^\.\w+$/.test(path) || LOOKALIKE.test(path)) return false;
  return ENDING.test(path) || (PATH.test(path) && (placed || /\/[^.]+\.[a-z]{1,5}$/.test(path)));
}
