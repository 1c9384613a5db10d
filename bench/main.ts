// `npm run bench [PART...]`: each figure is a median, as a ratio to an empty Node script timed in the same run.
import { cpus } from 'node:os';
import { columns, print } from '../cli/output.ts';
import { claude } from './claude.ts';
import { guard } from './guard.ts';
import { history } from './history.ts';
import { hooks } from './hooks.ts';
import { type Lab, openLab, type Row } from './lab.ts';
import { scale } from './scale.ts';
import { views } from './views.ts';

const PARTS: Record<string, (lab: Lab) => Row[] | Promise<Row[]>> = { hooks, guard, claude, views, history, scale };

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const lab = openLab();
print(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`);
for (const name of chosen) {
  const part = PARTS[name];
  if (!part) throw new Error(`There is no part "${name}". Choose from ${Object.keys(PARTS).join(', ')}.`);
  const rows = (await part(lab)).map(({ what, ms, ratio, against = '', target }) => {
    const verdict = target === undefined ? '' : `${target}× ${ratio <= target ? 'met' : 'MISSED'}`;
    return [what, `${ms.toFixed(1)} ms`, `${ratio.toFixed(2)}× ${against}`, verdict];
  });
  print(`\n${columns([[name, 'time', 'ratio', 'target'], ...rows])}`);
}
