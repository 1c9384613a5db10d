import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { orElse } from '../../base/errors.ts';
import { readText } from '../../base/files.ts';
import { type Fields, fields, parseJson, string } from '../../base/json.ts';
import { type History, type Spending, spend, type Thread } from '../history.ts';
import { firstLine, transcriptsUnder } from '../transcript-lines.ts';
import { weave } from '../weave.ts';
import { requestReader } from './requests.ts';
import { configFolder } from './startup.ts';
import { threadsIn } from './thread.ts';
import { requestIn } from './transcript.ts';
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

  files: (path) => [path, ...childrenOf(path)],

  events(path, skip, spending) {
    const requests = spending && !agentOf(path) ? requestReader() : undefined;
    const answered = spending && biller(spending);
    const file = threadsIn(path, agentOf(path), skip, { requests, answered });
    if (!file) return [];
    const agents = new Map<string, Thread>(file.inner);
    for (const child of childrenOf(path)) {
      const id = agentOf(child);
      const found = id && (spending || !HELPERS.test(id)) && threadsIn(child, id, skip, { answered });
      if (!id || !found || HELPERS.test(id)) continue;
      const meta = metaOf(child);
      const call = string(meta.toolUseId) ?? agents.get(id)?.call;
      for (const [other, thread] of found.inner) if (!agents.has(other)) agents.set(other, thread);
      if (found.own.steps.length > 0) agents.set(id, { ...found.own, call, type: string(meta.agentType) });
    }
    const own = agentOf(path) && string(metaOf(path).agentType);
    for (const request of spending?.values() ?? [])
      if (request.agent) request.type = agents.get(request.agent)?.type ?? own;
    const session = (!agentOf(path) && file.session) || basename(path, '.jsonl');
    return weave({ session, main: file.own, agents, restarts: true });
  },

  steering: { movesInMidTurn: true, compactsOnOwnModel: true },
  work,
};

const metaOf = (path: string) =>
  fields(parseJson(orElse(() => readText(path.replace(/\.jsonl$/, '.meta.json')), '') ?? ''));

/** What the client's own helpers use is the main agent's. */
const biller = (spending: Spending) => (line: Fields, agent: string | undefined, at: string) => {
  const request = requestIn(line);
  const whose = agent && HELPERS.test(agent) ? undefined : agent;
  if (request) spend(spending, { ...request, at, agent: whose, effort: string(line.effort) });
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
