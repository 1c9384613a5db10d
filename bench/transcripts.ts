// Lays a folder's transcripts out as the clients would have, wherever in it they are.
import { mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { orElse, Refusal } from '../base/errors.ts';
import { firstLine, transcriptsUnder } from '../clients/transcript-lines.ts';

/** A home has other files of JSON lines, and far too much else to look through. */
const USUAL = ['.claude/projects', '.codex/sessions', '.codex/archived_sessions'];

/** Links them into the empty folder `home`. Nothing is written to `folder`. */
export function layOut(folder: string, home: string): void {
  for (const { path, place, name } of transcriptsOf(folder)) symlinkSync(path, withFolder(join(home, place, name)));
}

const IDS = /\b(?:msg|req|resp|toolu|call)_|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{2}/g;

/** Copies them into `home`. Each copy after the first, number 0, has ids of its own, so it counts as other work. */
export function copyInto(folder: string, home: string, copy: number): void {
  const other = (id: string) =>
    id.endsWith('_')
      ? id + copy
      : id.slice(0, -2) + (Number.parseInt(id.slice(-2), 16) ^ copy).toString(16).padStart(2, '0');
  const renamed = (text: string) => (copy > 0 ? text.replace(IDS, other) : text);
  for (const { path, place, name } of transcriptsOf(folder)) {
    const file = withFolder(join(home, place, `copy-${copy}`, renamed(name)));
    writeFileSync(file, renamed(readFileSync(path, 'latin1')), 'latin1');
  }
}

function transcriptsOf(folder: string) {
  if (!orElse(() => statSync(folder).isDirectory(), false))
    throw new Refusal(`${folder} is not a folder. Name one that holds transcripts, such as your home.`);
  const usual = USUAL.flatMap((place) => transcriptsUnder(resolve(folder, place)));
  return (usual.length > 0 ? usual : transcriptsUnder(resolve(folder))).map((path) => ({
    path,
    place: 'payload' in orElse(() => firstLine(path), {}) ? '.codex/sessions' : '.claude/projects',
    name: relative(folder, path),
  }));
}

function withFolder(file: string): string {
  mkdirSync(dirname(file), { recursive: true });
  return file;
}
