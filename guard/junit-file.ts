import { readFileSync, statSync } from 'node:fs';
import { messageOf } from '../base/errors.ts';
import type { Report } from '../checks/reports/index.ts';
import { readJunit } from '../checks/reports/junit.ts';

/** Call before the run. What it returns reads the file only if the run has written it. */
export function watchJunit(path: string): () => { report?: Report; problem?: string } {
  const version = () => statSync(path, { throwIfNoEntry: false, bigint: true })?.ctimeNs;
  const before = version();
  return () => {
    try {
      if ([before, undefined].includes(version())) throw new Error('the command did not write it.');
      return { report: readJunit(readFileSync(path, 'utf8')) };
    } catch (error) {
      return { problem: `The result comes from the output, not from ${path}: ${messageOf(error)}` };
    }
  };
}
