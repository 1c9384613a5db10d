/** An error that the person can mend. Its message names the cause and the next step, and is shown without a stack. */
export class Refusal extends Error {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
