/** An error that the person can mend. Its message names the cause and the next step, and is shown without a stack. */
export class Refusal extends Error {
  override name = 'Refusal';
}

/** By name, since each bundle has its own copy of the class. */
export const isRefusal = (error: unknown): error is Refusal => error instanceof Error && error.name === 'Refusal';

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** `fallback` if `read` throws, for whatever reason. */
export function orElse<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}
