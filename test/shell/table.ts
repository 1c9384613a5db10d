import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import * as z from 'zod/mini';
import { shellSettings } from '../../ladder/shell-schema.ts';

const shipped = parse(readFileSync(new URL('../../tiers.yaml', import.meta.url), 'utf8'));

/** The shipped runners and wrappers, with any of a user's own. */
export const tableWith = (checks = {}) =>
  z.object(shellSettings).parse({ ...shipped, checks: { ...shipped.checks, ...checks } });
