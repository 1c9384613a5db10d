import { parse } from 'yaml';
import * as z from 'zod/mini';
import { shellSettings } from '../../table/shell-schema.ts';
import { shippedText } from '../../table/shipped.ts';

const shipped = parse(shippedText());

/** The shipped runners and wrappers, with any of a user's own. */
export const tableWith = (checks = {}) =>
  z
    .object({ ...shellSettings, viewers: z.array(z.string()) })
    .parse({ ...shipped, checks: { ...shipped.checks, ...checks } });
