import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../base/home.ts';

export const shippedFile = join(packageRoot, 'tiers.yaml');

/** Relative to the package. */
export const shippedFiles = (): string[] => [
  'tiers.yaml',
  ...readdirSync(join(packageRoot, 'data')).map((name) => join('data', name)),
];

/** The shipped table. No two of its files share a key, so together they are one document. */
export const shippedText = (): string =>
  shippedFiles()
    .map((name) => readFileSync(join(packageRoot, name), 'utf8'))
    .join('\n');
