// The worktree's files of secrets. Git is not started: whether it tracks a file is read from its index.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { orElse } from '../../base/errors.ts';
import { type Env, userHome } from '../../base/home.ts';
import { gitDirOf, type Place } from '../../base/repository.ts';

export interface SecretFile {
  /** From the worktree's top. */
  name: string;
  text: string;
  modified: number;
  /** A template, or a file that git tracks. It makes nothing a secret. */
  shared: boolean;
}

const NAMES =
  /^\.env|\.env$|^\.(dev\.vars|npmrc|yarnrc\.yml|pypirc|netrc|pgpass|git-credentials|vault-token|secrets?)$|^id_(rsa|dsa|ecdsa|ed25519)$|\.(pem|key|p8|tfvars|secret|token)$|^(credentials|auth\.json|local\.(settings\.json|properties))$|(secret|credential|service[-_]?account).*\.(json|ya?ml|toml|ini|properties|txt)$/i;
const TEMPLATES = /[._-](example|sample|template|dist|defaults)\b/i;
const SKIPPED =
  /^(node_modules|vendor|target|dist|build|coverage|venv|__pycache__|\.(?!(secrets?|config|aws|streamlit|vercel|devcontainer|docker)$).*)$/;
const MAX_FOLDERS = 1000;
const MAX_DEPTH = 4;
const MAX_BYTES = 1 << 18;

/** What cannot be read here, a command that ran here could not print either. */
const readable = <T>(read: () => T) => orElse(read, undefined);

/** A linked worktree's commands often use the secrets of the main checkout. */
export function secretFiles({ worktree, cwd }: Place, env: Env): SecretFile[] {
  const gitDir = readable(() => gitDirOf(worktree));
  const common = gitDir && readable(() => resolve(gitDir, readFileSync(join(gitDir, 'commondir'), 'utf8').trim()));
  const tops = common && basename(common) === '.git' ? [worktree, dirname(common)] : [worktree];
  return tops.flatMap((top) => {
    // A home folder is no project, and is far too large to search.
    const paths = pathsUnder(top, top === worktree ? cwd : top, top === userHome(env) ? 0 : MAX_DEPTH);
    const own = top === worktree ? gitDir : common;
    const index = own && paths.length > 0 ? readable(() => readFileSync(join(own, 'index'))) : undefined;
    return paths.flatMap((path) => {
      const name = relative(top, path).replaceAll('\\', '/');
      const content = readable(() => contentOf(path));
      return content ? { name, ...content, shared: TEMPLATES.test(basename(name)) || isTracked(index, name) } : [];
    });
  });
}

/** The folders from `cwd` up to the top come first, then the shallowest. */
function pathsUnder(top: string, cwd: string, maxDepth: number): string[] {
  const folders = new Map([[top, 0]]);
  for (let folder = cwd; folder.length > top.length; folder = dirname(folder)) folders.set(folder, 1);
  const paths: string[] = [];
  for (const [folder, depth] of folders) {
    for (const entry of readable(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
      if (!entry.isDirectory()) {
        if (NAMES.test(entry.name)) paths.push(join(folder, entry.name));
      } else if (depth < maxDepth && folders.size < MAX_FOLDERS && !SKIPPED.test(entry.name)) {
        folders.set(join(folder, entry.name), depth + 1);
      }
    }
  }
  return paths;
}

function contentOf(path: string): Pick<SecretFile, 'text' | 'modified'> | undefined {
  const stats = statSync(path);
  // Some password managers serve .env through a named pipe, and reading one can wait for ever.
  if (!stats.isFile() || stats.size > MAX_BYTES) return undefined;
  const bytes = readFileSync(path);
  // Windows PowerShell saves UTF-16.
  const text = bytes.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf16le' : 'utf8');
  return { text: text.replace(/^\uFEFF/, ''), modified: stats.mtimeMs };
}

/** An entry is its path's length, the path and a zero. In an index that is compressed or split, a file counts as untracked. */
const isTracked = (index: Buffer | undefined, name: string): boolean =>
  index?.includes(Buffer.concat([Buffer.of(Buffer.byteLength(name)), Buffer.from(`${name}\0`)])) ?? false;
