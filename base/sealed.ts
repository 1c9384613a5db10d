// The form in which a cache is stored: its bytes, a mark, and its bytes again, backwards. Damage that still parses
// would change a verdict, and V8 crashes on it. A checksum costs a hook a millisecond or more; this costs a tenth.
import { readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';

const MARK = Buffer.from('|');

export function sealed(data: string | Buffer): Buffer {
  const bytes = Buffer.from(data);
  const all = Buffer.concat([bytes, MARK, bytes]);
  all.subarray(bytes.length + 1).reverse();
  return all;
}

/** Undefined if they are damaged. It spoils the second half of `bytes`. */
export function unsealed(bytes: Buffer): Buffer | undefined {
  const half = bytes.length >> 1;
  const [data, mirror] = [bytes.subarray(0, half), bytes.subarray(half + 1)];
  return bytes[half] === MARK[0] && mirror.reverse().equals(data) ? data : undefined;
}

/** Undefined if it is missing, damaged or unreadable. */
export function readCache(path: string): Buffer | undefined {
  try {
    return unsealed(readFileSync(path));
  } catch (error) {
    // No new one could be written over a folder, or under a file.
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'EISDIR') discard(path);
    if (code === 'ENOTDIR') discard(dirname(path));
    return undefined;
  }
}

export function discard(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    // The home folder is read-only inside a client's sandbox. The next hook outside it comes this way too.
  }
}
