// Works out the change to one settings file, and makes it.
import { isUtf8 } from 'node:buffer';
import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmdirSync,
  rmSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { messageOf, Refusal } from '../base/errors.ts';
import { codeOf, ifPresent } from '../base/files.ts';
import { checkShape, withEntries, withoutEntries } from './entries.ts';
import { refuseAt } from './json.ts';
import { forgetOrigin, type Origin, patchFrom, readOrigins, restored, saveOrigin } from './origin.ts';
import type { Site } from './sites.ts';

export interface Change extends Site {
  kind: 'install' | 'uninstall';
  /** Undefined where there is no file. */
  before?: string;
  after?: string;
  origin?: Origin;
}

export function planInstall(site: Site): Change {
  const { file, name, scope } = site;
  const before = read(file);
  checkShape(site, before ?? '');
  const after = withEntries(site, before ?? '');
  const original = planUninstall(site);
  const fresh = existsSync(dirname(file)) ? 'file' : 'folder';
  const created = original.after === undefined ? (original.origin?.created ?? fresh) : undefined;
  const patch = patchFrom(withoutEntries(site, after), original.after ?? '');
  return { ...site, kind: 'install', before, after, origin: { file, name, scope, created, patch } };
}

export function planUninstall(site: Site): Change {
  const before = read(site.file);
  const origin = readOrigins(site.host.home).find(({ file }) => file === site.file);
  const stripped = before && withoutEntries(site, before);
  const after = stripped && stripped !== before ? restored(stripped, origin) : before;
  return { ...site, kind: 'uninstall', before, after, origin };
}

/** Refuses while nothing has been written yet. */
export function checkWritable({ file, before, after }: Change): void {
  if (read(file) !== before) throw new Refusal(`${file} changed meanwhile. Nothing was changed: try again.`);
  if (before !== after) checkPath(linkTarget(file), 'use another --scope');
}

export function checkPath(real: string, otherwise: string): void {
  try {
    // Renaming a new file into place would get past a read-only one.
    if (existsSync(real)) accessSync(real, constants.W_OK);
    accessSync(nearestFolder(real), constants.W_OK);
  } catch (error) {
    throw new Refusal(
      `${real} cannot be written (${codeOf(error)}). Nothing was changed: make it writable, or ${otherwise}.`,
    );
  }
}

export async function apply({ kind, file, before, after, origin, host }: Change): Promise<void> {
  if (kind === 'install' && origin) await saveOrigin(host.home, origin);
  if (after !== before) {
    const real = linkTarget(file);
    if (after === undefined) {
      rmSync(real);
      if (origin?.created === 'folder' && readdirSync(dirname(file)).length === 0) rmdirSync(dirname(file));
    } else {
      mkdirSync(dirname(real), { recursive: true });
      writeFileAtomic.sync(real, after);
    }
  }
  if (kind === 'uninstall') forgetOrigin(host.home, file);
}

function read(file: string): string | undefined {
  let bytes: Buffer | undefined;
  try {
    bytes = ifPresent(() => readFileSync(file));
  } catch (error) {
    throw new Refusal(`${file} cannot be read (${messageOf(error)}). Nothing was changed: mend that and try again.`);
  }
  const text = bytes?.toString();
  if (bytes && text && !isUtf8(bytes)) throw refuseAt({ file, text }, text.indexOf('\uFFFD'), 'not UTF-8 text');
  return text;
}

/** Unlike `realpath`, follows a link to a file that is not there yet. */
function linkTarget(file: string): string {
  if (existsSync(file)) return realpathSync(file);
  const link = ifPresent(() => readlinkSync(file));
  return link === undefined ? file : linkTarget(resolve(realpathSync(dirname(file)), link));
}

const nearestFolder = (path: string): string =>
  existsSync(dirname(path)) ? dirname(path) : nearestFolder(dirname(path));
