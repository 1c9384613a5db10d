// The optional words that an agent puts on a spawn.
export interface Tags {
  task?: string;
  above?: string;
  below?: string;
  class?: string;
}

const MAX_VALUE = 200;
const TAG = /\[ *(task|class|rung-above|rung-below) *:([^\]\n]{1,1000})\]/gi;

export const withoutTags = (text: string): string => text.replace(TAG, '');

/** For text from outside: it still reads the same, and no part of it is a tag, wherever it is cut or pasted. */
export const defuseTags = (text: string): string =>
  text.replace(/\[(?= *(task|class|rung-above|rung-below) *:)/gi, '(').replace(/_(_(task|class|above|below)_)/g, '-$1');

/** `[task:KEY]`, `[rung-above:REASON]`, `[rung-below:REASON]` and `[class:NAME]`. The first of each wins. */
export function tagsIn(text: string): Tags {
  const found = [...text.matchAll(TAG)];
  return collect(found.map(([, name = '', value = '']) => [name.toLowerCase().replace('rung-', ''), value]));
}

/** Where the prompt cannot be read, tags end the task's name: `fix_login__task_auth__below_only_a_typo`. */
export function splitName(name: string): { name: string; tags: Tags } {
  const [bare = '', ...parts] = name.split(/__(task|class|above|below)_/);
  return { name: bare, tags: collect(parts.flatMap((part, at) => (at % 2 ? [] : [[part, parts[at + 1] ?? '']]))) };
}

const collect = (pairs: string[][]): Tags =>
  Object.fromEntries(
    pairs
      .map(([name = '', value = '']) => [name, value.trim().slice(0, MAX_VALUE)])
      .filter(([, value]) => value)
      .reverse(),
  );
