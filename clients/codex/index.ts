import type { Client } from '../client.ts';
import { resolve, serverAddress } from './agents.ts';
import { read } from './payload.ts';
import { voice, write } from './reply.ts';
import { transcripts } from './transcript.ts';

export const codex: Client = {
  name: 'codex',
  markers: ['CODEX_THREAD_ID', 'CODEX_SESSION_ID', 'CODEX_TOOL_CALL_ID', 'CODEX_CI', 'CODEX_SANDBOX_NETWORK_DISABLED'],
  sessionVariable: 'CODEX_SESSION_ID',
  agentVariable: 'CODEX_THREAD_ID',
  socketlessVariable: 'CODEX_SANDBOX_NETWORK_DISABLED',
  launches: async (command, where) => (await import('./argv.ts')).launches(command, where),
  read,
  write,
  voice,
  resolve,
  transcripts,
  headless: async () => (await import('./headless.ts')).headless,
  work: async (transcript, agent) => (await import('./work.ts')).work(transcript, agent),
  server: { address: serverAddress, connect: async (where) => (await import('./open-threads.ts')).connect(where) },
};
