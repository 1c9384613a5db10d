// How the client was started: its flags and its settings, which no payload shows.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readText } from '../../base/files.ts';
import { type Env, userHome } from '../../base/home.ts';
import { type Fields, fields, parseJson } from '../../base/json.ts';
import { isUnknown, UNKNOWN } from '../launch-line.ts';

export interface Startup {
  /** The folder that it started in, which a later `cd` does not change. */
  cwd: string;
  env: Env;
  argv: string[];
}

const MANAGED: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

export const managedFolder = MANAGED[process.platform] ?? '/etc/claude-code';

export const configFolder = (env: Env): string => resolve(env.CLAUDE_CONFIG_DIR || join(userHome(env), '.claude'));

/** The client that runs this hook. */
export function runningClient(cwd: string, env: Env, pid = Number(env.RUNGS_CLIENT_PID)): Startup {
  const start = env.CLAUDE_PROJECT_DIR || cwd;
  return { cwd: start, env, argv: pid > 0 ? argvOf(pid, start) : [] };
}

/** A resident process asks once. */
const listed = new Map<number, string[]>();

function argvOf(pid: number, cwd: string): string[] {
  if (existsSync('/proc/self/cmdline')) return readText(`/proc/${pid}/cmdline`)?.split('\0').slice(0, -1) ?? [];
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const ask = () => spawnSync('ps', ['-ww', '-o', 'args=', '-p', String(pid)], { encoding: 'utf8', timeout: 2000 });
  const argv = listed.get(pid) ?? argvIn(ask().stdout ?? '', cwd);
  listed.set(pid, argv);
  return argv;
}

/** `ps` parts arguments by bare spaces, so words are joined again where they make JSON or a path that exists. */
export function argvIn(line: string, cwd: string): string[] {
  const words = line
    .trim()
    .replace(/\\01[12]/g, ' ')
    .replace(/( --[\w-]+)=/g, '$1 ')
    .split(' ');
  const argv: string[] = [];
  for (let at = 0; at < words.length; ) {
    const upTo = (last: number) => words.slice(at, last + 1).join(' ');
    const last = words[at]?.startsWith('{')
      ? words.findIndex((word, to) => to >= at && word.endsWith('}') && parseJson(upTo(to)))
      : words.findLastIndex((_, to) => to > at && to < at + MAX_PATH_WORDS && existsSync(resolve(cwd, upTo(to))));
    argv.push(upTo(Math.max(at, last)));
    at = Math.max(at, last) + 1;
  }
  return argv;
}

const MAX_PATH_WORDS = 8;

/** Every value that a flag is given, in order. Only `--add-dir` takes several at once. */
export function valuesOf({ argv }: Startup, flag: string): string[] {
  const values: string[] = [];
  let open = false;
  for (const word of argv) {
    if (word === '--') break;
    if (word.startsWith(`${flag}=`)) values.push(word.slice(flag.length + 1));
    else if (open && !word.startsWith('-')) values.push(word);
    open = word === flag || (open && flag === '--add-dir' && !word.startsWith('-'));
  }
  return values;
}

export const loads = (startup: Startup, source: string): boolean =>
  valuesOf(startup, '--setting-sources').at(-1)?.includes(source) ?? true;

export const settingsAt = (startup: Startup): Fields[] =>
  settingsOf(
    valuesOf(startup, '--settings').at(-1),
    valuesOf(startup, '--setting-sources').at(-1),
    startup.cwd,
    startup.env,
  );

/** Highest first. A layer that cannot be read before the line runs may set any model. */
export function settingsOf(
  given: string | undefined,
  sources = 'user,project,local',
  cwd: string | undefined,
  env: Env,
): Fields[] {
  const read = (path: string | undefined) =>
    path === undefined || isUnknown(path) ? { model: UNKNOWN } : fields(parseJson(readText(path)?.trim() ?? ''));
  const own = !given
    ? {}
    : given.trim().startsWith('{')
      ? (parseJson(given) ?? { model: UNKNOWN })
      : read(cwd && resolve(cwd, given));
  const files = {
    local: cwd && join(cwd, '.claude/settings.local.json'),
    project: cwd && join(cwd, '.claude/settings.json'),
    user: join(configFolder(env), 'settings.json'),
  };
  const managed = read(join(managedFolder, 'managed-settings.json'));
  return [
    managed,
    own,
    ...Object.entries(files).flatMap(([source, path]) => (sources.includes(source) ? read(path) : [])),
  ].map(fields);
}
