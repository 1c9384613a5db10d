// `npm run bench [PART...]`: each figure is a median, as a ratio to an empty Node script timed in the same run.
// `npm run bench -- history FOLDER` times `report --history` on the transcripts there, and reprices them.
import { cpus } from 'node:os';
import { resolve } from 'node:path';
import { isRefusal, Refusal } from '../base/errors.ts';
import { columns, note, print } from '../cli/output.ts';
import { claude } from './claude.ts';
import { guard } from './guard.ts';
import { history } from './history.ts';
import { hooks } from './hooks.ts';
import { type Lab, openLab, type Row } from './lab.ts';
import { repricing } from './repricing.ts';
import { scale } from './scale.ts';
import { views } from './views.ts';

const PARTS: Record<string, (lab: Lab) => Row[] | Promise<Row[]>> = { hooks, guard, claude, views, history, scale };

const args = process.argv.slice(2);
const [first, folder] = args;
try {
  if (first !== 'history' || folder === undefined || Object.hasOwn(PARTS, folder))
    await time(args.length > 0 ? args : Object.keys(PARTS));
  else if (args.length > 2) throw new Refusal('Name one folder, and nothing after it: npm run bench -- history FOLDER');
  else {
    // npm runs a script from the package's top, and says here where it was called.
    const path = resolve(process.env.INIT_CWD ?? '.', folder);
    print(`${await repricing(path)}\n`);
    await time(['history'], { history: (lab) => history(lab, path) });
  }
} catch (error) {
  if (!isRefusal(error)) throw error;
  note(error.message);
  process.exitCode = 1;
}

async function time(chosen: string[], parts = PARTS) {
  const lab = openLab();
  print(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`);
  for (const name of chosen) {
    const part = parts[name];
    if (!part) throw new Error(`There is no part "${name}". Choose from ${Object.keys(PARTS).join(', ')}.`);
    const rows = (await part(lab)).map(({ what, ms, ratio, against = '', target }) => {
      const verdict = target === undefined ? '' : `${target}× ${ratio <= target ? 'met' : 'MISSED'}`;
      return [what, `${ms.toFixed(1)} ms`, `${ratio.toFixed(2)}× ${against}`, verdict];
    });
    print(`\n${columns([[name, 'time', 'ratio', 'target'], ...rows])}`);
  }
}
