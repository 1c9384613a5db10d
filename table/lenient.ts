// Schemas for what people type: letter case, stray spaces and quoted numbers read the same as the clean form.
import * as z from 'zod/mini';
import { isMap } from '../base/json.ts';

/** `Max-Depth ` and `max_depth` are one key. */
export const plainKey = (key: string): string =>
  key
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, '_');

const tidy = <T extends z.ZodMiniType>(clean: (value: unknown) => unknown, schema: T) =>
  z.pipe(z.transform(clean), schema);

const lowered = (value: unknown) => (typeof value === 'string' ? value.trim().toLowerCase() : value);

export const text = () =>
  tidy(
    (value) => (typeof value === 'string' || typeof value === 'number' ? String(value).trim() : value),
    z.string('must be text').check(z.minLength(1, 'must not be empty')),
  );

export const word = () => tidy(lowered, text());

export const choice = <const T extends readonly string[]>(values: T) =>
  tidy(lowered, z.enum(values, `must be one of ${values.join(', ')}`));

const numeric = (value: unknown) => {
  const number =
    typeof value === 'string' && /^\s*(?:\$|usd)?\s*([-+]?(?:\d+\.?\d*|\.\d+))\s*(?:\$|usd)?\s*$/i.exec(value)?.[1];
  return number ? Number(number) : value;
};

export const amount = (least = 0) =>
  tidy(numeric, z.number('must be a number, such as 2 or 2.5').check(z.gte(least, `must be ${least} or more`)));

export const percent = () =>
  tidy(
    (value) => (typeof value === 'string' ? value.replace(/\s*%\s*$/, '') : value),
    amount().check(
      z.refine((value) => value <= 100 && (value === 0 || value >= 1), 'must be a percentage, such as 90'),
    ),
  );

export const count = (least = 0) =>
  tidy(numeric, z.int('must be a whole number').check(z.gte(least, `must be ${least} or more`)));

export const flag = () =>
  tidy(
    (value) => (typeof value === 'boolean' ? String(value) : lowered(value)),
    z.stringbool({ error: 'must be true or false' }),
  );

/** One item alone is a list of one. */
export const list = <T extends z.ZodMiniType>(item: T) =>
  tidy((value) => (Array.isArray(value) ? value : value == null ? [] : [value]), z.array(item));

/** Names hold no comma, so `a, b` with no brackets is a list too. */
export const names = () =>
  tidy(
    (value) => (typeof value === 'string' ? value.split(',').filter((it) => it.trim()) : value),
    list(word().check(z.regex(/^[^*]*$/, 'must be a whole name, with no *'))),
  );

export const pattern = () => text().check(z.refine(compiles, 'is not a valid regular expression'));

function compiles(source: string): boolean {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}

/** A map with fixed keys. An unknown key's issue lists the valid ones, so that the nearest can be suggested. */
export const section = <T extends z.core.$ZodLooseShape>(shape: T) =>
  tidy(
    (value) => (isMap(value) ? Object.fromEntries(Object.entries(value).map(([key, v]) => [plainKey(key), v])) : value),
    z.strictObject(shape, {
      error: (issue) => (issue.code === 'unrecognized_keys' ? Object.keys(shape).join(' ') : 'must be a map of keys'),
    }),
  );

export const named = <T extends z.ZodMiniType>(item: T) =>
  tidy(
    // A layer removes an entry by leaving it undefined.
    (value) => (isMap(value) ? Object.fromEntries(Object.entries(value).filter(([, v]) => v != null)) : (value ?? {})),
    z.record(z.string(), item, 'must be a map of names'),
  );
