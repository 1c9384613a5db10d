import { join } from 'node:path';
import { filesUnder } from '../../base/files.ts';
import { fields, string } from '../../base/json.ts';
import { splitName } from '../../ladder/gate/tags.ts';
import type { PastAgents } from '../client.ts';
import { firstLine } from '../transcript-lines.ts';
import { configFolder } from './agents.ts';
import { effortIn } from './transcript.ts';

export const past: PastAgents = {
  files: (env) =>
    ['sessions', 'archived_sessions'].flatMap((folder) => filesUnder(join(configFolder(env), folder), /\.jsonl$/)),
  agentIn(path) {
    const { id, source } = fields(firstLine(path).payload);
    const { agent_role, agent_path } = fields(fields(fields(source).subagent).thread_spawn);
    const name = string(agent_path)?.split('/').at(-1);
    const isAgent = typeof id === 'string' && fields(fields(source).subagent).thread_spawn;
    return isAgent
      ? { agent: id, type: string(agent_role), name: name && splitName(name).name, effort: effortIn(path) }
      : undefined;
  },
};
