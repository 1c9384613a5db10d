// The conversations that the clients have on disk.
import { statSync } from 'node:fs';
import { orElse } from '../base/errors.ts';
import type { Env } from '../base/home.ts';
import { HISTORIES } from '../clients/setup.ts';
import { CLIENTS, type ClientName } from '../table/names.ts';

export interface Transcripts {
  client: ClientName;
  /** The main transcript. */
  path: string;
  /** That one, and its sub-agents'. */
  files: { path: string; size: number; written: number }[];
  written: number;
}

/** The oldest first. A file that cannot be looked at counts as new, so that its reader names it. */
export const transcriptsIn = (env: Env): Transcripts[] =>
  CLIENTS.flatMap((client) =>
    HISTORIES[client].conversations(env).map((path) => {
      const files = HISTORIES[client].files(path).map((path) => {
        const { size = 0, mtimeMs: written = Date.now() } = orElse(() => statSync(path), undefined) ?? {};
        return { path, size, written };
      });
      return { client, path, files, written: files.reduce((last, it) => Math.max(last, it.written), 0) };
    }),
  ).sort((a, b) => a.written - b.written);
