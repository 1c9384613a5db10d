/**
 * A receipt's tree when git would not say what it is. Outside git there is no tree, and a writer is taken at its word.
 * Here a fault hides the work, so no claim is made and no result counts until that is mended.
 */
export const UNREADABLE = 'unreadable';

export const NOTHING_COUNTS = 'Until then, no test run, review or attempt there counts for the ladder.';
