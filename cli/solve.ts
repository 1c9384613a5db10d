import { Refusal } from '../base/errors.ts';
import { dollars } from '../base/money.ts';
import { plural } from '../base/text.ts';
import { tagsIn } from '../ladder/gate/tags.ts';
import { openRepository, type Repository } from '../solve/git.ts';
import { destinationOf, filesOf, openPullRequest, type PullRequest, readIssue } from '../solve/github.ts';
import { type Launcher, openLauncher } from '../solve/launcher.ts';
import { describePlan, makePlan, type Wishes } from '../solve/plan.ts';
import { type Report, solve } from '../solve/solve.ts';
import { here } from './here.ts';
import { columns, note, print, printJson } from './output.ts';
import { confirm } from './person.ts';
import { criteriaTable } from './verify.ts';

interface Options extends Wishes {
  task?: string;
  timeout?: number;
  isolate?: 'worktree' | 'none';
  issue?: string;
  deliver?: boolean;
  yes?: boolean;
  json?: boolean;
}

export const EXIT_CODES = { passed: 0, answered: 0, failed: 1, person: 2, broken: 3, interrupted: 130 };

export async function solveCommand(given: string | undefined, options: Options): Promise<void> {
  const goal = given?.trim() ?? '';
  const { deliver, yes, json, dryRun } = options;
  if (!goal && !options.issue) throw new Refusal('Say what to do: rungs solve "GOAL", or rungs solve --issue REF.');
  if (deliver && !yes && !dryRun && !(process.stdin.isTTY && process.stderr.isTTY)) {
    throw new Refusal(
      '--deliver shows the pull request and asks, and there is no terminal here. Add --yes to open it unasked.',
    );
  }
  const launcher = await openLauncher(
    await here(),
    { ...options, task: options.task || process.env.RUNGS_TASK || tagsIn(goal).task },
    note,
  );
  const repository = openRepository(launcher);
  const destination = deliver ? destinationOf(launcher, repository) : undefined;
  const issue = options.issue ? readIssue(launcher, options.issue) : undefined;
  const plan = await makePlan(launcher, goal, issue, options);

  const isolate = options.isolate === 'worktree';
  const outline = {
    ...(await describePlan(launcher, plan)),
    where: isolate ? 'in a throwaway worktree' : 'in place',
    ...(destination && { delivery: `a pull request through ${destination.remote}` }),
  };
  if (dryRun) return json ? printJson(outline, 2) : print(columns(Object.entries(outline)));
  note(`the plan\n${columns(Object.entries(outline).map(([key, value]) => [`  ${key}`, value]))}`);

  const report = await solve(launcher, plan, {
    title: goal || (issue?.title ?? ''),
    isolate,
    commit: Boolean(deliver),
  });
  process.exitCode = EXIT_CODES[report.outcome];
  let pull_request: string | undefined;
  try {
    const { branch, title = '' } = report;
    const body = [
      issue && `Refs ${issue.url}`,
      `\`\`\`text\n${reportText(report, false).replaceAll('```', "'''")}\n\`\`\``,
    ]
      .filter(Boolean)
      .join('\n\n');
    if (destination && repository && branch)
      pull_request = await offer(launcher, repository, { ...destination, branch, title, body }, yes);
    else if (destination && report.outcome === 'passed')
      note('The run changed nothing, so there is nothing to deliver.');
  } finally {
    if (json) printJson({ ...report, pull_request }, 2);
    else print([reportText(report, true), pull_request].filter(Boolean).join('\n'));
  }
}

async function offer(
  launcher: Launcher,
  repository: Repository,
  request: PullRequest,
  yes = false,
): Promise<string | undefined> {
  const { branch, title, remote, base } = request;
  note(
    `the pull request\n  branch  ${branch}, to ${remote}${base ? `, against ${base}` : ''}\n  title   ${title}\n  files   ${filesOf(repository, request).join('\n          ')}`,
  );
  if (yes || (await confirm('Push the branch and open it?'))) return openPullRequest(launcher, repository, request);
  note(`Nothing was pushed. The work is on ${branch}.`);
  return undefined;
}

/** Paths on this machine are left out unless it is for `local` eyes. */
function reportText(
  { outcome, why, answer, rounds, climbs, cost_usd, unknown_costs, branch, patch }: Report,
  local: boolean,
): string {
  const rows = rounds.map(({ round, rung = '', writer, why, criteria, reviews }) => [
    ...[
      String(round),
      rung,
      writer?.model ?? '',
      writer?.failed ? 'writer failed' : criteria.map(({ status }) => status).join(' '),
    ],
    ...[
      reviews.map(({ verdict, client, rung = '' }) => `${verdict} (${client} ${rung})`).join(', '),
      why.replace(/\s+/g, ' '),
    ],
  ]);
  const criteria = rounds.findLast((round) => round.criteria.length > 0)?.criteria;
  return [
    answer,
    rows.length > 0 && !answer && columns([['round', 'rung', 'model', 'criteria', 'review', 'why'], ...rows]),
    criteria && criteriaTable(local ? criteria : criteria.map((it) => ({ ...it, log: undefined }))),
    `${outcome === 'person' ? 'STOPPED FOR A PERSON' : outcome.toUpperCase()}: ${why}\n${plural(climbs, 'climb')}. Cost: ${dollars(cost_usd)}${unknown_costs ? `, and ${plural(unknown_costs, 'run')} of unknown cost` : ''}.`,
    local && branch && `The commit is on branch ${branch}.`,
    local && patch && `The work so far is in ${patch}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
