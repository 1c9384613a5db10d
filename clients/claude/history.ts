import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { orElse } from '../../base/errors.ts';
import { readText } from '../../base/files.ts';
import { fields, parseJson, string } from '../../base/json.ts';
import type { History, Thread } from '../history.ts';
import { firstLine, transcriptsUnder } from '../transcript-lines.ts';
import { weave } from '../weave.ts';
import { requestReader } from './requests.ts';
import { configFolder } from './startup.ts';
import { threadsIn } from './thread.ts';
import { work } from './work.ts';

/** The client's own helpers. Their files repeat the parent's lines. */
const HELPERS = /^a(compact|prompt_suggestion|side_question)-/;

const agentOf = (path: string) => /^agent-(.+)\.jsonl$/.exec(basename(path))?.[1];

/** By project folder, the sub-agents' files that older clients put beside the conversations, each with its parent. */
const beside = new Map<string, [string, string][]>();

export const history: History = {
  conversations(env) {
    beside.clear();
    return transcriptsUnder(join(configFolder(env), 'projects')).filter((path) =>
      agentOf(path) ? !existsSync(parentOf(path)) : !/[/\\]subagents[/\\]/.test(path),
    );
  },

  events(path, skip, withRequests) {
    const file = threadsIn(path, agentOf(path), skip, withRequests && !agentOf(path) ? requestReader() : undefined);
    if (!file) return [];
    const agents = new Map<string, Thread>(file.inner);
    for (const child of childrenOf(path)) {
      const id = agentOf(child);
      const found = id && !HELPERS.test(id) && threadsIn(child, id, skip);
      if (!id || !found) continue;
      const meta = fields(parseJson(orElse(() => readText(child.replace(/\.jsonl$/, '.meta.json')), '') ?? ''));
      const call = string(meta.toolUseId) ?? agents.get(id)?.call;
      for (const [other, thread] of found.inner) if (!agents.has(other)) agents.set(other, thread);
      if (found.own.steps.length > 0) agents.set(id, { ...found.own, call, type: string(meta.agentType) });
    }
    const session = (!agentOf(path) && file.session) || basename(path, '.jsonl');
    return weave({ session, main: file.own, agents, restarts: true });
  },

  steering: { movesInMidTurn: true, compactsOnOwnModel: true },
  work,
};

function parentOf(path: string): string {
  const folder = /^(.*)[/\\]subagents[/\\]/.exec(path)?.[1];
  return `${folder ?? join(dirname(path), String(orElse(() => firstLine(path), {}).sessionId))}.jsonl`;
}

function childrenOf(path: string): string[] {
  const folder = dirname(path);
  const loose =
    beside.get(folder) ??
    orElse(() => readdirSync(folder), [])
      .filter(agentOf)
      .map((name): [string, string] => [join(folder, name), parentOf(join(folder, name))]);
  beside.set(folder, loose);
  return [
    ...transcriptsUnder(join(path.replace(/\.jsonl$/, ''), 'subagents')),
    ...loose.flatMap(([child, parent]) => (parent === path && child !== path ? child : [])),
  ];
}
