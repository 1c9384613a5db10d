// The replayed state, cached so that no hook reads more than the ledger's last few lines. Deleting it loses nothing.
// One line holds the repository's part; each further line is a task, parsed only when it is asked for.
import { readFileSync } from 'node:fs';
import { emptyRepo, type Repo, type State, type Task } from '../ladder/state.ts';
import { parseJson } from '../ladder/text.ts';
import { ifPresent, readBytes, writeCache } from './files.ts';

/** How far into the ledger a state has been replayed. */
export interface Progress {
  offset: number;
  lines: number;
  /** The numbers of the lines that were skipped. */
  damaged: number[];
}

interface Head extends Progress {
  /** The ledger's bytes before `offset`. If they differ, the ledger was replaced or cut. */
  mark: string;
  bodyBytes: number;
  repo: Repo;
}

export interface Checkpoint {
  state: State;
  progress: Progress;
  save(): Promise<void>;
}

export function openCheckpoint(path: string, ledger: string): Checkpoint {
  const markAt = (offset: number) =>
    readBytes(ledger, Math.max(0, offset - 400), Math.min(400, offset)).toString('latin1');
  const bytes = ifPresent(() => readFileSync(path)) ?? Buffer.alloc(0);
  const split = Math.max(0, bytes.indexOf(10));
  const saved = parseJson(bytes.toString('utf8', 0, split)) as Head | undefined;
  const head = saved?.bodyBytes === bytes.length - split && saved.mark === markAt(saved.offset) ? saved : undefined;
  const body = bytes.subarray(head ? split : bytes.length);

  const loaded = new Map<string, Task>();
  const prefix = (key: string) => `{"key":${JSON.stringify(key)},`;
  const unloaded = () => {
    const taken = new Set([...loaded.keys()].map(prefix));
    return body
      .toString()
      .split('\n')
      .filter((line) => line && !taken.has(line.slice(0, line.indexOf(',"named":') + 1)));
  };
  const tasks: State['tasks'] = {
    get(key) {
      const start = loaded.has(key) ? -1 : body.lastIndexOf(`\n${prefix(key)}`);
      if (start >= 0) loaded.set(key, JSON.parse(body.toString('utf8', start, body.indexOf(10, start + 1))));
      return loaded.get(key);
    },
    set: (key, task) => void loaded.set(key, task),
    values: () => [...unloaded().map((line): Task => JSON.parse(line)), ...loaded.values()],
  };

  const state = { repo: head?.repo ?? emptyRepo(), tasks };
  const progress = { offset: head?.offset ?? 0, lines: head?.lines ?? 0, damaged: head?.damaged ?? [] };
  const save = () => {
    const text = ['', ...unloaded(), ...[...loaded.values()].map((task) => JSON.stringify(task)), ''].join('\n');
    const next: Head = {
      ...progress,
      mark: markAt(progress.offset),
      bodyBytes: Buffer.byteLength(text),
      repo: state.repo,
    };
    return writeCache(path, JSON.stringify(next) + text);
  };
  return { state, progress, save };
}
