import { join } from 'node:path';
import { transcriptsUnder } from '../transcript-lines.ts';

/** Every thread's file in one of Codex's homes. */
export const rolloutFiles = (home: string): string[] =>
  ['sessions', 'archived_sessions'].flatMap((folder) => transcriptsUnder(join(home, folder)));
