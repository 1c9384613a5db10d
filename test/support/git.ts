// The real git, behind a script that makes it refuse, stall or act its age.
import { chmodSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** `lines` run before git does. Returns the PATH that has it first. */
export function wrapGit(world, lines) {
  const file = join(world.root, 'bin/git');
  world.write({ [file]: `#!/bin/sh\nPATH='${world.env.PATH}'\n${lines}\nexec git "$@"\n` });
  chmodSync(file, 0o755);
  return `${dirname(file)}:${world.env.PATH}`;
}

/** Each makes git refuse the world's repository, and returns what git will say. */
export const REFUSALS = {
  'dubious ownership'(world) {
    // Git's own switch for this, since only root could give the folder away.
    world.env.PATH = wrapGit(world, 'export GIT_TEST_ASSUME_DIFFERENT_OWNER=1');
    return /dubious ownership.*safe\.directory/s;
  },
  'an unknown ref format'(world) {
    world.write({ '.git/config': '[core]\nrepositoryformatversion = 1\n[extensions]\nrefStorage = future\n' });
    return /refstorage/i;
  },
};

/** For `wrapGit`: fails on what git 2.20.1 was seen to reject or misread. */
export const GIT_2_20 = `case " $* " in
*" --end-of-options "* | *" --show-current "* | *" --path-format="* | *" switch "* | *" apply "*--cached*--3way* | *" apply "*--3way*--cached*)
  echo "error: too new for git 2.20: $*" >&2; exit 129 ;;
esac`;
