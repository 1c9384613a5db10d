// Where a pull request would go. It is worked out before any money is spent.
import { Refusal } from '../../base/errors.ts';
import { gitTopOf } from '../../guard/tree/top.ts';
import type { Context } from '../../ledger/context.ts';
import { gitAt, headOf } from '../change/git.ts';
import { gh } from './gh.ts';

export interface Destination {
  /** Where the branch is pushed. */
  remote: string;
  /** Absent for the repository's default branch. */
  base?: string;
  /** The newest commit of HEAD's that is published. Later ones are the person's own, and stay behind. */
  parent: string;
  /** Set if the remote is a fork. */
  owner?: string;
}

const ownerIn = (url = '') => /^(?:[\w+]+:\/\/[^/]+\/|[^/:]{2,}:)(?:.*\/)?([^/]+)\/[^/]+\/?$/.exec(url)?.[1];

export function destinationOf(context: Context): Destination {
  const top = gitTopOf(context.place, context.env);
  const git = gitAt(context.place.worktree, context.env);
  const head = top && headOf(git);
  const branch = git.ask('symbolic-ref', '--short', 'HEAD');
  const remotes = git.ask('remote')?.split('\n').filter(Boolean) ?? [];
  const [pushed, usual, followed] = [
    `branch.${branch}.pushRemote`,
    'remote.pushDefault',
    `branch.${branch}.remote`,
  ].map((key) => git.ask('config', key));
  // In a fork, `upstream` is the project that the person may not push to.
  const remote = [pushed, usual, followed !== 'upstream' && followed, 'origin', ...remotes].find(
    (name) => name && remotes.includes(name),
  );
  if (!head || !remote)
    throw new Refusal('--deliver needs a git repository with a commit and a remote. Add one, or leave it out.');
  gh(context, ['--version']);

  const target = remotes.includes('upstream') ? 'upstream' : remote;
  const forkOf = (name: string) =>
    [target, remote].map((it) => git.ask('merge-base', head, `refs/remotes/${it}/${name}`)).find(Boolean);
  const hasBranch = (it: string) => git.ask('rev-parse', '--verify', `refs/remotes/${it}/${branch}`);
  const known = git.ask('for-each-ref', '--count=1', `refs/remotes/${target}`) ? target : remote;
  const base = branch && hasBranch(known) ? branch : undefined;
  const parent =
    [base ?? [], 'HEAD', 'main', 'master'].flat().map(forkOf).find(Boolean) ??
    (git.ask('branch', '--remotes', '--contains', head) ? head : undefined);
  if (!parent)
    throw new Refusal(
      `${remote} is not known to have any of this branch's commits, and --deliver pushes none of yours. Run \`git fetch ${remote}\`, or push the branch first.`,
    );

  const ownerOf = (name: string, key = 'url') => ownerIn(git.ask('config', `remote.${name}.${key}`));
  const owner = ownerOf(remote, 'pushurl') ?? ownerOf(remote);
  const owners = [...remotes.map((name) => ownerOf(name)), context.env.GH_REPO?.split('/').at(-2)];
  return { remote, base, parent, owner: owners.some((it) => it && it !== owner) ? owner : undefined };
}
