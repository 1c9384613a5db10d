// Two regular expressions over a payload's JSON text, which `grep -E` and JavaScript read alike. A command that the
// table does not list concerns Rungs if the first matches and the second does not.
import { literally } from '../base/patterns.ts';
import { quote } from '../base/shell-words.ts';

const { raw } = String;
const any = (...choices: string[]) => `(${choices.join('|')})`;

/** Text as it stands in JSON. */
const inJson = (text: string) => JSON.stringify(text).slice(1, -1);
const literal = (text: string) => inJson(text).replace(/[\\^$.*+?()[{|]/g, '\\$&');

const WITHIN_LINE = raw`(\\[^n]|[^\\])*`;

/** The client has cut the output, and any sign may be in its saved copy. */
const SAVED = '"persistedOutputPath":"';

const signIn = (sign: string) => sign.split('*').filter(Boolean).map(literal).join(WITHIN_LINE);

export const signsPattern = (signs: string[]): string =>
  `,"(tool_response|error)":.*${any(SAVED, ...signs.map(signIn))}`;

/** The same signs in an output's own text. The bound keeps a very long line from taking quadratic time. */
export const signsInText = (signs: string[]): RegExp =>
  new RegExp(signs.map((sign) => sign.split('*').filter(Boolean).map(literally).join('.{0,1000}')).join('|'));

/** For the shell's `case`: it matches wherever the signs do, and more. With no inner `*` it takes linear time. */
export function signsGlob(signs: string[]): string {
  const longest = (sign: string) => sign.split('*').reduce((a, b) => (b.length > a.length ? b : a));
  return [SAVED, ...new Set(signs.map(longest).map(inJson))].map((text) => `*${quote(text)}*`).join('|');
}

const SPACE = raw`( |\\t)`;
const ESCAPED = raw`\\\\(\\.|[^\\"])`;
const besides = (letter = '') => raw`([^${letter}"\\]|\\[^n])`;
const REST = `${besides()}*`;
/** How agents pass a message to git and gh: lines up to the first that begins with EOF. */
const MESSAGE = raw`[$][(]cat <<'EOF'\\n((${besides('E')}${REST}|E(${besides('O')}${REST}|O(${besides('F')}${REST})?)?)?\\n)*EOF\\n *[)]`;
/** Double quotes with no other command substituted in them. */
const QUOTED = raw`\\"([$]*([^"\\$(${'`'}]|\\[^"\\]|${ESCAPED})|[(]|${MESSAGE})*[$]*\\"`;
const IN_WORD = any(raw`[^ \\"'|;&(${'`'}]`, ESCAPED, QUOTED, raw`'([^'"\\]|\\.)*'`, '>&[0-9-]');
const BETWEEN = raw`([|;&(]|\\n)`;
/** Words that run the command behind them, and words of the shell's own that run none. */
const LEADS = 'if|then|else|do|while|until|!|[{]|time|sudo|xargs|rtk';
const GRAMMAR = raw`for|done|fi|[}]|\[\[?`;

/** It matches only a line that it can follow to the end. */
export function viewersPattern(viewers: string[]): string {
  const program = `([A-Za-z0-9_./-]*/)?${any(GRAMMAR, ...new Set(viewers.map(literal)))}`;
  const lead = `${any(LEADS, `[A-Za-z0-9_]+=${IN_WORD}*`)}${SPACE}+`;
  const command = `${SPACE}*(${lead})*(${program}[)]*(${SPACE}(${SPACE}|${IN_WORD})*)?|[A-Za-z0-9_]+=${IN_WORD}*)?`;
  return raw`"command":"(${command}${BETWEEN}|${SPACE}*#${REST}\\n)*${command}"`;
}
