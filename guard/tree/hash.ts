// Hashes a file as git would with no conversion, so that the result can stand beside the hashes in git's index.
import { closeSync, constants, lstatSync, openSync, type PathLike, readlinkSync, readSync, type Stats } from 'node:fs';
import { codeOf, ifPresent } from '../../base/files.ts';

// Loaded on first use, which is after git has been started.
const createHash = (algorithm: string) => process.getBuiltinModule('node:crypto').createHash(algorithm);
const buffer = Buffer.allocUnsafe(1 << 18);

/** A larger file is not read, unless git has done so: its size and times stand for it. */
export const LARGE_BYTES = 16 << 20;

export const digest = (entries: string): string =>
  createHash('sha1').update(entries, 'latin1').digest('hex').slice(0, 16);

export const statOf = (path: PathLike): Stats | undefined =>
  ifPresent(() => lstatSync(path, { throwIfNoEntry: false }));

export function modeOf(stats: Stats): string {
  if (stats.isSymbolicLink()) return '120000';
  return stats.mode & 0o100 ? '100755' : '100644';
}

/** No edit leaves a file's change time as it was. */
export const stampOf = ({ size, mtimeMs, ctimeMs }: Stats): string => `unread-${size}-${mtimeMs}-${ctimeMs}`;

export function hashFile(path: PathLike, stats: Stats, algorithm: string): string {
  if (stats.isSymbolicLink()) return hashBlob(readlinkSync(path, 'buffer'), algorithm);
  // Reading a FIFO or a device might never end.
  if (!stats.isFile()) return 'special';
  if (stats.size > LARGE_BYTES) return stampOf(stats);
  return hashContent(path, stats, algorithm, `blob ${stats.size}\0`);
}

/** The hash of the pointer that Git LFS would commit in this file's place. */
export function hashLfsPointer(path: PathLike, stats: Stats, algorithm: string): string {
  const content = hashContent(path, stats, 'sha256', '');
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${content}\nsize ${stats.size}\n`;
  return hashBlob(Buffer.from(pointer), algorithm);
}

const hashBlob = (bytes: Buffer, algorithm: string): string =>
  createHash(algorithm).update(`blob ${bytes.length}\0`).update(bytes).digest('hex');

function hashContent(path: PathLike, stats: Stats, algorithm: string, header: string): string {
  let fd: number;
  try {
    fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  } catch (error) {
    if (codeOf(error) === 'EACCES' || codeOf(error) === 'ENOENT') return stampOf(stats);
    throw error;
  }
  try {
    const hash = createHash(algorithm).update(header);
    for (let left = stats.size, count = 1; left > 0 && count > 0; left -= count) {
      count = readSync(fd, buffer, 0, Math.min(left, buffer.length), null);
      hash.update(buffer.subarray(0, count));
    }
    return hash.digest('hex');
  } finally {
    closeSync(fd);
  }
}
