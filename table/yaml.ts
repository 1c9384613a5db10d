// Reads a YAML file that a person wrote, and points at the line when something in it is wrong.
import { closest } from 'fastest-levenshtein';
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import type * as z from 'zod/mini';
import { messageOf, Refusal } from '../base/errors.ts';
import { plainKey } from './lenient.ts';

export interface Source {
  file: string;
  text: string;
}

/** What the parser's own message would not name. */
const SLIPS = [
  [/^ *\t+\S/m, 'Tabs are not allowed as indentation. Use spaces'],
  [/:\u00a0|^ *\u00a0/m, 'it has a no-break space, as text copied from a page may. Type a plain one'],
  [/^\s*```/, 'it starts with a Markdown fence. Remove the ``` lines'],
] as const;

const MAX_CHARS = 1 << 20;

export function readYaml({ file, text }: Source) {
  const lineCounter = new LineCounter();
  const refuse = (offset: number, cause: string) =>
    new Refusal(`${file}:${lineCounter.linePos(offset).line}: ${cause}.`);
  if (text.length > MAX_CHARS)
    throw new Refusal(`${file}:1: the file is larger than 1 MB. Check that it is the right one.`);
  if (text.includes('\0')) throw new Refusal(`${file}:1: the file is not UTF-8 text. Save it as UTF-8.`);

  const document = parseDocument(text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'), {
    lineCounter,
    prettyErrors: false,
    uniqueKeys: (a, b) => keyOf(a) === keyOf(b),
  });
  const [error] = document.errors;
  if (error)
    throw refuse(error.pos[0], `not valid YAML: ${SLIPS.find(([slip]) => slip.test(text))?.[1] ?? error.message}`);
  // A heading whose lines are all commented out says nothing. Only a written `null` removes a setting.
  visit(document, {
    Pair: (_, { value }) => (isScalar(value) && value.source === '' && value.value === null ? visit.REMOVE : undefined),
  });

  let value: unknown;
  try {
    value = document.toJS();
  } catch (cause) {
    throw refuse(0, `not valid YAML: ${messageOf(cause)}`);
  }

  function parse<T>(schema: z.ZodMiniType<T>, input: unknown): T {
    const result = schema.safeParse(input, { reportInput: true });
    if (result.success) return result.data;
    // A misspelt key also leaves the right one missing; the misspelling is the cause.
    const { issues } = result.error;
    const [path, cause] = describe(issues.find((issue) => issue.code === 'unrecognized_keys') ?? issues[0]);
    throw refuse(offsetOf(document.contents, path), cause);
  }
  return { value, parse };
}

const keyOf = (node: unknown) => plainKey(String(isScalar(node) ? node.value : node));

function describe(issue: z.core.$ZodIssue | undefined): [PropertyKey[], string] {
  const path = issue?.path ?? [];
  if (issue?.code === 'unrecognized_keys') {
    const key = issue.keys[0] ?? '';
    if (path.length === 0 && /^max_\w+_(usd|percent)$/.test(key))
      return [[key], `"${key}" is a limit. Indent it under a line "limits:"`];
    return [
      [...path, key],
      `unknown key "${key}". The nearest valid key is "${closest(key, issue.message.split(' '))}"`,
    ];
  }
  const name = path.map((key) => (typeof key === 'number' ? key + 1 : String(key))).join('.') || 'the file';
  const input: unknown = issue?.input;
  if (input === undefined) return [path, `${name} is missing: it ${issue?.message}`];
  return [path, `${name} ${issue?.message}${typeof input === 'object' ? '' : `, not ${JSON.stringify(input)}`}`];
}

/** Where the deepest part of `path` that the file holds begins. */
function offsetOf(node: unknown, [key, ...rest]: PropertyKey[], offset = 0): number {
  const start = (at: unknown) => (isNode(at) ? at.range?.[0] : undefined) ?? offset;
  if (isSeq(node) && typeof key === 'number') return offsetOf(node.items[key], rest, start(node.items[key]));
  const pair = isMap(node) && key !== undefined && node.items.find((item) => keyOf(item.key) === keyOf(key));
  return pair ? offsetOf(pair.value, rest, start(pair.key)) : offset;
}
