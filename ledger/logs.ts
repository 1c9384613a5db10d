// Private logs of output and reports, bounded in size and age.
import { closeSync, constants, ftruncateSync, lstatSync, openSync, readdirSync, rmSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../base/errors.ts';
import { ifPresent, makePrivateFolder, readBytes, readText } from '../base/files.ts';
import type { Table } from '../table/schema.ts';

export interface Log {
  path: string;
  /** On disk when it returns. It never throws: a full disk must not end the command that is being logged. */
  write(chunk: Buffer | string): void;
  /** Returns the text that was kept. */
  close(): string;
}

type Limits = Pick<Table, 'logs'>;

const MB = 1 << 20;
const DAY_MS = 86_400_000;
const PRUNE_EVERY_MS = 600_000;
const STAMP = '.pruned';
/** How far a cut moves to fall between two lines. */
const LINE_BYTES = 1000;
const FRESH = constants.O_WRONLY | constants.O_CREAT | constants.O_TRUNC | constants.O_NOFOLLOW;

/** Starts `NAME.log`, in place of any log of that name. */
export function openLog(folder: string, name: string, { logs }: Limits): Log {
  makePrivateFolder(folder);
  pruneIfDue(folder, logs);
  const path = join(folder, `${name}.log`);
  const fd = openSync(path, FRESH, 0o600);
  const quarter = Math.floor((logs.max_mb * MB) / 4);
  let [size, written, head] = [0, 0, 0];
  let failure = '';

  function append(bytes: Buffer) {
    for (let done = 0; done < bytes.length; ) {
      const count = writeSync(fd, bytes, done, bytes.length - done, size);
      done += count;
      size += count;
    }
  }

  // The old end stays in place until the new one is written, so a kill at any point leaves both start and end.
  function cutMiddle() {
    head ||= quarter - LINE_BYTES + readBytes(path, quarter - LINE_BYTES, LINE_BYTES).lastIndexOf('\n') + 1;
    const end = readBytes(path, -quarter, quarter);
    const tail = end.subarray(end.subarray(0, LINE_BYTES).indexOf('\n') + 1);
    size = head;
    append(Buffer.from(`\n[rungs: ${written - head - tail.length} bytes cut]\n`));
    append(tail);
    ftruncateSync(fd, size);
  }

  return {
    path,
    write(chunk) {
      const bytes = typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
      try {
        for (let at = 0; at < bytes.length && !failure; at += quarter) {
          const piece = bytes.subarray(at, at + quarter);
          if (size + piece.length > 4 * quarter) cutMiddle();
          append(piece);
          written += piece.length;
        }
      } catch (error) {
        failure = `\n[rungs: the rest was not logged: ${messageOf(error)}]\n`;
      }
    },
    close() {
      closeSync(fd);
      // A few large logs could pass the total long before the next pruning is due.
      if (size > (logs.max_total_mb * MB) / 100) rmSync(join(folder, STAMP), { force: true });
      return (readText(path) ?? '') + failure;
    },
  };
}

export function saveLog(folder: string, name: string, text: string, table: Limits): string {
  const log = openLog(folder, name, table);
  log.write(text);
  log.close();
  return log.path;
}

/** The end of a log. Undefined once it has been pruned. */
export function readLog(path: string, maxChars: number): string | undefined {
  if (!ifPresent(() => lstatSync(path))?.isFile()) return undefined;
  const most = 4 * maxChars;
  const text = readBytes(path, -most, most).toString();
  return text.slice(Math.max(0, text.length - maxChars)).replace(/^[\udc00-\udfff]/, '');
}

function pruneIfDue(folder: string, { max_days, max_total_mb }: Table['logs']): void {
  const stamp = join(folder, STAMP);
  const now = Date.now();
  if (Math.abs(now - (lstatSync(stamp, { throwIfNoEntry: false })?.mtimeMs ?? 0)) < PRUNE_EVERY_MS) return;
  closeSync(openSync(stamp, FRESH, 0o600));

  const all = readdirSync(folder).flatMap((name) => {
    const stats = name.endsWith('.log') ? lstatSync(join(folder, name), { throwIfNoEntry: false }) : undefined;
    return stats?.isFile() ? { name, size: stats.size, age: now - stats.mtimeMs } : [];
  });
  let total = 0;
  for (const { name, size, age } of all.sort((a, b) => a.age - b.age)) {
    total += size;
    if (total > max_total_mb * MB || age > max_days * DAY_MS) rmSync(join(folder, name), { force: true });
  }
}
