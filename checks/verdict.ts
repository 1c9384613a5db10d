// A verdict is one JSON object, with any prose around it. Failing that, it is a workflow's own verdict line.
import * as z from 'zod/mini';
import { isMap, parseJson } from '../base/json.ts';
import { clip, wordsOf } from '../base/text.ts';
import { has, MAX_FINDINGS } from '../ladder/findings.ts';
import type { Draft, Finding } from '../ladder/receipt.ts';
import { amount, choice, count, list, plainKey, text } from '../table/lenient.ts';
import type { Table } from '../table/schema.ts';
import { proseVerdict } from './prose/index.ts';

export type Outcome = Pick<Draft<'check'>, 'reason' | 'result' | 'findings' | 'gap' | 'launches' | 'cost_usd'>;

/** Only the end of a reviewer's output is searched. */
const MAX_CHARS = 1_000_000;
const MAX_CANDIDATES = 50;

const optional = <T extends z.ZodMiniType>(schema: T) => z.catch(z.optional(schema), undefined);
const anyCase = <T extends z.core.$ZodLooseShape>(shape: T) =>
  z.pipe(
    z.transform((value) =>
      isMap(value) ? Object.fromEntries(Object.entries(value).map(([k, v]) => [plainKey(k), v])) : { summary: value },
    ),
    z.object(shape),
  );

const findingSchema = anyCase({ id: optional(text()), file: optional(text()), summary: optional(text()) });
const verdictSchema = anyCase({
  verdict: optional(choice(['accept', 'block', 'incomplete'])),
  findings: list(findingSchema),
  gap: optional(text()),
  cost_usd: optional(amount()),
  launches: optional(count()),
  error: optional(choice(['quota', 'auth', 'timeout'])),
});

/** Reads the last JSON verdict in a text, or else its verdict lines. */
export function readVerdict(output: string, table: Pick<Table, 'verdicts'>): Outcome {
  const end = output.slice(-MAX_CHARS);
  for (const object of objectsIn(end)) {
    const outcome = outcomeOf(object);
    if (outcome) return outcome;
  }
  return outcomeOf(proseVerdict(end, table.verdicts)) ?? { reason: 'NO_VERDICT' };
}

export function outcomeOf(value: unknown): Outcome | undefined {
  const { verdict, findings = [], gap, error, ...cost } = verdictSchema.safeParse(value).data ?? {};
  if (error) return { ...cost, reason: error.toUpperCase() };
  if (!verdict) return undefined;
  if ('launches' in cost && cost.launches === 0) return { ...cost, reason: 'NO_MODEL_LAUNCHED' };
  if (verdict === 'accept') return { ...cost, result: 'ACCEPT', reason: 'NONE' };
  if (verdict === 'incomplete')
    return { ...cost, result: 'INCOMPLETE', reason: 'CODE_FINDINGS', gap: gap && clip(gap, 500) };
  const named = findings.slice(0, MAX_FINDINGS).flatMap(nameOf);
  return {
    ...cost,
    result: 'BLOCK',
    reason: 'CODE_FINDINGS',
    findings: named.filter((it, at) => !has(named.slice(0, at), it)),
  };
}

/** F1 or #2 is a position in a list, not a name. Such a finding is named after its file and summary. */
function nameOf({ id = '', file, summary = '' }: z.infer<typeof findingSchema>): Finding[] {
  const positional = /^\W*([a-z]{0,3}|finding|issue|item|bug|comment)[\W_]*\d+\W*$|^\W*[a-z]?\W*$/i.test(id);
  if (positional && !summary) return [];
  const name = positional ? [file, wordsOf(summary).join('-')].filter(Boolean).join(':') : id.toLowerCase();
  return [{ id: clip(name, 200), file: file && clip(file.replace(/^\.\//, ''), 300), summary: clip(summary, 500) }];
}

/** The JSON objects in a text, from the one that ends last. */
function* objectsIn(text: string): Generator<unknown> {
  const found: string[] = [];
  const starts: number[] = [];
  let mention = -1;
  // A string cannot span lines, so a stray quote in prose hides no more than the rest of its line.
  for (const { 0: token, index } of text.matchAll(/"(?<=[{[,:]\s{0,200}")(?:[^"\\\n]|\\.){0,20000}"|[{}]/g)) {
    if (token === '{') starts.push(index);
    const start = token === '}' ? starts.pop() : undefined;
    if (/^"(verdict|error)"/i.test(token)) mention = index;
    if (start !== undefined && start < mention) found.push(text.slice(start, index + 1));
  }
  for (const object of found.slice(-MAX_CANDIDATES).reverse()) yield parseJson(object);
}
