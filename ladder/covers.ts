/** What makes two test runs the same check. */
export interface TestCheck {
  runner: string;
  /** Relative to the worktree's top, which is `.`. */
  folder: string;
  /** Sorted paths, globs and ids, relative to `folder`. Empty for the whole suite. */
  selection: string[];
  /** Sorted, and whatever else narrows the run. */
  filters: string[];
}

/** Whether a green run included every test that another run did. In doubt, it did not. */
export function covers(passed: TestCheck, failed: TestCheck): boolean {
  if (passed.runner !== failed.runner || passed.folder !== failed.folder) return false;
  if (passed.filters.length > 0 && passed.filters.join('\0') !== failed.filters.join('\0')) return false;
  if (passed.selection.length === 0) return true;
  return (
    failed.selection.length > 0 &&
    failed.selection.every((part) => passed.selection.some((whole) => holds(whole, part)))
  );
}

function holds(whole: string, part: string): boolean {
  if (part === whole || ['/', '::', '['].some((mark) => part.startsWith(whole + mark))) return true;
  if (/^:\d+$/.test(part.slice(whole.length)) && part.startsWith(whole)) return true;
  const [file = ''] = part.split('::');
  // One glob may match another's text and yet fewer files.
  return whole.includes('*') && !file.includes('*') && globPattern(whole).test(file);
}

const WILDCARDS: Record<string, string> = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*' };

function globPattern(glob: string): RegExp {
  const source = glob.replace(/\*\*\/|\*\*?|[^\w/]/g, (token) => WILDCARDS[token] ?? `\\${token}`);
  return new RegExp(`^${source}(?:/|$)`);
}
