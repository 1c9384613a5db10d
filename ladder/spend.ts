// Tokens into dollars. An unknown price stays unknown: it is never $0.

import { type Choice, familyOf } from '../table/models.ts';
import { CLIENTS, type ClientName } from '../table/names.ts';
import type { Table } from '../table/schema.ts';
import type { Charge, Tokens } from './receipt.ts';

export type Price = Table['prices'][string];

const KINDS = ['input', 'output', 'cache_read', 'cache_write', 'cache_write_1h'] as const;

/** A model's id may carry a provider's prefix, a date or `[1m]`, but another version or size is another model. */
export function priceOf(table: Table, model: string): Price | undefined {
  const id = model.toLowerCase();
  return Object.entries(table.prices).find(([key]) => {
    const at = id.lastIndexOf(key.toLowerCase());
    return at >= 0 && /^$|[./:]$/.test(id.slice(0, at)) && /^($|[[@:]|-v\d|-20\d\d)/.test(id.slice(at + key.length));
  })?.[1];
}

/** A rung may name a family, and prices go by model. */
export const pricedName = (table: Table, client: ClientName, model: string): string =>
  model in table.models[client].families
    ? (Object.keys(table.prices).find((id) => familyOf(table, client, id) === model) ?? model)
    : model;

export const priceOfChoice = (table: Table, client: ClientName, model: string): Price | undefined =>
  priceOf(table, pricedName(table, client, model));

/** For an estimate: the price of the first model of the same family that the table lists. */
export const familyPrice = (table: Table, model: string): Price | undefined =>
  CLIENTS.map((client) => {
    const family = familyOf(table, client, model);
    return family in table.models[client].families ? priceOfChoice(table, client, family) : undefined;
  }).find(Boolean);

/** For a model in none of the table's families, only its price can tell. */
export function costsMore(table: Table, own: Choice, other: Choice): boolean {
  const [mine, theirs] = [own, other].map(({ model = '' }) => priceOf(table, model));
  return mine !== undefined && theirs !== undefined && mine.input >= theirs.input && mine.output > theirs.output;
}

export const NO_TOKENS: Tokens = { input: 0, output: 0, cache_read: 0, cache_write: 0, cache_write_1h: 0 };

/** For one request. */
export function costOf(price: Price, tokens: Tokens): number {
  const { input, output, cache_read = input, cache_write = input, cache_write_1h = cache_write, long } = price;
  const scale = long && totalTokens(tokens) - tokens.output > long.above ? long : { input: 1, output: 1 };
  const prompt =
    tokens.input * input +
    tokens.cache_read * cache_read +
    tokens.cache_write * cache_write +
    tokens.cache_write_1h * cache_write_1h;
  return (prompt * scale.input + tokens.output * output * scale.output) / 1e6;
}

export const totalTokens = (tokens: Tokens): number => KINDS.reduce((sum, kind) => sum + tokens[kind], 0);

/** One charge for each model. */
export function addUp(charges: Iterable<Charge>): Charge[] {
  const all = new Map<string, Charge>();
  for (const charge of charges) all.set(charge.model, combine(charge, all.get(charge.model), 1));
  return [...all.values()];
}

/** What `total` holds beyond what was billed before. */
export const beyond = (total: Charge[], billed: Charge[] = []): Charge[] =>
  total
    .map((charge) =>
      combine(
        charge,
        billed.find(({ model }) => model === charge.model),
        -1,
      ),
    )
    .filter(({ tokens }) => totalTokens(tokens) > 0);

function combine(charge: Charge, other: Charge | undefined, sign: 1 | -1): Charge {
  const tokens = { ...charge.tokens };
  for (const kind of KINDS) tokens[kind] = Math.max(0, tokens[kind] + sign * (other?.tokens[kind] ?? 0));
  const sum = (mine?: number, theirs = 0) => (mine === undefined ? undefined : Math.max(0, mine + sign * theirs));
  return {
    model: charge.model,
    tokens,
    usd: sum(charge.usd, other?.usd),
    estimate: sum(charge.estimate, other?.estimate),
  };
}

export interface Usage {
  model: string;
  tokens: Tokens;
  /** If the client has reported it. */
  usd?: number;
  id?: string;
  at?: string;
  fast?: boolean;
  inRegion?: boolean;
  searches?: number;
  /** Other models that the API asked within this request. */
  advisors?: Usage[];
  /** It stands for several requests, so its size is not that of a prompt. */
  summed?: boolean;
}

export const withAdvisors = (requests: Usage[]): Usage[] => requests.flatMap((it) => [it, ...(it.advisors ?? [])]);
