// Which rung a spawn belongs on, given what it asked for.

import {
  type Choice,
  compare,
  familyOf,
  locate,
  lowestRung,
  modelOn,
  rungName,
  type Spot,
  showChoice,
} from '../../table/models.ts';
import type { Table } from '../../table/schema.ts';
import type { Spawn } from './spawn.ts';

interface Placement {
  rule:
    | 'no-model'
    | 'unknown-model'
    | 'on-rung'
    | 'above-rung'
    | 'above-with-reason'
    | 'below-rung'
    | 'below-with-reason'
    | 'review-only'
    | 'top-rung'
    | 'reader-cap'
    | 'cheaper'
    | 'not-known'
    | 'fork'
    | 'resume';
  why: string;
  denied?: boolean;
  rung: number;
  /** Absent when the spawn is left alone. */
  runs?: Choice;
  /** What a person must have granted. */
  grant?: string;
}

export function place(table: Table, spawn: Spawn, target: number): Placement {
  const { client, role, implied, tags, fork, door, unknown } = spawn;
  const asked = fork || door === 'resume' ? implied : { ...spawn.asked, ...spawn.pinned };
  const [named, inherited] = [asked, implied].map((choice) => locate(table, client, role, choice, target));
  const [model, name] = [showChoice(asked), rungName(table, target)];
  const atLowest = target === lowestRung(table);

  const grantFor = (rung: number) => (table.rungs[rung]?.needs_grant ? rungName(table, rung) : undefined);
  const onRung = (rule: Placement['rule'], why: string): Placement => {
    const { model = '', effort } = modelOn(table, client, role, target);
    const runs = { model: table.models[client].aliases_only ? familyOf(table, client, model) : model, effort };
    return { rule, why, rung: target, runs, grant: grantFor(target) };
  };
  const deny = (rule: Placement['rule'], why: string): Placement => ({ ...onRung(rule, why), denied: true });
  const leave = (rule: Placement['rule'], why: string, rung = target): Placement => ({
    rule,
    why,
    rung,
    grant: grantFor(rung),
  });
  const asAsked = (rule: Placement['rule'], why: string, { rung }: Spot, grant = grantFor(rung)): Placement => {
    const runs = { model: asked.model, effort: asked.effort ?? modelOn(table, client, role, rung).effort };
    return { rule, why, rung, runs, grant };
  };

  if (unknown) return deny('not-known', unknown);
  if (fork) {
    if (atLowest) return leave('fork', 'A fork cannot be rewritten, and passes at the lowest rung.');
    if (named && compare(named, target) === 0)
      return leave('fork', `A fork runs on its parent's ${model}, which is ${name}.`);
    return deny('fork', `A fork runs on its parent's ${model}, which is not ${name}.`);
  }
  if (door === 'resume') {
    if (named && compare(named, target) < 0 && !atLowest)
      return deny('resume', `That agent runs on ${model}, now below ${name}.`);
    return leave('resume', `That agent runs on ${model}, which is not below ${name}.`, named?.rung);
  }

  const spot = asked.model ? named : inherited;
  if (atLowest && spot && compare(spot, target) < 0) {
    return leave(
      'cheaper',
      `${showChoice(asked.model ? asked : implied)} is cheaper than ${name}, so it is left alone.`,
    );
  }
  if (!asked.model) return onRung('no-model', `It names no model, so it runs on ${name}.`);
  if (!named) return onRung('unknown-model', `The table does not know ${asked.model}, so it runs on ${name}.`);

  const side = compare(named, target);
  const own = table.rungs[named.rung];
  if (side === 0) return asAsked('on-rung', `${model} is ${name}.`, named);
  if (role === 'write' && own?.review_only) return deny('review-only', `${model} is ${own.name}, which only reviews.`);
  if (side < 0 && tags.below) return asAsked('below-with-reason', `${model} is below ${name}, with a reason.`, named);
  if (side < 0) return deny('below-rung', `${model} is below ${name}.`);

  // An effort beyond the family's rung is more than a grant of that rung showed.
  const grant = named.offset > 0 ? showChoice({ ...asked, model: familyOf(table, client, asked.model) }) : own?.name;
  if (tags.above) return asAsked('above-with-reason', `${model} is above ${name}, with a reason.`, named, grant);
  if (role === 'read' || role === 'plan')
    return onRung('reader-cap', `${model} is above ${name}, where readers are capped.`);
  if (own?.needs_grant) return asAsked('top-rung', `${model} is ${own.name}, which takes a person.`, named, grant);
  return onRung('above-rung', `${model} is above ${name}, so it is downgraded.`);
}
