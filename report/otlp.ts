// The export: every receipt reaches the collector, and counts as sent only once the collector has said so.
import { basename, join } from 'node:path';
import type { ReadableSpan } from '@opentelemetry/sdk-trace-base';
import { Refusal } from '../base/errors.ts';
import { chunksOf, makePrivateFolder, readText, writePrivate } from '../base/files.ts';
import { hash } from '../base/hash.ts';
import { parseJson } from '../base/json.ts';
import { clip, plural } from '../base/text.ts';
import type { Context } from '../ledger/context.ts';
import { lock } from '../ledger/lines.ts';
import { openCollector } from './collector.ts';
import { openEntries } from './entries.ts';
import { repositoriesOf } from './repositories.ts';
import { spanMaker } from './spans.ts';

const BATCH = 500;

/** All up to `id` has been offered. `owed` are the receipts that may have been rejected, each with its next batch's name. */
interface Cursor {
  id?: string;
  owed?: Record<string, string>;
}

type Batch = { id: string; spans: ReadableSpan[] }[];

/** Sends what is new in every ledger of the home folder. Returns how many receipts that was. */
export async function exportOtlp(context: Context): Promise<number> {
  const collector = await openCollector(context.env);
  const exported = join(context.home, 'exported', hash(collector.endpoint));
  let [sent, kept, why] = [0, 0, ''];

  async function send(file: string): Promise<void> {
    const cursorFile = `${exported}-${basename(file)}`;
    const saved = parseJson(readText(cursorFile) ?? '') as Cursor | undefined;
    const cursor = saved?.id && holds(file, saved.id) ? saved : {};
    const owed = new Map(Object.entries(cursor.owed ?? {}));
    let last = cursor.id;
    for (const batch of batchesOf(context, file, cursor)) {
      const spans = batch.flatMap((it) => it.spans);
      const answer = await collector.send(spans);
      if ('fault' in answer)
        throw new Refusal(
          `The collector at ${collector.origin} did not take the receipts (${answer.fault}). ${sent} were sent, and the next export sends the rest.`,
        );
      const [first = '', end] = [batch[0]?.id, batch.at(-1)?.id];
      if (!owed.has(first)) last = end;
      // Of a batch that was partly taken, each goes alone next time, so that none is repeated for ever with a bad one.
      for (const { id } of batch) {
        if (answer.rejected > 0) owed.set(id, answer.rejected < spans.length ? id : first);
        else owed.delete(id);
      }
      if (answer.rejected > 0) [kept, why] = [kept + batch.length, answer.why ?? 'it gave no reason'];
      else sent += batch.length;
      await writePrivate(cursorFile, JSON.stringify({ id: last, owed: Object.fromEntries(owed) }));
    }
  }

  makePrivateFolder(join(context.home, 'exported'));
  const release = await lock(exported);
  try {
    for (const { file } of repositoriesOf(context)) await send(file);
  } finally {
    release();
    collector.close();
  }
  if (kept > 0)
    throw new Refusal(
      `The collector at ${collector.origin} rejected some or all of ${plural(kept, 'receipt')} (${clip(why, 300)}), and took ${sent} more. The next export sends those again.`,
    );
  return sent;
}

function* batchesOf(context: Context, file: string, { id: last, owed = {} }: Cursor): Generator<Batch> {
  const spansOf = spanMaker(basename(file, '.jsonl'), context.table);
  let reached = last === undefined;
  for (const chunk of openEntries(context, file).more()) {
    const groups = new Map<string | undefined, Batch>();
    for (const entry of chunk) {
      const { id } = entry;
      const spans = spansOf(entry, reached || Object.hasOwn(owed, id));
      reached ||= id === last;
      if (spans.length === 0) continue;
      if (!groups.has(owed[id])) groups.set(owed[id], []);
      groups.get(owed[id])?.push({ id, spans });
    }
    for (const group of groups.values())
      for (let at = 0; at < group.length; at += BATCH) yield group.slice(at, at + BATCH);
  }
}

/** A ledger that has been replaced is sent from its start. */
function holds(file: string, id: string): boolean {
  for (const { lines } of chunksOf(file)) if (lines.some((line) => line.includes(`"id":"${id}"`))) return true;
  return false;
}
