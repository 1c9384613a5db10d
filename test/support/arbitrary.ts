import fc from 'fast-check';

export const runs = (numRuns) => ({ seed: 20_270_102, numRuns });
export const junk = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.string({ unit: 'binary' }),
  fc.constantFrom('__proto__', 'constructor', '', '\0', -1, 1e308),
);
/** Mostly one of the real values, so that the input gets past the first check. */
export const mostly = (...values) => fc.oneof({ weight: 6, arbitrary: fc.constantFrom(...values) }, junk);
export const someOf = (model) => fc.record(model, { requiredKeys: [] });
export const pieces = (...parts) =>
  fc
    .array(fc.oneof({ weight: 8, arbitrary: fc.constantFrom(...parts) }, fc.string({ unit: 'binary', maxLength: 4 })), {
      maxLength: 30,
      size: 'max',
    })
    .map((all) => all.join(''));
