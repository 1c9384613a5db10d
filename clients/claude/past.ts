import { basename, join } from 'node:path';
import { filesUnder, readText } from '../../base/files.ts';
import { fields, parseJson, string } from '../../base/json.ts';
import type { PastAgents } from '../client.ts';
import { configFolder } from './startup.ts';
import { lastChoice } from './transcript.ts';

export const past: PastAgents = {
  files: (env) => filesUnder(join(configFolder(env), 'projects'), /(^|[/\\])agent-[^/\\]*\.jsonl$/),
  agentIn(path) {
    const { agentType } = fields(parseJson(readText(path.replace(/\.jsonl$/, '.meta.json')) ?? ''));
    return {
      agent: basename(path, '.jsonl').slice('agent-'.length),
      type: string(agentType) ?? 'unknown',
      effort: lastChoice(path)?.effort,
    };
  },
};
