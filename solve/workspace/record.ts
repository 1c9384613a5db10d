// What a run keeps on disk, so that the same command goes on from its work however it ended.
import { spawn } from 'node:child_process';
import { readdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Refusal } from '../../base/errors.ts';
import { ifPresent, readText, writePrivate } from '../../base/files.ts';
import { hash } from '../../base/hash.ts';
import { parseJson } from '../../base/json.ts';
import { HOUR } from '../../base/time.ts';
import type { Context } from '../../ledger/context.ts';
import { isGone } from '../../ledger/liveness.ts';
import type { Baseline } from '../baseline.ts';
import type { Start } from '../change/change.ts';
import type { Delivery } from '../report.ts';

interface Saved {
  /** Set while a process is at work, and left behind by one that was killed. */
  pid?: number;
  start?: Start;
  baseline?: Baseline;
  /** In place: the tree as the run last saw it. */
  reached?: string;
  /** Isolated: the worktree, for as long as it stands. */
  worktree?: string;
  /** The work has passed on these `terms`, and is on a branch. */
  passed?: Delivery & { terms: string };
}

export type RunRecord = ReturnType<typeof recordAt>;

/** Runs when its input ends, which happens also if Rungs is killed outright. */
const WATCHDOG = `const fs = require('node:fs');
const orders = fs.readFileSync(0, 'utf8').split('\\n').slice(0, -1).map((line) => JSON.parse(line));
const died = Date.now();
const { writer } = Object.assign({}, ...orders);
try {
  for (let turn = 0; writer && turn <= 50; turn++) {
    process.kill(writer, turn === 0 ? 'SIGTERM' : turn === 50 ? 'SIGKILL' : 0);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 40);
  }
} catch {}
fs.writeFileSync(process.argv[1], String(died));
for (const { copy } of orders) if (copy) fs.rmSync(copy, { recursive: true, force: true });`;

function recordAt(folder: string) {
  const [file, death] = [join(folder, 'run.json'), join(folder, 'died')];
  const saved = (parseJson(readText(file) ?? '') ?? {}) as Saved;
  const save = (more: Saved) => writePrivate(file, JSON.stringify(Object.assign(saved, more)));
  const diedAt = saved.pid ? Number(readText(death) ?? 0) : undefined;
  return {
    folder,
    saved,
    save,
    /** If the last run was killed: when, or 0 if that is unknown. */
    diedAt,
    patch: join(folder, 'work.patch'),
    isLive: saved.pid !== undefined && saved.pid !== process.pid && !diedAt && !isGone(saved.pid),
    remove: () => rmSync(folder, { recursive: true, force: true }),

    /** Until `release`, a kill is noted, and the writer and the paths given to `removeOnKill` do not outlive it. */
    async hold() {
      await save({ pid: process.pid });
      rmSync(death, { force: true });
      const watchdog = spawn(process.execPath, ['-e', WATCHDOG, death], {
        ...{ env: {}, detached: true, windowsHide: true },
        stdio: ['pipe', 'ignore', 'ignore'],
      });
      watchdog.on('error', () => {}).stdin.on('error', () => {});
      const order = (it: object) => void watchdog.stdin.write(`${JSON.stringify(it)}\n`);
      return {
        removeOnKill: (copy: string) => order({ copy }),
        onClient: (writer = 0) => order({ writer }),
        async release() {
          watchdog.kill('SIGKILL');
          if (readText(file)) await save({ pid: undefined });
        },
      };
    },
  };
}

export function openRecord({ home, place }: Context, key: unknown): RunRecord {
  const record = recordAt(join(home, 'runs', place.repo, hash(place.cwd, key)));
  if (record.isLive)
    throw new Refusal(`The same run is under way, in process ${record.saved.pid}. Wait for it, or end it first.`);
  return record;
}

/** The repository's runs that no process is at work on. One with no work to keep is forgotten when logs are. */
export function restingRecords({ table }: Context, own: RunRecord): RunRecord[] {
  const folders = (ifPresent(() => readdirSync(dirname(own.folder))) ?? []).map((it) => join(dirname(own.folder), it));
  return folders.flatMap((folder) => {
    const record = folder === own.folder ? own : recordAt(folder);
    const isOld = Date.now() - statSync(folder).mtimeMs > table.logs.max_days * 24 * HOUR;
    const isSpent = isOld && record !== own && !record.isLive && !record.saved.worktree && !readText(record.patch);
    if (isSpent) record.remove();
    return record.isLive || isSpent ? [] : record;
  });
}
