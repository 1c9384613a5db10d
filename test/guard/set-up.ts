import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeWorld, RUNGS } from '../support/world.ts';

/** `mark` is a shell line that counts its runs outside the tree. */
export function setUp(options) {
  const world = makeWorld(options);
  const counter = join(world.root, 'runs');
  const mark = `echo run >> ${counter}`;
  const guard = (flags, line = mark, more) => world.rungs(['guard', ...flags, '--', 'sh', '-c', line], more);
  return {
    world,
    mark,
    guard,
    runs: () => (existsSync(counter) ? readFileSync(counter, 'utf8').split('\n').length - 1 : 0),
    last: async () => (await world.receipts()).at(-1),
    /** Starts a guard, and waits until its command has printed. */
    async start(flags, line) {
      const child = spawn(process.execPath, [RUNGS, 'guard', ...flags, '--', 'sh', '-c', line], {
        cwd: world.cwd,
        env: world.env,
      });
      const [first] = await once(child.stdout, 'data');
      return { child, first: String(first).trim() };
    },
  };
}
