import { programOf } from '../../base/shell-words.ts';
import type { Command } from './commands.ts';

const NAMES = ['rungs', 'rungs.cjs'];
const PERSONS = ['approve-top', 'trust', 'reset', 'use', 'install', 'uninstall', 'mode warn'];

/** The name of the person's own Rungs command that this is, if it is one. */
export function personsCommand({ program, words, argv, wrappers }: Command): string | undefined {
  const at = program === 'node' ? words.findIndex(({ text }, index) => index > 0 && !text.startsWith('-')) : 0;
  // `npx` also runs a package by its tarball or its repository.
  const name = programOf(words[at]?.text ?? '')?.replace(
    wrappers.length > 0 ? /(\.git|-[\d.]+\.tgz)?(#.*)?$/ : /$/,
    '',
  );
  const args = argv
    .slice(at + 1)
    .filter((word) => word !== '--')
    .map((word) => word?.trim().toLowerCase());
  if (!NAMES.includes(name ?? '') || args.includes('--help') || args.includes('-h')) return undefined;
  if (args[0] === 'mode' && args.some((word) => word?.startsWith('--session'))) return 'mode --session';
  return PERSONS.find((command) => command.split(' ').every((word, index) => args[index] === word));
}
