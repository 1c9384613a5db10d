// Puts a change on a branch of its own. Only now does anything of it enter the person's `.git`.
import { Refusal } from '../../base/errors.ts';
import { some, wordsOf } from '../../base/text.ts';
import type { Change } from './change.ts';
import { type Git, indexOf, SUBMODULE } from './git.ts';

/** A commit on `parent` with just this change. Where git knows no identity, as in CI, the commit is by Rungs. */
export function commitOf(git: Git, { trees, files, edited }: Change, parent: string, message: string): string {
  if (!trees || files.length === 0)
    throw new Refusal(`It changed only files that git did not track (${some(edited)}), and those are never committed.`);
  const { store } = trees;
  const index = store.read('commit', parent, { flat: false });
  const inside = indexOf(index).find(
    ({ name, mode }) => mode === SUBMODULE && files.some((file) => file.name.startsWith(`${name}/`)),
  );
  if (inside) throw new Refusal(`It reaches into the submodule ${inside.name}, which needs a commit of its own.`);
  const clashes = store.carry(index, files);
  if (clashes.length > 0)
    throw new Refusal(`It builds on changes of yours to ${some(clashes)} that are not committed or not pushed.`);

  const identity = git.ask('var', 'GIT_COMMITTER_IDENT')
    ? []
    : ['-c', 'user.name=Rungs', '-c', 'user.email=rungs@localhost'];
  const commit = index.run([...identity, 'commit-tree', '-p', parent, index.run(['write-tree'])], message);
  git.run(
    ['unpack-objects', '-q'],
    index.bytes(['pack-objects', '-q', '--revs', '--stdout'], `${commit}\n^${parent}\n`),
  );
  return commit;
}

/** Makes a branch with a valid name that is not yet taken, whatever the words. */
export function branchAt(git: Git, words: string, commit: string): string {
  const slug = wordsOf(words.normalize('NFKD').replace(/[\u0300-\u036f]/g, ''))
    .join('-')
    .replace(/[^a-z0-9-]/g, '')
    .slice(0, 48)
    .replace(/^-+|-+$/g, '');
  const stem = `rungs${git.ask('rev-parse', '--verify', 'refs/heads/rungs') ? '-' : '/'}${slug || 'change'}`;
  let name = stem;
  for (let n = 2; git.ask('show-ref', name) !== undefined; n++) name = `${stem}-${n}`;
  git.run(['branch', '--no-track', name, commit]);
  return name;
}
