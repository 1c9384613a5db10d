// No answer of a hook ends a turn in Codex. This does, as Esc or Ctrl-C would, and the conversation can be resumed.
import { spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { readText } from '../../base/files.ts';
import type { Env } from '../../base/home.ts';
import { fields } from '../../base/json.ts';
import type { Common } from '../client.ts';
import { firstLine } from '../transcript-lines.ts';
import { sharedServer } from './shared-server.ts';

/** Were the hook to answer at once, the next request could be sent before the signal is heeded. */
const HEEDED_MS = 1000;

export async function interrupt({ session, agent, pid, transcript }: Common, turnId: string, env: Env): Promise<void> {
  if (pid && transcript && isOwnExec(pid, transcript)) {
    // It has no server to ask, so a sub-agent's turn ends only with all the others.
    process.kill(pid, 'SIGINT');
    return sleep(HEEDED_MS);
  }
  const server = await sharedServer(env);
  try {
    await server?.ask('turn/interrupt', { threadId: agent ?? session, turnId });
  } finally {
    server?.close();
  }
}

/**
 * `pid` is the process that has started this hook, so the thread runs in it. If it is `codex exec`, no other session
 * does. A prompt or a flag's value may look like that word, so the rollout has to agree.
 */
function isOwnExec(pid: number, transcript: string): boolean {
  const [program = '', ...words] =
    process.platform === 'linux'
      ? (readText(`/proc/${pid}/cmdline`) ?? '').split('\0')
      : String(spawnSync('ps', ['-o', 'args=', '-p', String(pid)]).stdout).split(/\s+/);
  const verb = words.find((word) => /^(exec|e|review|resume|fork|remote-control|\w+-server)$/.test(word));
  return (
    /(^|\/)codex[^/]*$/.test(program) &&
    /^(exec|e|review)$/.test(verb ?? '') &&
    /^codex_(exec|sdk)/.test(String(fields(firstLine(transcript).payload).originator))
  );
}
