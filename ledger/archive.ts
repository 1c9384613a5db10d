// The checkpoint's tasks that are not in recent use: one to a line, and parsed only when asked for.
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Task } from '../ladder/state.ts';
import { writePrivate } from './files.ts';
import { uniqueId } from './lines.ts';

/** An archive never changes. A new one gets a new name. */
export interface ArchiveRef {
  id: string;
  /** Its size and time. */
  version: string;
}

const fileOf = (head: string, id: string) => `${head}.tasks-${id}`;
const lineStart = (key: string) => `{"key":${JSON.stringify(key)},"named":`;

function versionOf(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  return `${stats?.size} ${stats?.mtimeMs}`;
}

export const isIntact = (head: string, ref?: ArchiveRef): boolean =>
  !ref || versionOf(fileOf(head, ref.id)) === ref.version;

export function openArchive(head: string, ref?: ArchiveRef) {
  let bytes: Buffer | undefined;
  function content(): Buffer {
    bytes ??= ref ? readFileSync(fileOf(head, ref.id)) : Buffer.alloc(0);
    return bytes;
  }
  function linesBut(newer: Map<string, Task>): string[] {
    const taken = new Set([...newer.keys()].map(lineStart));
    return content()
      .toString()
      .split('\n')
      .filter((line) => line && !taken.has(line.slice(0, line.indexOf(',"named":') + 9)));
  }

  return {
    find(key: string): Task | undefined {
      const start = content().indexOf(`\n${lineStart(key)}`);
      return start < 0 ? undefined : JSON.parse(content().toString('utf8', start, content().indexOf(10, start + 1)));
    },
    all: (newer: Map<string, Task>) => linesBut(newer).map((line): Task => JSON.parse(line)),

    async write(newer: Map<string, Task>): Promise<ArchiveRef> {
      const text = ['', ...linesBut(newer), ...[...newer.values()].map((task) => JSON.stringify(task)), ''].join('\n');
      // The last one stays, for a reader who has just read the old head.
      for (const name of readdirSync(dirname(head))) {
        const old = name.startsWith(fileOf(basename(head), '')) && !(ref && name.endsWith(ref.id));
        if (old) rmSync(join(dirname(head), name), { force: true });
      }
      const id = uniqueId();
      await writePrivate(fileOf(head, id), text);
      return { id, version: versionOf(fileOf(head, id)) };
    },
  };
}
