// Which rung a spawn belongs on, given what it asked for.

import {
  choiceOn,
  compare,
  differs,
  familyOf,
  locate,
  modelOn,
  rungName,
  type Spot,
  showChoice,
} from '../../table/models.ts';
import { heldSpawn } from '../hold.ts';
import { isGranted } from '../limits.ts';
import { costsMore } from '../spend.ts';
import type { Step } from '../state.ts';
import type { Aim } from './aim.ts';
import type { Placement } from './decision.ts';
import type { Spawn } from './spawn.ts';

export function place(step: Step, spawn: Spawn, aim: Aim): Placement {
  const { table } = step;
  const { client, role, door, implied, fork, unknown } = spawn;
  const to = outcomes(step, spawn, aim.rung);
  const name = rungName(table, aim.rung);
  const actual = locate(table, client, role, implied, aim.rung);
  const would = showChoice(implied);

  if (unknown) return to.deny('not-known', unknown);
  if (fork) {
    if (!aim.exact) return to.leave('fork', 'A fork cannot be rewritten, and passes until its job climbs.');
    return actual && compare(actual, aim.rung) === 0
      ? to.leave('fork', `A fork runs on its parent's ${would}, which is ${name}.`)
      : to.deny('fork', `A fork runs on its parent's ${would}, which is not ${name}.`);
  }
  if (door === 'resume') {
    return aim.exact && actual && compare(actual, aim.rung) < 0
      ? to.deny('resume', `That agent runs on ${would}, now below ${name}.`)
      : to.leave('resume', `That agent runs on ${would}, and may go on.`, actual);
  }
  if (table.keep.includes(spawn.type?.toLowerCase() ?? ''))
    return to.leave('kept', `The table keeps ${spawn.type} on its own model.`, actual);
  const held = role === 'write' && heldSpawn(step, client);
  if (held) return { ...to.onRung('held', `A person holds the task on ${showChoice(held)}.`), runs: held };
  return byName(step, spawn, aim) ?? byCost(step, spawn, aim, actual);
}

/** What follows from the model that the call names. */
function byName(step: Step, spawn: Spawn, aim: Aim): Placement | undefined {
  const { table, seat } = step;
  const { client, role, tags } = spawn;
  const asked = { ...spawn.asked, ...spawn.pinned };
  const near = (rung: number) => locate(table, client, role, asked, rung);
  const isOn = (rung: number) => compare(near(rung) ?? { rung: -1, offset: 0 }, rung) === 0;
  const named = near(aim.rung);
  if (!named || isOn(aim.rung)) return undefined;

  const to = outcomes(step, spawn, aim.rung);
  const [model, name, own] = [showChoice(asked), rungName(table, aim.rung), table.rungs[named.rung]];
  const advised = role === 'write' || role === 'review' ? seat?.advised[role] : undefined;
  const actual = advised === undefined ? undefined : locate(table, client, role, spawn.implied, advised);
  if (actual?.offset === 0 && actual.rung === advised)
    return to.leave('advised', `${model} is what Rungs last advised.`, actual);
  if (role === 'write' && own?.review_only)
    return to.deny('review-only', `${model} is ${own.name}, which only reviews.`);
  if (compare(named, aim.rung) < 0) {
    if (!aim.exact) return undefined;
    return tags.below
      ? to.leave('below-with-reason', `${model} is below ${name}, with a reason.`, named)
      : to.deny('below-rung', `${model} is below ${name}.`);
  }

  const granted = table.rungs.findIndex((rung, at) => isGranted(step, rung.name) && isOn(at));
  if (granted >= 0)
    return to.asAsked('granted', `${model} is ${rungName(table, granted)}, which a person granted.`, granted);
  // An effort beyond the family's rung is more than a grant of that rung showed.
  const grant =
    named.offset > 0 ? showChoice({ ...asked, model: familyOf(table, client, asked.model ?? '') }) : own?.name;
  if (isGranted(step, grant)) return to.asAsked('granted', `A person granted ${grant}.`, named.rung, grant);
  if (tags.above)
    return to.asAsked('above-with-reason', `${model} is above ${name}, with a reason.`, named.rung, grant);
  if (own?.needs_grant && role !== 'read')
    return to.asAsked('top-rung', `${model} is ${own.name}, which needs approval.`, named.rung, grant);
  return undefined;
}

/** What follows from the model that would really have run. */
function byCost(step: Step, spawn: Spawn, { rung, exact }: Aim, actual: Spot | undefined): Placement {
  const { table } = step;
  const { client, asked, implied, role, door } = spawn;
  const to = outcomes(step, spawn, rung);
  const [would, name] = [showChoice(implied), rungName(table, rung)];
  const side = actual ? compare(actual, rung) : costsMore(table, implied, to.model) ? 1 : undefined;

  if (side === 0) {
    return exact || implied.effort
      ? to.onRung('on-rung', `${would} is ${name}.`)
      : to.leave('on-rung', `${would} is ${name}, at an effort that is not known.`);
  }
  if (side !== undefined && side > 0) {
    const named = differs(table, client, asked, to.model) ? 'above-rung' : 'on-rung';
    const rule = role === 'read' ? 'reader-cap' : asked.model ? named : 'no-model';
    return to.onRung(rule, `It would run on ${would}, which is above ${name}.`);
  }
  // A client that is launched with no known model may start on its dearest.
  if (exact || (side === undefined && door !== 'agent')) {
    return asked.model && !actual
      ? to.onRung('unknown-model', `The table does not know ${asked.model}, so it runs on ${name}.`)
      : to.onRung(asked.model ? 'on-rung' : 'no-model', `It would run on ${would}, and its job is on ${name}.`);
  }
  return actual
    ? to.leave('cheaper', `${would} is cheaper than ${name}, so it is left alone.`, actual)
    : to.leave('unknown-model', `It would run on ${would}, which may be cheaper than ${name}, so it is left alone.`);
}

function outcomes({ table }: Step, { client, role, asked, pinned }: Spawn, target: number) {
  type Rule = Placement['rule'];
  const grantFor = (rung: number) => (table.rungs[rung]?.needs_grant ? rungName(table, rung) : undefined);
  const model = choiceOn(table, client, role, target);
  const onRung = (rule: Rule, why: string): Placement => ({
    rule,
    why,
    rung: target,
    runs: model,
    grant: grantFor(target),
  });
  return {
    model,
    onRung,
    deny: (rule: Rule, why: string): Placement => ({ ...onRung(rule, why), denied: true }),
    leave(rule: Rule, why: string, spot: Spot = { rung: target, offset: 0 }): Placement {
      return { rule, why, rung: spot.rung, grant: grantFor(spot.rung) };
    },
    asAsked(rule: Rule, why: string, rung: number, grant = grantFor(rung)): Placement {
      const named = { ...asked, ...pinned };
      const runs = { model: named.model, effort: named.effort ?? modelOn(table, client, role, rung).effort };
      return { rule, why, rung, runs, grant };
    },
  };
}
