// Spawns and their agents, for a story.
import { agentOf } from '../../ladder/state.ts';

export const REVIEW = { role: 'review', reserve_usd: 5 };
export const NEEDS = { rung: 'R5', limits: [] };
const SPAWN = {
  kind: 'spawn',
  client: 'claude',
  session: 's',
  call: 'c',
  door: 'agent',
  depth: 1,
  role: 'write',
};
export const spawn = (s, more) =>
  s.add({ ...SPAWN, mode: 'enforce', action: 'pass', rule: 'no-model', trace: [], ...more });
export const link = (s, id, agent) => s.add({ kind: 'link', spawn: id, agent });
export const agent = (s, id) => agentOf(s.state.repo, id);
