// Each receipt in plain sentences.
import { dollars } from '../base/money.ts';
import { showClass } from '../ladder/classify.ts';
import { checkTitle, showFinding, showFindings } from '../ladder/findings.ts';
import { wouldChange } from '../ladder/gate/messages.ts';
import { isClimb, type Move } from '../ladder/position.ts';
import { windowName } from '../ladder/quota.ts';
import type { Needs, ReceiptOf } from '../ladder/receipt.ts';
import { lostCache } from '../ladder/steer/wording.ts';
import { type Choice, showChoice } from '../table/models.ts';
import type { Table } from '../table/schema.ts';
import type { Entry } from './entries.ts';

export type Tone = 'person' | 'bad' | 'good' | '';

export const describe = (entry: Entry, table: Table): string =>
  [facts(entry, table), weightOf(entry), entry.move && ladderMove(entry.move)].filter(Boolean).join(' ');

export function toneOf(entry: Entry): Tone {
  if (entry.kind === 'grant' || ('needs' in entry && entry.needs)) return 'person';
  const denied = entry.kind === 'spawn' && entry.action === 'deny' && entry.mode === 'enforce';
  if (denied || entry.class === 'FAIL' || entry.class === 'STALL' || (entry.kind === 'stop' && entry.mismatch))
    return 'bad';
  return entry.class === 'PASS' ? 'good' : '';
}

export const sentence = (text: string): string => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

export const ladderMove = ({ rule, to, why }: Move): string =>
  `The job ${isClimb(rule) ? 'climbs' : rule === 'undone' ? 'goes back' : 'comes down'} to ${to}: ${why}.`;

/** What a result counted for, where its colour does not say so. */
export function weightOf({ class: counted, note }: Pick<Entry, 'class' | 'note'>): string | undefined {
  if (counted === 'PROGRESS') return 'That is progress.';
  if (counted === 'STALL') return 'The last review said the same.';
  return note && `That does not count: ${note}.`;
}

export const onModel = (choice: Choice | undefined, rung?: string): string =>
  choice?.model ? ` on ${showChoice(choice)}${rung ? ` (${rung})` : ''}` : rung ? ` on ${rung}` : '';

const ROLES = { write: 'writer', review: 'reviewer', plan: 'planner', read: 'reader', main: 'main agent' };

/** As in "the writer general-purpose". */
export const agentName = ({ role, name, type }: Pick<ReceiptOf<'start'>, 'role' | 'name' | 'type'>): string =>
  (name ?? type) ? `the ${ROLES[role]} ${name ?? type}` : `a ${ROLES[role]}`;

const NO_RESULT: Record<string, string> = {
  BUDGET_EXHAUSTED: 'a limit has been reached',
  GATE_REQUIRED: 'a full run needs a green focused run first',
  TIMEOUT: 'time ran out',
  SIGNAL: 'the run was interrupted',
  INPUT_CHANGED: 'files changed during the run',
  NO_TESTS: 'no test ran',
  SANDBOX: 'the sandbox got in the way',
  USAGE: 'the tool refused its arguments',
  MISSING_PROGRAM: 'there is no such program',
  PROCESS_GONE: 'its process is gone',
  UNKNOWN_RESULT: 'the output does not show one',
  NO_VERDICT: 'it named no verdict',
  QUOTA: 'the quota is used up',
  AUTH: 'the client is not signed in',
};

export function resultOf(check: ReceiptOf<'check'>, maxNamed?: number): string {
  const { result, findings = [], gap, earlier, reason } = check;
  const [title, found] = [checkTitle(check), showFindings(findings, maxNamed)];
  if (result === 'green') return `${title} passed`;
  if (result === 'red') return `${title} failed${found && ` on ${found}`}`;
  if (result === 'ACCEPT') return `${title} accepted the work`;
  if (result === 'BLOCK') return `${title} blocked the work${found && ` over ${found}`}`;
  if (result === 'INCOMPLETE') return `${title} found the work unfinished${gap ? `: ${gap}` : ''}`;
  if (earlier)
    return `${title} did not run again, as nothing has changed${reason === 'REUSED' ? ' since it passed' : ''}`;
  return `${title} gave no result: ${NO_RESULT[reason] ?? `it ended with ${reason}`}`;
}

export const wanted = ({ rung, limits }: Needs): string =>
  [rung, ...limits.map((limit) => `a fresh allowance of ${limit}`)].filter(Boolean).join(' and ');

const DENIALS: Record<string, string> = {
  'live-cap': 'too many agents are at work',
  'depth-cap': 'sub-agents may not go that deep',
  'pinned-model': 'its definition pins another model',
  'below-rung': "it asked for less than the job's rung",
  fork: "a fork runs on its parent's model",
  resume: 'a fresh agent should take over',
};

