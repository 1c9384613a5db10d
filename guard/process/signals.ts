// Catches the signals that would end this process. One sent to the whole process group, as Ctrl-C is, has reached the
// command already, and many runners take a second one as "quit without cleaning up". Node does not say where a signal
// was sent, so an idle `cat` stands by in the group: if it died of the same signal, the group got it.
import { spawn } from 'node:child_process';
import { toolEnv } from './pipes.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;
/** `timeout` and others signal a process and then its group. Within this time that is one signal. */
const SAME_SIGNAL_MS = 30;

type Handler = (signal: NodeJS.Signals, reachedGroup: boolean) => void;

/** Catches from now on, so that no signal falls between a command's start and `start`. */
export function watchSignals() {
  let handler: Handler | undefined;
  let witness: ReturnType<typeof startWitness>;
  let timer: NodeJS.Timeout | undefined;
  let queue = Promise.resolve();
  const pending = new Set<NodeJS.Signals>();

  function caught(signal: NodeJS.Signals) {
    if (pending.has(signal)) return;
    pending.add(signal);
    queue = queue.then(async () => {
      await new Promise((done) => setTimeout(done, SAME_SIGNAL_MS));
      const asked = witness;
      witness = startWitness();
      // On Windows these come only from the console, which tells every process.
      const reachedGroup = !asked || (await asked.end()) === signal;
      pending.delete(signal);
      handler?.(signal, reachedGroup);
    });
  }

  for (const signal of SIGNALS) process.on(signal, caught);
  return {
    start(onSignal: Handler) {
      handler = onSignal;
      // Not at once: a command that has only just started has nothing to clean up, and a quick one needs no witness.
      timer = setTimeout(() => {
        witness ??= startWitness();
      }, SAME_SIGNAL_MS / 3);
    },
    /** Resolves when every signal caught so far has been handled. */
    settled: () => queue,
    stop() {
      for (const signal of SIGNALS) process.off(signal, caught);
      clearTimeout(timer);
      witness?.end();
    },
  };
}

function startWitness() {
  if (process.platform === 'win32') return undefined;
  // Its stdin closes if this process is killed, so it is never left behind.
  const cat = spawn('cat', { cwd: '/', env: toolEnv(), stdio: ['pipe', 'ignore', 'ignore'] });
  const fate = new Promise((done) => cat.on('error', done).on('exit', (_code, signal) => done(signal)));
  return {
    end() {
      if (cat.pid) cat.kill('SIGKILL');
      return fate;
    },
  };
}

/** Until the returned function is called, Ctrl-C, TERM and HUP call `handler` and do not end this process. */
export function holdSignals(handler = () => {}): () => void {
  const held = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
  for (const signal of held) process.on(signal, handler);
  return () => {
    for (const signal of held) process.off(signal, handler);
  };
}
