// Runs a command without a shell, and says how it ended.
import type { ChildProcess } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, dirname, resolve } from 'node:path';
import spawn from 'cross-spawn';
import which from 'which';
import { messageOf } from '../../base/errors.ts';
import { codeOf } from '../../base/files.ts';
import type { Env } from '../../base/home.ts';
import type { Log } from '../../ledger/logs.ts';
import { familyOf, markFamily } from './family.ts';
import { copyOutput, openStdio } from './pipes.ts';
import { watchSignals } from './signals.ts';

export type Ending =
  | { kind: 'exited'; code: number }
  | { kind: 'signalled'; signal: NodeJS.Signals }
  | { kind: 'timeout' }
  | { kind: 'missing'; message: string };

export interface Launch {
  argv: readonly string[];
  cwd: string;
  env: Env;
  timeoutMs?: number;
  /** Without it the command inherits stdin. */
  input?: string;
  /** Gets stdout and stderr. The caller closes it. */
  log: Pick<Log, 'path' | 'write'>;
  show?: boolean;
  /** Ends the command as SIGTERM would. */
  signal?: AbortSignal;
  onStdout?: (chunk: Buffer) => void;
  onStart?: (pid?: number) => void;
}

/** How long processes have between TERM and KILL. */
const GRACE_MS = 2000;
/** A timer set for longer fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export async function runProcess(launch: Launch): Promise<Ending> {
  const { argv, cwd, env, timeoutMs, log, show = true, signal, onStdout } = launch;
  if (signal?.aborted) return { kind: 'signalled', signal: 'SIGTERM' };
  const [program = '', ...args] = argv;
  const mark = markFamily(env);
  const pipes = openStdio(dirname(log.path), launch.input);
  const signals = watchSignals();

  let child: ChildProcess;
  try {
    // It stays in this process group: it keeps the terminal, and whoever kills the group leaves no orphan.
    child = spawn(program, args, { cwd, env: mark.env, stdio: pipes.stdio });
  } catch (error) {
    signals.stop();
    pipes.discard();
    return missing(launch, error);
  }
  launch.onStart?.(child.pid);
  const exit = new Promise<Ending>((done) => {
    child.on('error', (error) => done(missing(launch, error)));
    child.on('exit', (code, signal) =>
      done(signal ? { kind: 'signalled', signal } : { kind: 'exited', code: code ?? 1 }),
    );
  });
  const [stdout, stderr] = pipes.readers(child);
  const copies = [
    copyOutput(stdout, show ? () => process.stdout : undefined, (chunk) => {
      log.write(chunk);
      onStdout?.(chunk);
    }),
    copyOutput(stderr, show ? () => process.stderr : undefined, (chunk) => log.write(chunk)),
  ];

  const family = familyOf(child, mark.id);
  let cause: Ending | undefined;
  let ended: Promise<void> | undefined;
  const end = (why: Ending) => {
    cause ??= why;
    family.send('SIGTERM');
    ended ??= family.killAfter(GRACE_MS);
  };
  const abort = () => end({ kind: 'signalled', signal: 'SIGTERM' });
  signal?.addEventListener('abort', abort);
  const timer = timeoutMs ? setTimeout(end, Math.min(timeoutMs, LONGEST_TIMER_MS), { kind: 'timeout' }) : undefined;
  signals.start((signal, reachedGroup) => {
    family.send(reachedGroup ? 0 : signal);
    // After one Ctrl-C a runner may take its time to clean up and report.
    if (cause || signal !== 'SIGINT') ended ??= family.killAfter(GRACE_MS);
    cause ??= { kind: 'signalled', signal };
  });

  const own = await exit;
  clearTimeout(timer);
  signal?.removeEventListener('abort', abort);
  await signals.settled();
  if (cause && !ended) end(cause);
  await ended;
  await Promise.all(copies.map((finish) => finish()));
  await signals.settled();
  signals.stop();
  return cause ?? own;
}

/** The absolute path of what `runProcess` would start. Symbolic links are not followed. */
export function findProgram(name: string, cwd: string, env: Env): string | undefined {
  const variable = (key: string) =>
    process.platform === 'win32' ? Object.entries(env).find(([other]) => other.toUpperCase() === key)?.[1] : env[key];
  const folders = (variable('PATH') ?? '/usr/bin:/bin').split(delimiter).map((folder) => resolve(cwd, folder));
  const options = { path: folders.join(delimiter), pathExt: variable('PATHEXT'), nothrow: true } as const;
  return which.sync(dirname(name) === '.' && !/^\.[\\/]/.test(name) ? name : resolve(cwd, name), options) ?? undefined;
}

function missing({ argv: [program = ''], cwd, env }: Launch, error: unknown): Ending {
  const because = (reason: string): Ending => ({ kind: 'missing', message: `Cannot run "${program}": ${reason}` });
  if (!existsSync(cwd)) return because(`the folder ${cwd} does not exist.`);
  if (codeOf(error) === 'EACCES') return because('it is not executable. Check its permissions (chmod +x).');
  if (program && codeOf(error) !== 'ENOENT') return because(messageOf(error));
  return findProgram(program, cwd, env)
    ? because('its interpreter was not found. Check its #! line, and that the line does not end in CRLF.')
    : because('no such program. Check its spelling and PATH.');
}
