import type { Client } from '../client.ts';
import { resolve } from './agents.ts';
import { read } from './payload.ts';
import { voice, write } from './reply.ts';
import { transcripts } from './transcript.ts';

export const claude: Client = {
  name: 'claude',
  markers: ['CLAUDECODE', 'CLAUDE_CODE_SESSION_ID', 'CLAUDE_PID', 'AI_AGENT'],
  sessionVariable: 'CLAUDE_CODE_SESSION_ID',
  launches: async (command, where) => (await import('./argv.ts')).launches(command, where),
  read,
  write,
  voice,
  resolve,
  transcripts: {
    ...transcripts,
    sideRequests: async (transcript, table) => (await import('./side-requests.ts')).sideRequests(transcript, table),
  },
  headless: async () => (await import('./headless.ts')).headless,
  work: async (transcript, agent) => (await import('./work.ts')).work(transcript, agent),
};