function spawned(spawn: ReceiptOf<'spawn'>, table: Table): string {
  const { mode, action, rung, runs, implied, rule, needs, reason, resumes } = spawn;
  const [who, starts] = [agentName(spawn), resumes ? 'goes on' : 'starts'];
  const because = reason ? `. Its parent says: "${reason}"` : '';
  if (mode === 'warn') {
    const would = wouldChange(table, spawn, spawn)
      ?.replace('this spawn', 'it')
      .replace(/, not .*/, '');
    return `${who} ${starts}${onModel(implied)}${would ? `. Enforce would have ${would}` : ''}${because}`;
  }
  if (needs) return `${who} needs your approval for ${wanted(needs)}${because}`;
  if (action === 'deny')
    return `${who} is not started: ${DENIALS[rule] ?? `it has to be spawned${onModel(runs, rung)}`}`;
  const isMoved = wouldChange(table, spawn, spawn) && implied?.model;
  return `${who} ${starts}${onModel(runs ?? implied, runs && rung)}${isMoved ? `, in place of ${showChoice(implied)}` : ''}${because}`;
}

function stopped({ agent, outcome, ran, decided, mismatch, declined }: ReceiptOf<'stop'>): string {
  if (!agent) return declined ? 'you said no, so that sub-agent did not start' : 'a sub-agent never started';
  if (mismatch) return `a sub-agent ran${onModel(ran)}, not${onModel(decided)} as was decided`;
  const ends = { done: 'finished', error: 'ended before it had finished', lost: 'ended with no word' };
  return `a sub-agent${onModel(ran)} ${ends[outcome]}`;
}

function moved(move: ReceiptOf<'move'>): string {
  const { agent, mode, from, runs, rung, why } = move;
  const who = agent ? 'the stuck sub-agent' : 'the main agent';
  const verb = from && showChoice(from) === showChoice(runs) ? 'stay' : from ? 'go on' : 'start';
  const acts = mode === 'warn' ? `would ${verb}` : { stay: 'stays', 'go on': 'goes on', start: 'starts' }[verb];
  const to = verb === 'go on' ? onModel(runs, rung).replace('on', 'with') : onModel(runs, rung);
  return `${who} ${acts}${to}: ${why}${lostCache(move) ? `. That loses ${lostCache(move)}` : ''}`;
}

const OUTAGES = {
  quota: 'is out of quota',
  overload: 'is overloaded',
  unknown: 'was refused',
  silent: 'did not answer',
};

/** What happened, without what it counted for. */
export const facts = (entry: Entry, table: Table): string => sentence(factsOf(entry, table));

function factsOf(entry: Entry, table: Table): string {
  switch (entry.kind) {
    case 'spawn':
      return spawned(entry, table);
    case 'link':
      return `agent ${entry.agent} came from spawn ${entry.spawn}`;
    case 'start':
      return `${agentName(entry)} began, as agent ${entry.agent}`;
    case 'stop':
      return stopped(entry);
    case 'cost': {
      const charges = entry.models.map(
        ({ model, usd }) => `${usd === undefined ? 'an unknown sum' : dollars(usd)} on ${model}`,
      );
      return `the ${ROLES[entry.role]} spent ${charges.join(', ') || (entry.unknown ? 'an unknown sum' : 'nothing')}`;
    }
    case 'claim':
      return 'this code is said to fix it';
    case 'run':
      return `${checkTitle(entry)} began`;
    case 'check':
      return resultOf(entry);
    case 'class':
      return `the work is classed as ${showClass(entry)}`;
    case 'waive':
      return `the finding ${showFinding(entry.finding)} is set aside: "${entry.reason}"`;
    case 'grant':
      return `you approved ${wanted(entry)}`;
    case 'revoke':
      return "you ended the task's grants";
    case 'reset':
      return `you reset the task to ${entry.to ?? 'the lowest rung'}`;
    case 'use':
      return entry.hold ? `you hold the task on ${entry.hold.model ?? entry.hold.rung}` : 'you let Rungs choose again';
    case 'lift':
      return `you moved the job up to ${entry.rung}`;
    case 'move':
      return moved(entry);
    case 'session':
      if (entry.meter) return 'a main agent is billed from here on';
      if (!entry.chose) return 'a new conversation goes on with the job';
      return entry.chose === 'nothing' ? 'you let Rungs choose again' : `you chose the session's ${entry.chose}`;
    case 'halt':
      return `${entry.agent ? 'a sub-agent' : 'the main agent'} is stopped at ${entry.needs.limits.join(' and ')}, until you run \`rungs approve-top\``;
    case 'quota':
      return `${entry.client} has used ${entry.windows.map((it) => `${it.percent}% of the ${windowName(it)} quota`).join(' and ')}`;
    case 'outage':
      return `the model ${entry.model} ${OUTAGES[entry.cause]}${entry.runs ? `, so its agent went on with ${showChoice(entry.runs)}` : ''}`;
    case 'told':
      return entry.about ? 'the session was given a notice' : 'the session was told of the move';
  }
}
