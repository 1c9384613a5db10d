// `npm start [-- ARGS]`: runs the built command, or its demo, in the folder where npm was called.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

const args = process.argv.slice(2);
const entry = join(import.meta.dirname, '../dist/rungs.cjs');
const options = { cwd: process.env.INIT_CWD, stdio: 'inherit' } as const;
process.exitCode = spawnSync(process.execPath, [entry, ...(args.length ? args : ['demo'])], options).status ?? 1;
