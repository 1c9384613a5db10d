// Git converts some files on the way into its index, so that different bytes get one hash there. This finds them.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../base/home.ts';
import { split } from './entries.ts';
import type { Git } from './git.ts';
import { statOf } from './hash.ts';

interface Repository {
  top: string;
  env: Env;
  settings: string[];
  index: string;
}

const SETTINGS = String.raw`^(filter\..*\.(clean|process)|core\.(autocrlf|attributesfile))$`;

/** Each is a key, a newline and a value. */
export const readSettings = (git: Git): string[] => split(git.now(['config', '-z', '--get-regexp', SETTINGS]));

/** Git would run a file's filter to compare it, and a filter may write to .git, as that of LFS does. */
export const withoutFilters = (settings: string[]): string[] =>
  settings
    .flatMap((setting) => /^(filter\..*)\.\w+\n/.exec(setting)?.[1] ?? [])
    .flatMap((filter) => [`${filter}.clean=`, `${filter}.process=`, `${filter}.required=false`]);

export async function findConverted(git: Git, repository: Repository): Promise<{ converted: string[]; lfs: string[] }> {
  const { settings } = repository;
  const attributes = hasAttributes(repository);
  const autocrlf = /^core\.autocrlf($|\n(?!(false|no|off|0|)$))/i.test(
    settings.findLast((setting) => setting.startsWith('core.autocrlf')) ?? '',
  );
  const usesLfs = attributes && settings.some((setting) => setting.startsWith('filter.lfs.'));
  const notLfs = usesLfs ? [':(exclude,attr:filter=lfs)'] : [];
  const text = [':(exclude,attr:-text)', ...notLfs, ...(autocrlf ? [] : [':(exclude,attr:!text !eol !crlf)'])];
  const [rewritten, withCr, lfs] = await Promise.all([
    attributes ? git(['ls-files', '-z', '--', ':(exclude,attr:!filter !ident !working-tree-encoding)', ...notLfs]) : '',
    // Converting line endings changes only a file that holds a carriage return.
    attributes || autocrlf
      ? git(['grep', '-zlF', '--no-color', '--no-recurse-submodules', '-e', '\r', '--', ...text])
      : '',
    usesLfs ? git(['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--', ':(attr:filter=lfs)']) : '',
  ]);
  return { converted: split(rewritten + withCr), lfs: split(lfs) };
}

/** Asking git about attributes takes time, so it is skipped where no file could set one. */
const hasAttributes = ({ top, env, settings, index }: Repository): boolean =>
  !statOf(join(top, '.git'))?.isDirectory() ||
  ['.gitattributes', '.git/info/attributes'].some((name) => existsSync(join(top, name))) ||
  existsSync(join(env.XDG_CONFIG_HOME || join(env.HOME ?? '', '.config'), 'git/attributes')) ||
  settings.some((setting) => setting.startsWith('core.attributesfile')) ||
  index.includes('.gitattributes\0');
