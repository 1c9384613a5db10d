import { basename, dirname } from 'node:path';
import { orElse } from '../../base/errors.ts';
import { fields, string } from '../../base/json.ts';
import type { History, Thread } from '../history.ts';
import { firstLine } from '../transcript-lines.ts';
import { weave } from '../weave.ts';
import { configFolder } from './agents.ts';
import { callsIn } from './cells.ts';
import { requestReader } from './requests.ts';
import { rolloutFiles } from './rollouts.ts';
import { CACHE_MS } from './settings-log.ts';
import { threadIn } from './thread.ts';
import { work } from './work.ts';

type Rollout = ReturnType<typeof rolloutAt>;

/** Only a rollout's first line names its parent, so they are all read once and remembered. */
let known: Rollout[] = [];

export const history: History = {
  conversations(env) {
    known = rolloutsIn(configFolder(env));
    const ids = new Set(known.map(({ id }) => id));
    return known.filter(({ parent }) => !parent || !ids.has(parent)).map(({ path }) => path);
  },

  files: (path) => familyAt(path).map((it) => it.path),

  events(path, skip, spending) {
    const [root, ...children] = familyAt(path);
    const requestsOf = ({ isAgent, id, type }: Rollout) =>
      spending && requestReader(spending, isAgent ? { agent: id, type } : {});
    // What a fork has copied is told once: by the original, if that is still there.
    const main = threadIn(path, callsIn, !known.some(({ id }) => id === root.forkOf), skip, requestsOf(root));
    if (!main) return [];
    const agents = new Map<string, Thread>();
    for (const child of children) {
      const thread = threadIn(child.path, callsIn, false, skip, requestsOf(child));
      if (thread) agents.set(child.id, { ...thread, type: child.type, name: child.name });
    }
    return weave({ session: root.session, main, agents, restarts: false });
  },

  steering: { movesInMidTurn: false, compactsOnOwnModel: false, warmMs: CACHE_MS },
  work,
};

/** A rollout and those of its agents, at any depth. */
function familyAt(path: string): [Rollout, ...Rollout[]] {
  if (!known.some((it) => it.path === path))
    known = rolloutsIn(/^(.*)[/\\](archived_)?sessions[/\\]/.exec(path)?.[1] ?? dirname(path));
  const family: [Rollout, ...Rollout[]] = [known.find((it) => it.path === path) ?? rolloutAt(path)];
  for (const { id } of family)
    for (const child of known) if (child.parent === id && !family.some((it) => it.id === child.id)) family.push(child);
  return family;
}

const rolloutsIn = (home: string) => rolloutFiles(home).map(rolloutAt);

function rolloutAt(path: string) {
  const meta = fields(orElse(() => firstLine(path), {}).payload);
  const { subagent } = fields(meta.source);
  const spawn = fields(fields(subagent).thread_spawn);
  const id = string(meta.id) ?? basename(path, '.jsonl').slice(-36);
  const parent = subagent ? (string(spawn.parent_thread_id) ?? string(meta.parent_thread_id)) : undefined;
  return {
    path,
    id,
    parent,
    isAgent: subagent !== undefined,
    session: string(meta.session_id) ?? parent ?? id,
    forkOf: string(meta.forked_from_id),
    type: string(spawn.agent_role) ?? string(subagent),
    name: string(spawn.agent_path)?.split('/').at(-1),
  };
}
