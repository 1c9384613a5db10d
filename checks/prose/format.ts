// The spawn hook loads this file, so it must stay light.
import type { Table } from '../../table/schema.ts';
import { anyOf } from './phrases.ts';

const MAX_CHARS = 100_000;

/** Whether a reviewer's prompt or definition says what form its answer must take. */
export function fixesFormat(prompt: string, { verdicts }: Pick<Table, 'verdicts'>): boolean {
  // A format is given at either end of whatever is to be reviewed.
  const text =
    prompt.length > MAX_CHARS ? `${prompt.slice(0, MAX_CHARS / 2)}\n${prompt.slice(-MAX_CHARS / 2)}` : prompt;
  const [accept, block] = [verdicts.accept, verdicts.block].map((phrases) => `\\b(${anyOf(phrases)})\\b`);
  const choices = [`${accept}[^]{1,120}${block}`, `${block}[^]{1,120}${accept}`];
  return [...verdicts.formats, ...choices].some((source) => new RegExp(source, 'im').test(text));
}
