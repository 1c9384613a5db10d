// Reading JSON that someone else wrote.

export const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export type Fields = Record<string, unknown>;

/** Clients add fields and send null for an absent one, so a payload is read field by field. */
export const fields = (value: unknown): Fields => (isMap(value) ? value : {});

export const string = (value: unknown): string | undefined => (typeof value === 'string' && value ? value : undefined);

export const count = (value: unknown): number => (typeof value === 'number' && value > 0 && value < 1e12 ? value : 0);
