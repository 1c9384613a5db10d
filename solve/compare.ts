// What a round's checks show when they are set beside the baseline.
import { some } from '../base/text.ts';
import type { Guarded } from '../guard/admission.ts';
import { signsOf } from '../ladder/mentions.ts';
import type { Finding } from '../ladder/receipt.ts';
import { readNote } from '../ledger/notes.ts';
import type { Change } from './change/change.ts';
import type { Plan } from './plan.ts';
import type { Workspace } from './workspace/workspace.ts';

/** The signs that the tests may ask for less than they did. */
export function weakeningOf({ launcher, baseline }: Workspace, { files, edited }: Change, runs: Guarded[]): string[] {
  const isTest = new RegExp(launcher.table.test_files, 's');
  const touched = [...files.flatMap(({ name, before }) => (before ? name : [])), ...edited].filter((name) =>
    isTest.test(name),
  );
  const fewer = runs.flatMap(({ final: { label = '', counts } }) => {
    const before = baseline[label]?.counts;
    const ran = (it: typeof counts) => (it ? it.passed + it.failed : 0);
    const isLess = before && (ran(counts) < ran(before) || (counts?.skipped ?? 0) > before.skipped);
    return isLess
      ? `${label} ran ${ran(before)} tests before, and now runs ${ran(counts)} and skips ${counts?.skipped ?? 0}.`
      : [];
  });
  return [...fewer, ...(touched.length > 0 ? [`Tests were edited or removed: ${some(touched, 20)}.`] : [])];
}

/** The failing tests that are now skipped. Where a runner does not name its skips, the counts give them away. */
export const dodgedIn = ({ baseline }: Workspace, runs: Guarded[]): string[] =>
  runs.flatMap(({ final: { label = '', skipped = [], counts: now } }) => {
    const { red = [], counts: before } = baseline[label] ?? {};
    const unnamed = now && before && skipped.length < now.skipped && now.skipped > before.skipped;
    return unnamed && now.passed < before.passed + before.failed ? red : red.filter((id) => skipped.includes(id));
  });

/**
 * The project's failing tests, if all of them are none of the work's business as far as anything shows: they fail in the
 * very words of the baseline, the goal does not name them, and the change is in no file of theirs.
 */
export function bystandersIn({ launcher, baseline }: Workspace, plan: Plan, change: Change, runs: Guarded[]) {
  const [only, ...more] = runs.flatMap(({ final }) =>
    final.result === 'red' && final.criterion === 'must' ? final : [],
  );
  const before = baseline[only?.label ?? ''];
  if (!only?.findings?.length || more.length > 0 || only.label !== plan.standIn?.id) return undefined;
  if ((only.counts?.failed ?? 0) > (before?.counts?.failed ?? 0)) return undefined;
  const reports = (only.log && readNote(only.log)?.report?.split(/\n(?=- )/)) || [];
  const edited = [...change.files.map(({ name }) => name), ...change.edited];
  const { mentions, touched } = signsOf(only.findings, { aimed: false, edited, prompts: plan.goal }, launcher.table);
  if (mentions || touched || reports.length === 0 || !reports.every((it) => before?.report?.includes(it)))
    return undefined;
  const findings: Finding[] = only.findings;
  return { findings, partial: only.partial, gained: (only.counts?.passed ?? 0) > (before?.counts?.passed ?? Infinity) };
}
