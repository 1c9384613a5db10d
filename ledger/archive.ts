// The checkpoint's tasks that are not in recent use: one to a line, in parts, so that finding one reads little.
import { readdirSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { codeOf, readBytes, writePrivate } from '../base/files.ts';
import { hash } from '../base/hash.ts';
import { discard, sealed, unsealed } from '../base/sealed.ts';
import type { Task } from '../ladder/state.ts';
import { uniqueId } from './lines.ts';

/** An archive never changes. A new one gets a new name. */
export interface ArchiveRef {
  id: string;
  /** Its size and time. */
  version: string;
  /** The byte at which each part ends. */
  ends: number[];
}

const PARTS = 64;
const LOST = 'RUNGS_ARCHIVE_LOST';

/** Damage to a part shows only when a task in it is wanted. Nothing has been written by then, and the next read replays. */
export const isLostArchive = (error: unknown): boolean => codeOf(error) === LOST;

const fileOf = (head: string, id: string) => `${head}.tasks-${id}`;
const lineStart = (key: string) => `{"key":${JSON.stringify(key)},"named":`;
const startOf = (line: string) => line.slice(0, line.indexOf(',"named":') + 9);
const partOf = (key: string) => Number.parseInt(hash(key).slice(0, 4), 16) % PARTS;

function versionOf(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  return `${stats?.size} ${stats?.mtimeMs}`;
}

export const isIntact = (head: string, ref?: ArchiveRef): boolean =>
  !ref || versionOf(fileOf(head, ref.id)) === ref.version;

export function openArchive(head: string, ref?: ArchiveRef) {
  const known: string[][] = [];
  function linesIn(part: number): string[] {
    if (!ref) return [];
    const [start, end = 0] = [ref.ends[part - 1] ?? 0, ref.ends[part]];
    const file = fileOf(head, ref.id);
    const bytes = unsealed(readBytes(file, start, end - start));
    if (!bytes) {
      discard(file);
      throw Object.assign(new Error(`The cache ${file} was damaged or removed, and will be made anew. Try again.`), {
        code: LOST,
      });
    }
    return bytes.toString().split('\n').slice(0, -1);
  }
  function partsBut(newer: Map<string, Task>): string[][] {
    const taken = new Set([...newer.keys()].map(lineStart));
    return Array.from({ length: PARTS }, (_, part) => linesIn(part).filter((line) => !taken.has(startOf(line))));
  }

  return {
    find(key: string): Task | undefined {
      const [part, start] = [partOf(key), lineStart(key)];
      known[part] ??= linesIn(part);
      const line = known[part].find((it) => it.startsWith(start));
      return line && JSON.parse(line);
    },
    all: (newer: Map<string, Task>) => partsBut(newer).flatMap((lines) => lines.map((line): Task => JSON.parse(line))),

    async write(newer: Map<string, Task>): Promise<ArchiveRef> {
      const parts = partsBut(newer);
      for (const [key, task] of newer) parts[partOf(key)]?.push(JSON.stringify(task));
      const bytes = parts.map((lines) => sealed([...lines, ''].join('\n')));
      // The last one stays, for a reader who has just read the old head.
      for (const name of readdirSync(dirname(head))) {
        const old = name.startsWith(fileOf(basename(head), '')) && !(ref && name.endsWith(ref.id));
        if (old) rmSync(join(dirname(head), name), { force: true });
      }
      const id = uniqueId();
      await writePrivate(fileOf(head, id), Buffer.concat(bytes));
      const ends: number[] = [];
      for (const { length } of bytes) ends.push((ends.at(-1) ?? 0) + length);
      return { id, version: versionOf(fileOf(head, id)), ends };
    },
  };
}
