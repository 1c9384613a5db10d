// Lays a folder's transcripts out as the clients would have, wherever in it they are.
import { mkdirSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { orElse, Refusal } from '../base/errors.ts';
import { firstLine, transcriptsUnder } from '../clients/transcript-lines.ts';

/** A home has other files of JSON lines, and far too much else to look through. */
const USUAL = ['.claude/projects', '.codex/sessions', '.codex/archived_sessions'];

/** Links them into the empty folder `home`. Nothing is written to `folder`. */
export function layOut(folder: string, home: string): void {
  if (!orElse(() => statSync(folder).isDirectory(), false))
    throw new Refusal(`${folder} is not a folder. Name one that holds transcripts, such as your home.`);
  const usual = USUAL.flatMap((place) => transcriptsUnder(resolve(folder, place)));
  for (const path of usual.length > 0 ? usual : transcriptsUnder(resolve(folder))) {
    const isRollout = 'payload' in orElse(() => firstLine(path), {});
    const link = join(home, isRollout ? '.codex/sessions' : '.claude/projects', relative(folder, path));
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(path, link);
  }
}
