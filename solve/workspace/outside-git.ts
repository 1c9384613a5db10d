import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { takeBaseline } from '../baseline.ts';
import { isEmpty, stampOf } from '../change/change.ts';
import type { Launcher } from '../launcher.ts';
import type { Plan } from '../plan.ts';
import type { RunRecord } from './record.ts';
import type { Workspace } from './workspace.ts';

/** With no git there is no diff, but the files' stamps still show which ones were written. */
export async function outsideGit(launcher: Launcher, plan: Plan, record: RunRecord): Promise<Workspace> {
  const litter = new RegExp(launcher.table.guard.litter, 's');
  const stampsIn = (folder: string): [string, string][] =>
    readdirSync(join(launcher.place.cwd, folder), { withFileTypes: true }).flatMap((entry) => {
      const name = folder + entry.name;
      if (litter.test(entry.isDirectory() ? `${name}/-` : name) || entry.name.startsWith('.git')) return [];
      if (join(launcher.place.cwd, name) === launcher.home) return [];
      return entry.isDirectory() ? stampsIn(`${name}/`) : [[name, stampOf(join(launcher.place.cwd, name))]];
    });
  const baseline = record.saved.baseline ?? (await takeBaseline(launcher, plan)).baseline;
  const start = record.saved.start ?? { tree: '', others: Object.fromEntries(stampsIn('')) };
  await record.save({ start, baseline });

  async function change() {
    const now = Object.fromEntries(stampsIn(''));
    const edited = Object.keys({ ...start.others, ...now }).filter((name) => start.others[name] !== now[name]);
    return { files: [], edited, leftOut: [] };
  }
  return {
    launcher,
    baseline,
    setupFor: () => [],
    resumed: !isEmpty(await change()),
    change,
    close: async () => undefined,
  };
}
