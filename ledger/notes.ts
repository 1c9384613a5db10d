// Beside a red run's log: its command line and what it reported. Neither belongs in the ledger.
import { basename, dirname } from 'node:path';
import { readText } from '../base/files.ts';
import { parseJson } from '../base/json.ts';
import type { Failure } from '../ladder/position.ts';
import type { Table } from '../table/schema.ts';
import { readLog, saveLog } from './logs.ts';

export interface Note {
  /** A shell line, or the guard's arguments. */
  command?: string | string[];
  cwd?: string;
  report?: string;
}

export const readNote = (log: string): Note | undefined => parseJson(readText(notePath(log)) ?? '') as Note | undefined;

export const saveNote = (log: string, note: Note, table: Table): void =>
  void saveLog(dirname(log), `${basename(log, '.log')}.note`, JSON.stringify(note), table);

/** What a briefing quotes for one failure. */
export const accountsOf = ({ log, said }: Failure) => ({
  reported: log && readNote(log)?.report,
  said: said && readLog(said, 4000),
});

const notePath = (log: string) => log.replace(/\.log$/, '.note.log');
