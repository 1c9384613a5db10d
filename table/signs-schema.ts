import * as z from 'zod/mini';
import { list, text } from './lenient.ts';

/** Not trimmed, since a space at either end is a part of the sign. */
const sign = z.string().check(z.regex(/[^\s*]/, 'must hold more than spaces and `*`'));

/** The table's keys for knowing a check by its output. */
export const signSettings = { output_signs: list(sign), viewers: list(text()) };
