// One line of plain words for each receipt.

import { dollars } from '../base/money.ts';
import { showClass } from '../ladder/classify.ts';
import { checkName, showFinding, showFindings } from '../ladder/findings.ts';
import { isClimb } from '../ladder/position.ts';
import { windowName } from '../ladder/quota.ts';
import { lostCache } from '../ladder/steer/wording.ts';
import { showChoice } from '../table/models.ts';
import type { Entry } from './entries.ts';

export function describe(entry: Entry): string {
  const { move, claim, note } = entry;
  return [
    facts(entry),
    claim && entry.kind !== 'claim' && 'claim',
    entry.class && entry.class + (note ? ` (${note})` : ''),
    move && `${isClimb(move.rule) ? 'up' : move.rule === 'undone' ? 'back' : 'down'} to ${move.to}: ${move.why}`,
  ]
    .filter(Boolean)
    .join('; ');
}

/** What a colour may say of it. */
export function toneOf(entry: Entry): 'person' | 'bad' | 'good' | '' {
  if (entry.kind === 'grant' || ('needs' in entry && entry.needs)) return 'person';
  const denied = entry.kind === 'spawn' && entry.action === 'deny' && entry.mode === 'enforce';
  if (denied || entry.class === 'FAIL' || entry.class === 'STALL' || (entry.kind === 'stop' && entry.mismatch))
    return 'bad';
  return entry.class === 'PASS' ? 'good' : '';
}

const DONE = { pass: 'let through', rewrite: 'set', ask: 'put to the person', deny: 'denied' };

function facts(entry: Entry): string {
  switch (entry.kind) {
    case 'spawn': {
      const { role, name, type, mode, action, rung, runs, rule, reason } = entry;
      const on = rung && runs ? ` ${action === 'deny' ? 'for' : 'on'} ${rung} ${showChoice(runs)}` : '';
      return `${role} ${name ?? type ?? entry.door}: ${mode === 'warn' ? 'would be ' : ''}${DONE[action]}${on} [${rule}]${reason ? ` "${reason}"` : ''}`;
    }
    case 'link':
      return `agent ${entry.agent} came from spawn ${entry.spawn}`;
    case 'start':
      return `${entry.role} agent ${entry.agent}`;
    case 'stop': {
      const { agent, spawn, outcome, ran, decided, mismatch } = entry;
      if (!agent) return `spawn ${spawn} never started`;
      return `agent ${agent} ${outcome}${ran ? ` on ${showChoice(ran)}` : ''}${mismatch && decided ? `, MISMATCH: ${showChoice(decided)} was decided` : ''}`;
    }
    case 'cost': {
      const charges = entry.models.map(
        ({ model, usd }) => `${usd === undefined ? 'an unknown price' : dollars(usd)} on ${model}`,
      );
      return `${entry.role}${entry.agent ? ` agent ${entry.agent}` : ''}: ${charges.join(', ') || (entry.unknown ? 'unknown' : 'nothing')}`;
    }
    case 'claim':
      return 'this tree should fix it';
    case 'run':
      return entry.label ?? checkName(entry.test);
    case 'check': {
      const { label, test, result, execution, reason, findings, gap } = entry;
      const found = findings?.length ? showFindings(findings) : gap;
      return `${label ?? checkName(test)}: ${result ?? `${execution} / ${reason}`}${found ? ` on ${found}` : ''}`;
    }
    case 'class':
      return showClass(entry);
    case 'waive':
      return `${showFinding(entry.finding)}: "${entry.reason}"`;
    case 'grant':
      return `${[entry.rung, ...entry.limits].filter(Boolean).join(', ')}, by the ${entry.via}`;
    case 'revoke':
      return 'grants ended';
    case 'reset':
      return `to ${entry.to ?? 'the lowest rung'}`;
    case 'use':
      return entry.hold ? `held on ${entry.hold.model ?? entry.hold.rung}` : 'the ladder chooses again';
    case 'lift':
      return `a person moved the job up to ${entry.rung}`;
    case 'move': {
      const { agent, mode, from, runs, rung, why } = entry;
      const [who, lost] = [agent ? `agent ${agent}` : 'the main agent', lostCache(entry)];
      const to = [rung, showChoice(runs)].filter(Boolean).join(' ');
      if (from && showChoice(from) === showChoice(runs))
        return `${who} ${mode === 'warn' ? 'would stay' : 'stays'} on ${to}: ${why}`;
      const path = `${from ? `from ${showChoice(from)} to` : 'on'} ${to}`;
      return `${who} ${mode === 'warn' ? 'would go' : 'goes'} ${path}: ${why}; ${lost ? `loses ${lost}` : 'no cache is lost'}`;
    }
    case 'session':
      if (entry.meter) return 'its main agent is billed from here';
      return entry.chose
        ? `the person chose ${entry.chose === 'nothing' ? 'no model for the session' : `the session's ${entry.chose}`}`
        : 'the conversation was cleared, and its job goes on';
    case 'halt':
      return `${entry.agent ? `agent ${entry.agent}` : 'the main agent'} was stopped at ${entry.needs.limits.join(' and ')}`;
    case 'quota':
      return `${entry.client}: ${entry.windows.map((it) => `${it.percent}% of the ${windowName(it)} window`).join(', ')}`;
    case 'outage':
      return `${entry.model} cannot be had (${entry.cause})${entry.runs ? `, so its agent went on with ${showChoice(entry.runs)}` : ''}`;
    case 'told':
      return entry.about ? 'the session was told of a model that cannot be used' : 'the session was told of the move';
  }
}
