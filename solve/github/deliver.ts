// Pushes a branch that has passed, and opens its pull request.
import { Refusal } from '../../base/errors.ts';
import { some } from '../../base/text.ts';
import type { Context } from '../../ledger/context.ts';
import { secretsIn } from '../../ledger/secrets.ts';
import { gitAt } from '../change/git.ts';
import type { Delivery } from '../report.ts';
import type { Destination } from './destination.ts';
import { gh } from './gh.ts';

/** The files that would be pushed. Refuses if the change brings in a secret. */
export async function filesToPush(context: Context, { commit, branch }: Delivery): Promise<string[]> {
  const git = gitAt(context.place.worktree, context.env);
  const files = git.list('diff-tree', '-r', '-z', '--name-only', `${commit}^`, commit);
  const patch = git.bytes(['diff-tree', '-r', '-U0', '--text', '-M', `${commit}^`, commit]).toString();
  const side = (sign: string) => patch.split('\n').flatMap((line) => (line.startsWith(sign) ? line.slice(1) : []));
  const removed = new Set(side('-'));
  const secrets = await secretsIn(
    context,
    side('+')
      .filter((line) => !removed.has(line))
      .join('\n'),
  );
  if (secrets.length > 0)
    throw new Refusal(
      `Nothing was pushed, since the change holds a secret (${some(secrets)}). Look at it with \`git show ${branch}\`. If it may be published, push that branch yourself.`,
    );
  return files;
}

export function openPullRequest(
  context: Context,
  { remote, base, owner }: Destination,
  { branch, commit, title, body }: Delivery,
): string {
  const { place, env } = context;
  // With a token in the environment, git signs in through gh, and no hook runs: one may run the writer's code.
  const hasToken = Object.entries(env).some(([name, value]) => value && /^(GH|GITHUB)_\w*TOKEN$/.test(name));
  const settings = hasToken ? ['credential.helper=!gh auth git-credential'] : [];
  const git = gitAt(place.worktree, env, process.stdin.isTTY ? {} : { GIT_TERMINAL_PROMPT: '0' }, settings);
  if (hasToken && git.ask('lfs', 'ls-files', `${commit}^`, commit)) git.run(['lfs', 'push', remote, branch]);
  const flags = ['--quiet', '--no-follow-tags', '--recurse-submodules=no', ...(hasToken ? ['--no-verify'] : [])];
  git.run(['push', ...flags, remote, `${commit}:refs/heads/${branch}`]);

  const head = owner ? `${owner}:${branch}` : branch;
  const create = ['pr', 'create', '--head', head, ...(base ? ['--base', base] : []), `--title=${title}`];
  try {
    return gh(context, [...create, '--body-file', '-'], body);
  } catch (error) {
    // An earlier attempt may have opened it, and lost the answer.
    const open = /already exists:\s+(\S+)/.exec(String(error))?.[1];
    if (open) return open;
    throw error;
  }
}
