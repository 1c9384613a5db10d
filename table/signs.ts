// Two regular expressions over a payload's JSON text, which `grep -E` and JavaScript read alike. A command that the
// table does not list concerns Rungs if the first matches and the second does not.

const { raw } = String;
const any = (...choices: string[]) => `(${choices.join('|')})`;

/** Text as it stands in JSON. */
const literal = (text: string) =>
  JSON.stringify(text)
    .slice(1, -1)
    .replace(/[\\^$.*+?()[{|]/g, '\\$&');

const WITHIN_LINE = raw`(\\[^n]|[^\\])*`;

/** The client has cut the output, and any sign may be in its saved copy. */
const SAVED = '"persistedOutputPath":"';

const signIn = (sign: string) => sign.split('*').filter(Boolean).map(literal).join(WITHIN_LINE);

export const signsPattern = (signs: string[]): string =>
  `,"(tool_response|error)":.*${any(SAVED, ...signs.map(signIn))}`;

const SPACE = raw`( |\\t)`;
const ESCAPED = raw`\\\\(\\.|[^\\"])`;
/** Double quotes with no command substituted in them. */
const QUOTED = raw`\\"([$]*([^"\\$(${'`'}]|\\[^"\\]|${ESCAPED})|[(])*[$]*\\"`;
const IN_WORD = any(raw`[^ \\"'|;&(${'`'}]`, ESCAPED, QUOTED, raw`'([^'"\\]|\\.)*'`, '>&[0-9-]');
const BETWEEN = raw`([|;&(]|\\n)`;
/** Words that run the command behind them, and words of the shell's own that run none. */
const LEADS = 'if|then|else|do|while|until|!|[{]|time|sudo|xargs|rtk';
const GRAMMAR = raw`for|done|fi|[}]|\[\[?|#`;

/** It matches only a line that it can follow to the end. */
export function viewersPattern(viewers: string[]): string {
  const program = `([A-Za-z0-9_./-]*/)?${any(GRAMMAR, ...new Set(viewers.map(literal)))}`;
  const lead = `${any(LEADS, `[A-Za-z0-9_]+=${IN_WORD}*`)}${SPACE}+`;
  const command = `${SPACE}*(${lead})*(${program}[)]*(${SPACE}(${SPACE}|${IN_WORD})*)?|[A-Za-z0-9_]+=${IN_WORD}*)?`;
  return `"command":"(${command}${BETWEEN})*${command}"`;
}
