// `rungs use`: a person holds a task's writers on one rung or model.
import { Refusal } from '../base/errors.ts';
import { plural } from '../base/text.ts';
import { type Choice, familyOf, locate, modelFor, modelName, rungIndex, rungName } from '../table/models.ts';
import { CLIENTS, type ClientName } from '../table/names.ts';
import type { Table } from '../table/schema.ts';
import type { Hold } from './receipt.ts';
import type { Step } from './state.ts';

/** A hold on a rung that the table no longer has is none. */
export function holdOf({ table, task: { hold }, now }: Pick<Step, 'table' | 'task' | 'now'>) {
  const index = rungIndex(table, hold?.rung);
  return hold && hold.until > now && index >= 0 ? { ...hold, index } : undefined;
}

/** A model of one client means its rung in the other. */
export function heldChoice(step: Step, client: ClientName): Choice | undefined {
  const hold = holdOf(step);
  const onRung = hold && modelFor(step.table, client, 'write', hold.index);
  return hold?.client === client ? { ...onRung, model: hold.model } : onRung;
}

/** Undefined for `auto`. */
export function readHold(table: Table, wanted: string): Hold | undefined {
  const [word = '', effort] = wanted
    .trim()
    .toLowerCase()
    .replace(/^([a-z]+)\[1m\]/, '$1')
    .split(/\s*\/\s*(?=[a-z]+$)/);
  if (word === 'auto') return undefined;
  const writing = table.rungs.filter(({ review_only }) => !review_only).map(({ name }) => name);
  const found =
    rungIndex(table, word) >= 0 ? { rung: rungName(table, rungIndex(table, word)) } : byModel(table, word, effort);
  if (found && writing.includes(found.rung)) return found;
  const cause = found ? `${found.rung} only reviews` : `"${wanted.trim()}" is no rung or model of the table`;
  throw new Refusal(`${cause}. Use one of ${writing.join(', ')}, a model that \`rungs tiers\` lists, or auto.`);
}

function byModel(table: Table, word: string, effort?: string): Hold | undefined {
  if (effort && !table.efforts.includes(effort)) return undefined;
  for (const client of CLIENTS) {
    const spot = locate(table, client, 'write', { model: word, effort }, 0);
    if (!spot || (effort && spot.offset !== 0)) continue;
    const rung = rungName(table, spot.rung);
    const isFamily = word === familyOf(table, client, word);
    const isOnRung = familyOf(table, client, modelFor(table, client, 'write', spot.rung).model ?? '') === word;
    if (isOnRung) return { rung };
    // A name that the client does not know would fail every request.
    const ids = Object.keys(table.prices).filter((id) => familyOf(table, client, id) === word);
    const model = isFamily && !table.models[client].aliases_only ? ids[0] : word;
    const isId = new RegExp(table.models[client].ids ?? '', 'i').test(word);
    if (model && (isFamily || isId)) return { rung, client, model };
  }
  return undefined;
}

/** What a spawn under the hold is set to. */
export function heldSpawn(step: Step, client: ClientName): Choice | undefined {
  const held = heldChoice(step, client);
  return held && { ...held, model: modelName(step.table, client, held.model ?? '') };
}

/** The answer to a person who has just given the order. */
export function holdLine(step: Step): string {
  const { table, task } = step;
  const hold = holdOf(step);
  if (!hold) return `Rungs chooses the rung of task ${task.key} again.`;
  const who = table.session === 'ladder' ? 'the main agent, and for sub-agents that write' : 'sub-agents that write';
  return [
    `Task ${task.key} is held on ${hold.model ?? hold.rung} for ${plural(table.grant_hours, 'hour')}, or until \`rungs use auto\`.`,
    table.mode === 'warn'
      ? 'In warn mode no model is changed: `rungs mode enforce` puts it in force.'
      : `That holds for ${who}.`,
    table.session === 'watch' && 'The main agent stays on your own model, as `session` is watch.',
  ]
    .filter(Boolean)
    .join(' ');
}
