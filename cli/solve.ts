import { isRefusal, messageOf, Refusal } from '../base/errors.ts';
import { holdSignals } from '../guard/process/signals.ts';
import { tagsIn } from '../ladder/gate/tags.ts';
import { filesToPush, openPullRequest } from '../solve/github/deliver.ts';
import { type Destination, destinationOf } from '../solve/github/destination.ts';
import { numberOf, readIssue } from '../solve/github/issue.ts';
import { type Launcher, openLauncher } from '../solve/launcher.ts';
import { describePlan, makePlan, type Wishes } from '../solve/plan.ts';
import { type Report, reportOf } from '../solve/report.ts';
import { type Solved, solve, type Terms } from '../solve/solve.ts';
import { here } from './here.ts';
import { columns, note, print, printJson } from './output.ts';
import { confirm } from './person.ts';
import { backlogText, reportText, totalsOf } from './solve-report.ts';

interface Options extends Wishes {
  task?: string;
  timeout?: number;
  isolate?: 'worktree' | 'none';
  issue?: string[];
  deliver?: boolean;
  yes?: boolean;
  json?: boolean;
}

export const EXIT_CODES = { passed: 0, answered: 0, failed: 1, person: 2, broken: 3, interrupted: 130 };

export async function solveCommand(given: string | undefined, options: Options): Promise<void> {
  const goal = given?.trim() ?? '';
  const { deliver, yes, json, dryRun } = options;
  const refs = [...new Set(options.issue?.map((ref) => ref.trim().replace(/^#/, '')))];
  const isBacklog = refs.length > 1;
  checkUsage(goal, refs, options);
  const context = await here({ strict: true });
  const stop = new AbortController();
  const destination = deliver ? destinationOf(context) : undefined;
  const terms = { goal, destination, isolate: isBacklog || options.isolate === 'worktree' };
  const named = options.task || process.env.RUNGS_TASK || tagsIn(goal).task;

  const outlines: Record<string, string>[] = [];
  const runs: (Pick<Solved, 'report'> & Partial<Solved> & { issue: string; launcher: Launcher })[] = [];
  for (const ref of refs.length > 0 ? refs : [undefined]) {
    const own = ref && `issue-${numberOf(ref)}`;
    const task = isBacklog && named ? `${named}-${own}` : named || own;
    const launcher = await openLauncher(context, { ...options, task, signal: stop.signal }, note);
    try {
      if (stop.signal.aborted) throw new Refusal('It was not begun.');
      const { plan, issue, outline } = await prepare(launcher, terms, ref, options);
      outlines.push(outline);
      if (dryRun) continue;
      note(`the plan\n${columns(Object.entries(outline).map(([key, value]) => [`  ${key}`, value]))}`);
      // While there is work to save, a signal asks for an end instead of being one.
      const release = holdSignals(() => stop.abort());
      const solved = await solve(launcher, plan, { ...terms, issue }).finally(release);
      runs.push({ ...solved, issue: ref ?? '', launcher });
      if (destination && yes && !stop.signal.aborted) await offer(launcher, destination, solved, yes);
    } catch (error) {
      if (!isBacklog || dryRun) throw error;
      const outcome = stop.signal.aborted ? 'interrupted' : isRefusal(error) ? 'person' : 'broken';
      runs.push({
        report: reportOf(launcher, undefined, { outcome, why: messageOf(error) }),
        issue: ref ?? '',
        launcher,
      });
    }
  }
  if (dryRun && json) return printJson(isBacklog ? { issues: outlines } : outlines[0], 2);
  if (dryRun) return print(outlines.map((outline) => columns(Object.entries(outline))).join('\n\n'));

  // The questions come last, so that none holds up a backlog.
  for (const { launcher, report, record } of runs)
    if (destination && record && !yes && !stop.signal.aborted) await offer(launcher, destination, { report, record });

  const issues = runs.map(({ issue, report }) => ({ issue, ...report }));
  const report = runs[0]?.report as Report;
  process.exitCode = Math.max(...issues.map(({ outcome }) => EXIT_CODES[outcome]));
  if (json) printJson(isBacklog ? { issues, ...totalsOf(issues) } : report, 2);
  else print(isBacklog ? backlogText(issues) : reportText(report));
}

function checkUsage(goal: string, refs: string[], { deliver, yes, dryRun, isolate }: Options): void {
  if (refs.includes('') || (!goal && refs.length === 0))
    throw new Refusal('Say what to do: rungs solve "GOAL", or rungs solve --issue REF.');
  if (refs.length > 1 && isolate === 'none')
    throw new Refusal(
      'Each of several issues needs a worktree of its own. Leave out --isolate none, or give one issue.',
    );
  if (deliver && !yes && !dryRun && !(process.stdin.isTTY && process.stderr.isTTY))
    throw new Refusal(
      '--deliver shows the pull request and asks, and there is no terminal here. Add --yes to open it unasked.',
    );
}

async function prepare(
  launcher: Launcher,
  { goal, isolate, destination }: Terms,
  ref: string | undefined,
  wishes: Wishes,
) {
  const issue = ref ? readIssue(launcher, ref) : undefined;
  const plan = await makePlan(launcher, goal, issue, wishes);
  const setup = isolate ? launcher.table.solve.setup.join('; ') : '';
  const outline = {
    ...(issue && { issue: issue.title }),
    ...(await describePlan(launcher, plan)),
    where: isolate ? 'in a throwaway worktree' : 'in place',
    ...(setup && { setup }),
    ...(destination && { delivery: `a pull request through ${destination.remote}` }),
  };
  return { plan, issue, outline };
}

/** Adds to the report how it went. */
async function offer(launcher: Launcher, destination: Destination, { report, record }: Solved, yes = false) {
  const { passed } = record.saved;
  if (!passed || !report.branch || passed.pull_request) return;
  const { remote, base } = destination;
  try {
    const files = await filesToPush(launcher, passed);
    note(
      `the pull request\n  branch  ${passed.branch}, to ${remote}${base ? `, against ${base}` : ''}\n  title   ${passed.title}\n  files   ${files.join('\n          ')}`,
    );
    if (!yes && !(await confirm('Push the branch and open it?')))
      return note(`Nothing was pushed. The work is on ${passed.branch}.`);
    report.pull_request = openPullRequest(launcher, destination, passed);
    await record.save({ passed: { ...passed, pull_request: report.pull_request }, reached: undefined });
  } catch (error) {
    note(messageOf(error));
    report.outcome = 'person';
    report.why = `The work passed, but was not delivered. ${messageOf(error)}\nThe same command goes on from this branch.`;
  }
}
