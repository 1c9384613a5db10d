// What the guard adds to a command, on a tree that is new each time.
import { join } from 'node:path';
import type { Lab, Row } from './lab.ts';

export const guard = (lab: Lab): Row[] =>
  [20, 20_000].map((files) => {
    const cwd = lab.repository(`guard-${files}`, files);
    const { node, guarded, bare, status } = lab.race({
      guarded(round) {
        lab.write(join(cwd, 'src/part-0/file-0.js'), `// edit ${round}\n`);
        return () => lab.run([lab.rungs, 'guard', '--', 'true'], cwd);
      },
      bare: () => () => lab.run(['true'], cwd),
      status: () => () => lab.run(['git', 'status'], cwd),
    });
    const [what, ms] = [`guard's overhead, ${files.toLocaleString('en')} files`, guarded - bare];
    return files < 1000
      ? { what, ms, ratio: ms / node, target: 2.5 }
      : { what, ms, ratio: ms / (node + 2 * status), against: '(Node + 2 git status)', target: 1.4 };
  });
