// What may leave: the one place that masks secrets in text, and builds a child's environment.
import { finderOf, type Where } from './secrets/find.ts';
import { outgoing } from './secrets/mask.ts';

export { environmentFor } from './secrets/environment.ts';

/** Knows the secrets that exist now, even if their files go. The text keeps its number of lines. */
export const maskerOf = async (where: Where): Promise<(text: string) => string> => outgoing(where, finderOf(where));

/** Names the variables, files and shapes whose secrets are surely in the text. */
export async function secretsIn(where: Where, text: string): Promise<string[]> {
  return [...new Set(finderOf(where)(text).flatMap(({ name, sure }) => (sure ? name : [])))];
}
