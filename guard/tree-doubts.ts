// Finds the tracked files whose hash in git's index may not be the hash of their bytes.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../ledger/home.ts';
import type { Git } from './git.ts';
import { statOf } from './tree-hash.ts';

export interface Doubts {
  /** Touched since git last looked, or converted on the way into the index. */
  stale: string[];
  /** Kept by Git LFS, tracked or not. */
  lfs: string[];
}

const SETTINGS = String.raw`^(filter\..*\.(clean|process)|core\.(autocrlf|attributesfile))$`;
/** A repository may be set to overlook some changes. Windows has no executable bit to compare. */
const STRICT = ['core.trustctime=true', 'core.checkStat=default', `core.fileMode=${process.platform !== 'win32'}`];

export async function findDoubts(git: Git, top: string, env: Env, listed: Promise<string[]>): Promise<Doubts> {
  const config = await git(['config', '-z', '--get-regexp', SETTINGS]);
  const filters = config.flatMap((setting) => /^(filter\..*)\.\w+\n/.exec(setting)?.[1] ?? []);
  // Git would run a file's filter to compare it, and a filter may write to .git, as that of LFS does.
  const unfiltered = filters.flatMap((filter) => [
    `${filter}.clean=`,
    `${filter}.process=`,
    `${filter}.required=false`,
  ]);
  const [touched, converted] = await Promise.all([
    git(['diff-files', '-z', '--name-only', '--ignore-submodules'], [...STRICT, ...unfiltered]),
    listed.then((records) => findConverted(git, config, hasAttributes(top, env, config, records))),
  ]);
  return { stale: touched.concat(converted.stale), lfs: converted.lfs };
}

async function findConverted(git: Git, config: string[], attributes: boolean): Promise<Doubts> {
  const autocrlf = /^core\.autocrlf($|\n(?!(false|no|off|0|)$))/i.test(
    config.findLast((setting) => setting.startsWith('core.autocrlf')) ?? '',
  );
  const usesLfs = attributes && config.some((setting) => setting.startsWith('filter.lfs.'));
  const notLfs = usesLfs ? [':(exclude,attr:filter=lfs)'] : [];
  const text = [':(exclude,attr:-text)', ...notLfs, ...(autocrlf ? [] : [':(exclude,attr:!text !eol !crlf)'])];
  const [rewritten, withCr, lfs] = await Promise.all([
    attributes ? git(['ls-files', '-z', '--', ':(exclude,attr:!filter !ident !working-tree-encoding)', ...notLfs]) : [],
    // Converting line endings changes only a file that holds a carriage return.
    attributes || autocrlf
      ? git(['grep', '-zlF', '--no-color', '--no-recurse-submodules', '-e', '\r', '--', ...text])
      : [],
    usesLfs ? git(['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--', ':(attr:filter=lfs)']) : [],
  ]);
  return { stale: [...rewritten, ...withCr], lfs };
}

/** False only when no attributes file of the repository or the user exists: most have none, and asking takes time. */
function hasAttributes(top: string, env: Env, config: string[], records: string[]): boolean {
  return (
    !statOf(join(top, '.git'))?.isDirectory() ||
    existsSync(join(top, '.git/info/attributes')) ||
    existsSync(join(env.XDG_CONFIG_HOME || join(env.HOME ?? '', '.config'), 'git/attributes')) ||
    config.some((setting) => setting.startsWith('core.attributesfile')) ||
    records.some((record) => record.endsWith('.gitattributes'))
  );
}
