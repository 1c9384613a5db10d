// Between models and rungs, in both directions.

import { memoized } from '../base/memo.ts';
import { type ClientName, ROLES, type Role } from './names.ts';
import type { Table } from './schema.ts';

export interface Choice {
  model?: string;
  effort?: string;
}

/** `rung` is the nearest of the model's own family, and `offset` says whether the effort falls below or above it. */
export interface Spot {
  rung: number;
  offset: -1 | 0 | 1;
}

export const rungName = (table: Table, index: number): string => table.rungs[index]?.name ?? '?';

export const rungIndex = (table: Table, name: string | undefined): number =>
  table.rungs.findIndex((rung) => rung.name.toLowerCase() === name?.trim().toLowerCase());

/** The first rung above `index` that writes, or -1 at the top. */
export const nextWritingRung = (table: Table, index: number): number =>
  table.rungs.findIndex((rung, at) => at > index && !rung.review_only);

export const lowestRung = (table: Table): number => nextWritingRung(table, -1);

/** As high as a planner or a risky subject may stay before a climb. */
export const secondRung = (table: Table): number =>
  Math.max(lowestRung(table), nextWritingRung(table, lowestRung(table)));

/** One above the author. An unknown author is taken to be on the lowest. */
export const reviewerRung = (table: Table, author: string | undefined): number =>
  Math.min(Math.max(0, rungIndex(table, author)) + 1, table.rungs.length - 1);

/** The highest rung up to `index` that takes no grant, or else the lowest. */
export const highestFreeRung = (table: Table, index: number, writes: boolean): number =>
  Math.max(
    lowestRung(table),
    table.rungs.findLastIndex((rung, at) => at <= index && !rung.needs_grant && !(writes && rung.review_only)),
  );

/** The highest rung that an agent's model and effort reach. */
export function rungReached(table: Table, client: ClientName, choice: Choice): string | undefined {
  const spot = locate(table, client, 'write', choice, 0);
  return spot && rungName(table, Math.max(0, spot.rung + Math.min(0, spot.offset)));
}

/** Role and rung beats rung, which beats role. */
export function modelOn(table: Table, client: ClientName, role: Role, index: number): Choice {
  const forRole = table.roles[role];
  // Where the rung leaves a key out, a planner with no model of its own takes a reader's.
  const last = role === 'plan' ? table.roles.read : undefined;
  const forBoth = Object.entries(forRole.rungs).find(([name]) => rungIndex(table, name) === index)?.[1];
  const rung = table.rungs[index];
  return {
    model: forBoth?.[client] ?? rung?.[client] ?? forRole[client] ?? last?.[client],
    effort: forBoth?.effort ?? rung?.effort ?? forRole.effort ?? last?.effort,
  };
}

/** A rung that leaves the client out is skipped: the next one up that has it serves, or else the last. */
export function rungWith(table: Table, client: ClientName, role: Role, index: number): number {
  const usable = table.rungs.map(
    ({ review_only }, at) => Boolean(modelOn(table, client, role, at).model) && (!review_only || role !== 'write'),
  );
  const above = usable.indexOf(true, index);
  return above < 0 ? usable.lastIndexOf(true) : above;
}

/** The model that serves a rung, which may be a higher one's. */
export const modelFor = (table: Table, client: ClientName, role: Role, index: number): Choice =>
  modelOn(table, client, role, rungWith(table, client, role, index));

/** The name by which a spawn asks for a model. */
export const modelName = (table: Table, client: ClientName, model: string): string =>
  table.models[client].aliases_only ? familyOf(table, client, model) : model;

/** What a spawn on a rung is set to. */
export function choiceOn(table: Table, client: ClientName, role: Role, index: number): Choice {
  const { model = '', effort } = modelOn(table, client, role, index);
  return { model: modelName(table, client, model), effort };
}

/** Every model and effort that the table can send a client's spawn to. */
export const choicesIn = (table: Table, client: ClientName) =>
  table.rungs
    .flatMap((rung, at) => ROLES.map((role) => ({ rung, ...modelOn(table, client, role, at) })))
    .flatMap(({ model, ...rest }) => (model ? { model, ...rest } : []));

/** A model in no family is a family of its own. */
export const familyOf = (table: Table, client: ClientName, model: string): string =>
  familyAmong(table.models[client].families, model);

const familyAmong = memoized(
  (families: Record<string, string>, model) =>
    Object.entries(families).find(([, source]) => matches(source, model))?.[0] ?? model.trim().toLowerCase(),
);

export const knowsProvider = (table: Table, client: ClientName, model: string): boolean =>
  matches(table.models[client].provider, model) || locate(table, client, 'write', { model }, 0) !== undefined;

/** Where a model stands. With no effort it is on `near` if it can be, else on its family's lowest rung. */
export function locate(table: Table, client: ClientName, role: Role, choice: Choice, near: number): Spot | undefined {
  if (!choice.model) return undefined;
  const family = familyOf(table, client, choice.model);
  const level = (effort?: string) => table.efforts.indexOf(effort?.trim().toLowerCase() ?? '');
  const own = table.rungs
    .map((_, rung) => ({ rung, ...modelOn(table, client, role, rung) }))
    .filter(({ model = '' }) => familyOf(table, client, model) === family);
  const [lowest] = own;
  if (!lowest) return table.models[client].cheaper.includes(family) ? { rung: 0, offset: -1 } : undefined;

  const asked = level(choice.effort);
  const exact = own.filter(({ effort }) => asked < 0 || level(effort) === asked);
  const on = exact.find(({ rung }) => rung === near) ?? exact[0];
  if (on) return { rung: on.rung, offset: 0 };
  const under = own.findLast(({ effort }) => level(effort) < asked);
  return under ? { rung: under.rung, offset: 1 } : { rung: lowest.rung, offset: -1 };
}

/** Negative below the rung, zero on it, positive above it. */
export const compare = (spot: Spot, rung: number): number => spot.rung - rung || spot.offset;

/** Whether two choices are known to differ. A side that names no effort agrees with any. */
export function differs(table: Table, client: ClientName, a: Choice, b: Choice): boolean {
  if (a.model && b.model && familyOf(table, client, a.model) !== familyOf(table, client, b.model)) return true;
  return Boolean(a.effort && b.effort && a.effort.toLowerCase() !== b.effort.toLowerCase());
}

/** A conversation must leave this much of a window free for what the next steps add. */
const FULL = 0.8;

/** Why a conversation cannot move to a model. The client compacts in time only for a window as large as its `own`. */
export function outgrows(
  table: Table,
  client: ClientName,
  id: string,
  tokens: number,
  own: number,
): string | undefined {
  const [, size = 0] = Object.entries(table.models[client].windows).findLast(([source]) => matches(source, id)) ?? [];
  return size < own && tokens > FULL * size ? 'the conversation is too long for it' : undefined;
}

export const showChoice = ({ model, effort }: Choice): string =>
  [model ?? 'an unknown model', effort].filter(Boolean).join('/');

const matches = (source: string, text: string) => new RegExp(source, 'i').test(text);
