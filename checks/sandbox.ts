// Failures that a client's sandbox caused. They say nothing about the code.
import { dirname, isAbsolute, join } from 'pathe';
import { isGeneric } from './how.ts';
import type { Failure } from './reports/index.ts';

/** A file's text, by its path in the worktree. */
export type ReadSource = (path: string) => string | undefined;

interface Sources {
  /** Where the tests ran, in the worktree. */
  folder?: string;
  source?: ReadSource;
}

export function isRefused({ name, message = '' }: Failure, sources: Sources): boolean {
  return isGeneric(message) ? needsSocket(name, sources) : message.split('\n').some(showsRefusal);
}

const END_CHARS = 4000;

/** For a run that names no failure. Tools also warn of a cache that they cannot write, and carry on. */
export const endsInRefusal = (output: string): boolean =>
  output
    .slice(-END_CHARS)
    .split('\n')
    .some((line) => showsRefusal(line) && !/warn|writing stat cache/i.test(line));

const FORBIDDEN = /\bEPERM\b|operation not permitted/i;
const READ_ONLY = /\bEROFS\b|read-only file ?system/i;
const SOCKET = /(?<![\w/.-])(listen|bind|connect|dial|socket)(?![\w/.-])|SocketException/i;
/** Python and Rust name neither the call nor, as they would for a file, a path. */
const BARE = /\[Errno 1\] Operat(?!ion not permitted: )|Os \{ code: 1,|Operation not permitted \(os error 1\)/;
const DAEMON = /permission denied while trying to connect to the docker/i;
const ABSOLUTE = /(^|[\s'"])\/\w/;
/** What a sandbox keeps from being written: caches, the tools' folders in a home, and git's. */
const PROTECTED = /(^|[\s'"])(\/\S*cache|(\/(home|Users)\/[^/\s]+|\/root)\/(\.|Library\/|go\/)|(\S*\/)?\.git\/)/i;
const WRITABLE = /(^|[\s'"])\/(home|Users|root|tmp|var\/folders)\//;
/** A test of error handling may want this very error, and fail for not getting it. */
const WANTED = /(\bto (be|equal|throw|match|contain|include)|\bwant|^Expected( \w+)?:|^- ).*/i;

function showsRefusal(whole: string): boolean {
  const line = whole.replace(WANTED, '');
  if (READ_ONLY.test(line)) return !ABSOLUTE.test(line) || WRITABLE.test(line) || PROTECTED.test(line);
  return BARE.test(line) || DAEMON.test(line) || (FORBIDDEN.test(line) && (SOCKET.test(line) || PROTECTED.test(line)));
}

const LISTENS = /\.listen\(|['"]supertest['"]/;
const CALLS = /\b(fetch|request|connect|WebSocket|https?\.get)\(|\.address\(\)/;
const MAX_IMPORTS = 20;

/**
 * In a sandbox without sockets, `node --test` loses what its children report, and says only that a file failed. If that
 * file listens, or calls a server that it imports, it could not have passed there, whatever else is wrong.
 */
function needsSocket(name: string, { folder = '.', source }: Sources): boolean {
  if (!source || !/\.[cm]?[jt]s$/.test(name) || isAbsolute(name)) return false;
  const codeOf = (path: string) =>
    path.startsWith('../') ? undefined : source(path)?.replace(/^[ \t]*(\/\/|\/?\*).*/gm, '');
  // Node 20 prints a full path, and later versions one from where they ran.
  const path = [join(folder, name), join(name)].find((it) => codeOf(it) !== undefined);
  const code = (path && codeOf(path)) ?? '';
  if (LISTENS.test(code)) return true;
  const imports = CALLS.test(code)
    ? [...code.matchAll(/(?:from |import ?\(?|require\()['"](\.[\w./-]{1,200})['"]/g)]
    : [];
  return imports
    .slice(0, MAX_IMPORTS)
    .map(([, it = '']) => join(dirname(path ?? ''), it))
    .some((it) => LISTENS.test(codeOf(it) ?? codeOf(`${it}.js`) ?? codeOf(it.replace(/js$/, 'ts')) ?? ''));
}
