// A project's package scripts, read from disk.
import { dirname, join } from 'pathe';
import { readText } from '../base/files.ts';
import { isMap, parseJson } from '../base/json.ts';
import type { CheckContext } from './shell/checks.ts';

export const scripts: CheckContext['scripts'] = (folder) => {
  const text = readText(join(folder, 'package.json'));
  if (text === undefined) return folder === dirname(folder) ? undefined : scripts(dirname(folder));
  const manifest = parseJson(text.trim());
  const all = Object.entries(isMap(manifest) && isMap(manifest.scripts) ? manifest.scripts : {});
  return {
    folder,
    scripts: Object.fromEntries(all.flatMap(([name, line]) => (typeof line === 'string' ? [[name, line]] : []))),
  };
};
