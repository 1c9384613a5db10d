// What a run of `solve` will do: its class, and the checks that the class buys.

import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { Refusal } from '../base/errors.ts';
import { plural } from '../base/text.ts';
import { recognise } from '../checks/recognise.ts';
import { commandsIn } from '../checks/shell/commands.ts';
import type { Criterion } from '../guard/criteria.ts';
import { chooseClass } from '../guard/escalate.ts';
import { gitTopOf } from '../guard/tree/top.ts';
import { argvOf, loadCriteria } from '../guard/verify.ts';
import {
  CLASS_NAMES,
  type Class,
  classify,
  DEFAULT_CLASS,
  isChosen,
  namedClass,
  profileOf,
  showClass,
} from '../ladder/classify.ts';
import { tagsIn } from '../ladder/gate/tags.ts';
import { isOpen } from '../ladder/job.ts';
import { modelFor, rungIndex, rungName, showChoice } from '../table/models.ts';
import type { ClientName } from '../table/names.ts';
import type { Issue } from './github/issue.ts';
import { clientsFor, type Launcher, stepNow } from './launcher.ts';

export interface Plan extends ReturnType<typeof profileOf> {
  /** As the clients are given it. */
  goal: string;
  class: Class;
  client: ClientName;
  /** Absent if any client may review. */
  reviewer?: ClientName;
  criteria: Criterion[];
  /** The project's own test command, if it stands among the criteria unasked. Its folder is relative to the current one. */
  standIn?: { id: string; folder: string };
  /** What a writer may run. */
  commands: string[];
}

export interface Wishes {
  class?: string;
  client?: ClientName;
  reviewer?: ClientName;
  criteria?: string;
  dryRun?: boolean;
}

export async function makePlan(
  launcher: Launcher,
  goal: string,
  issue: Issue | undefined,
  wishes: Wishes,
): Promise<Plan> {
  const given = wishes.criteria ? loadCriteria(wishes.criteria) : [];
  const [client] = clientsFor(launcher, wishes.client);
  const found = await classOf(launcher, goal, issue, wishes);
  const bought = profileOf(launcher.table, found);
  // Only a person may do without the review.
  const reviewed = isChosen(found) ? [] : bought.allowed.filter((check) => check === 'review');
  const profile = { ...bought, checks: [...new Set([...bought.checks, ...reviewed])] };
  const [reviewer] = wishes.reviewer ? clientsFor(launcher, wishes.reviewer) : [wishes.client];

  // With no criteria, the project's own tests stand in for them.
  const { folder, line } = suiteOf(launcher, launcher.place.cwd);
  const id = given.some((it) => it.id === 'suite') ? 'project-suite' : 'suite';
  const suite: Criterion[] =
    line && !given.some(({ verify }) => verify === line)
      ? [{ id, text: "The project's tests pass", verify: line, priority: 'must' }]
      : [];
  const withSuite = profile.checks.includes('suite') || (given.length === 0 && profile.checks.includes('criteria'));
  const criteria = [...(profile.checks.includes('criteria') ? given : []), ...(withSuite ? suite : [])];
  return {
    ...profile,
    goal: [goal, issue?.report].filter(Boolean).join('\n\n'),
    class: found,
    client,
    reviewer,
    criteria,
    standIn: withSuite && suite[0] ? { id: suite[0].id, folder } : undefined,
    commands: criteria.flatMap(({ verify }) => (verify && Array.isArray(argvOf(launcher, verify)) ? verify : [])),
  };
}

async function classOf(launcher: Launcher, goal: string, issue: Issue | undefined, wishes: Wishes): Promise<Class> {
  const name = wishes.class ?? tagsIn(goal).class;
  const named = name === undefined ? undefined : namedClass(name, wishes.class ? 'flag' : 'tag');
  if (name !== undefined && !named)
    throw new Refusal(`"${name}" is not a class. Use ${CLASS_NAMES.join(', ')}, or two as in simple,debug.`);
  const guess = named ?? classify(launcher.table, goal || (issue?.title ?? ''));
  // A stranger's title must not be able to talk a run out of its review.
  if (guess && !named && !goal)
    return {
      ...guess,
      complexity: guess.complexity === 'trivial' ? 'standard' : guess.complexity,
      work: guess.work === 'inquiry' ? 'task' : guess.work,
    };
  if (guess || launcher.table.escalate_cmd.length === 0) return guess ?? DEFAULT_CLASS;
  if (wishes.dryRun) launcher.say('the classifier abstains; a real run asks escalate_cmd');
  return wishes.dryRun
    ? DEFAULT_CLASS
    : chooseClass(launcher, goal || (issue?.title ?? ''), (await stepNow(launcher)).job);
}

/** The nearest test command, in this folder or above it. */
function suiteOf(launcher: Launcher, cwd: string): { folder: string; line?: string } {
  const { table, place } = launcher;
  const there = { ...launcher, place: { ...place, cwd } };
  const line = Object.entries(table.solve.suites).find(
    ([file, line]) => existsSync(join(cwd, file)) && recognise(there, commandsIn(line, table)).length > 0,
  )?.[1];
  const isLast = line || cwd === place.worktree || cwd === dirname(cwd) || !gitTopOf(place, launcher.env);
  return isLast ? { folder: relative(place.cwd, cwd), line } : suiteOf(launcher, dirname(cwd));
}

export async function describePlan(launcher: Launcher, plan: Plan) {
  const { table } = launcher;
  const { task, job } = await stepNow(launcher);
  const reads = plan.class.work === 'inquiry';
  const earned = isOpen(job) ? job.position.rung : 0;
  const index = reads ? 0 : Math.max(earned, rungIndex(table, plan.start));
  const skippable = plan.checks.includes('review')
    ? 'always'
    : 'unless every criterion has PASSED and no test was changed';
  return {
    task: task.key,
    class: showClass(plan.class),
    [reads ? 'reader' : 'writer']:
      `${plan.client}, from ${rungName(table, index)} (${showChoice(modelFor(table, plan.client, reads ? 'read' : 'write', index))})`,
    climbs: reads ? 'never' : `after ${plural(plan.attempts, 'failure')} on one finding`,
    checks: plan.criteria.map(({ id, verify }) => `${id}: ${verify ?? 'no command'}`).join('; ') || 'none',
    review: plan.allowed.includes('review')
      ? `by ${clientsFor(launcher, plan.reviewer, plan.client)[0]}, one rung above the writer, ${skippable}`
      : 'none',
  };
}
