import { closeSync, constants, fstatSync, mkdirSync, openSync, readdirSync, readFileSync, readSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sealed } from './sealed.ts';

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

/** The file system refuses writes, as a client's sandbox does. */
export const isReadOnly = (error: unknown): boolean => ['EROFS', 'EACCES', 'EPERM'].includes(codeOf(error) ?? '');

/** Undefined when what `read` opens is not there. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

export const readText = (path: string): string | undefined => ifPresent(() => readFileSync(path, 'utf8'));

/** The paths at any depth of a folder that match. None if it is not there. */
export const filesUnder = (folder: string, pattern: RegExp): string[] =>
  (ifPresent(() => readdirSync(folder, { recursive: true, encoding: 'utf8' })) ?? [])
    .filter((name) => pattern.test(name))
    .map((name) => join(folder, name));

export const makePrivateFolder = (path: string): void => void mkdirSync(path, { recursive: true, mode: 0o700 });

export async function writePrivate(path: string, data: string | Buffer): Promise<void> {
  const { default: writeFileAtomic } = await import('write-file-atomic');
  makePrivateFolder(dirname(path));
  writeFileAtomic.sync(path, data, { mode: 0o600 });
}

/** For `readCache`. A cache only saves time, so failing to write one fails nothing. */
export const writeCache = (path: string, data: string | Buffer): Promise<void> =>
  writePrivate(path, sealed(data)).catch(() => {});

/** Up to `length` bytes from `start`, which counts from the end if it is negative. Empty if the file is not there. */
export function readBytes(path: string, start: number, length: number): Buffer {
  // Opening a named pipe would otherwise wait for a writer.
  const fd = ifPresent(() => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK));
  if (fd === undefined) return Buffer.alloc(0);
  try {
    const { size } = fstatSync(fd);
    const from = start < 0 ? Math.max(0, size + start) : start;
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(length, size - from)));
    return bytes.subarray(0, bytes.length && readSync(fd, bytes, 0, bytes.length, from));
  } finally {
    closeSync(fd);
  }
}

/** Small enough for a chunk's objects to die young. */
const CHUNK = 1 << 17;

/** A file's lines from a byte offset, a chunk at a time. `end` is absent for a last line that has no newline yet. */
export function* chunksOf(path: string, start = 0): Generator<{ lines: string[]; end?: number }> {
  for (let [at, size] = [start, CHUNK]; ; ) {
    const bytes = readBytes(path, at, size);
    const cut = bytes.lastIndexOf(10);
    if (cut >= 0) {
      at += cut + 1;
      yield { lines: bytes.toString('utf8', 0, cut).split('\n'), end: at };
    }
    if (bytes.length < size) {
      if (cut + 1 < bytes.length) yield { lines: [bytes.toString('utf8', cut + 1)] };
      return;
    }
    size = cut < 0 ? size * 4 : CHUNK;
  }
}
