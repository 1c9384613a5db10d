// What lies behind a round and a job: the tools' own words, and the receipts as they were written.
import { chunksOf } from '../../base/files.ts';
import { showFinding } from '../../ladder/findings.ts';
import { parseReceipt, type Receipt } from '../../ladder/receipt.ts';
import { readInbox } from '../../ledger/inbox.ts';
import { readLog } from '../../ledger/logs.ts';
import { accountsOf } from '../../ledger/notes.ts';
import { sentence } from '../describe.ts';
import type { Round } from '../story.ts';
import type { Job, Source } from './source.ts';

const LOG_CHARS = 20_000;

export function outputOf({ masks }: Source, { results, said }: Round) {
  const mask = masks().text;
  return {
    said: accountsOf({ said }, mask).said,
    results: results.map(({ text, findings, log }) => {
      const listed = findings.map((it) => `- ${[showFinding(it), it.summary].filter(Boolean).join(': ')}`);
      // It is masked before it is cut, since a cut can hide what a secret is.
      const output = log && mask(readLog(log, 4 * LOG_CHARS) ?? '');
      return {
        text: sentence(text),
        path: log,
        reported: accountsOf({ log }, mask).reported ?? listed.join('\n'),
        log: output?.slice(-LOG_CHARS),
        isCut: (output?.length ?? 0) > LOG_CHARS,
      };
    }),
  };
}

/** All of the task's, for as long as the job went on. */
export async function receiptsOf(
  { context, masks }: Source,
  task: string,
  { from, to, began, lastAt }: Job,
): Promise<Receipt[]> {
  const read: Receipt[] = [];
  const quoted = JSON.stringify(task);
  for (const { lines, end = to } of chunksOf(context.ledger.file, from)) {
    read.push(...lines.flatMap((line) => (line.includes(quoted) && parseReceipt(line)) || []));
    if (end >= to) break;
  }
  read.push(...(await readInbox(context.place)));
  return read.filter((it) => it.task === task && it.at >= began && it.at <= lastAt).map(masks().entry);
}
