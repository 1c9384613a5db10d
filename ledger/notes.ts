// Beside a red run's log: its command line and what it reported. Both stay as they were, since `rescue` runs that line again.
import { basename, dirname } from 'node:path';
import { readText } from '../base/files.ts';
import { parseJson } from '../base/json.ts';
import type { Failure } from '../ladder/position.ts';
import type { Table } from '../table/schema.ts';
import { readLog, saveLog } from './logs.ts';
import type { Mask } from './secrets/mask.ts';

export interface Note {
  /** A shell line, or the guard's arguments. */
  command?: string | string[];
  cwd?: string;
  report?: string;
}

export const readNote = (log: string): Note | undefined => parseJson(readText(notePath(log)) ?? '') as Note | undefined;

export const saveNote = (log: string, note: Note, table: Table): void =>
  void saveLog(dirname(log), `${basename(log, '.log')}.note`, JSON.stringify(note), table);

const SAID_CHARS = 4000;

/** What a briefing quotes for one failure. It is masked before it is cut, since a cut can hide what a secret is. */
export const accountsOf = ({ log, said }: Pick<Failure, 'log' | 'said'>, mask: Mask) => ({
  reported: (log && mask(readNote(log)?.report ?? '')) || undefined,
  said:
    (said &&
      mask(readLog(said, 4 * SAID_CHARS) ?? '')
        .slice(-SAID_CHARS)
        .replace(/^[\udc00-\udfff]/, '')) ||
    undefined,
});

const notePath = (log: string) => log.replace(/\.log$/, '.note.log');
