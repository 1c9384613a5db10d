// A thread that Codex's shared server holds, and so can move. Nothing here touches the person's configuration.
import type { Env } from '../../base/home.ts';
import { fields, string } from '../../base/json.ts';
import { outgrows } from '../../table/models.ts';
import { listOf } from '../ask.ts';
import type { LiveThread } from '../client.ts';
import { choiceSince, conversationIn, isPlanning } from './settings-log.ts';
import { type Server, sharedServer } from './shared-server.ts';
import { effortIn } from './transcript.ts';

export async function withThread<T>(
  { id, transcript, env }: { id: string; transcript: string; env: Env },
  use: (thread: LiveThread) => Promise<T>,
): Promise<T | undefined> {
  const server = await sharedServer(env);
  try {
    const thread = server && (await threadOn(server, id, transcript));
    return thread && (await use(thread));
  } finally {
    server?.close();
  }
}

async function threadOn({ ask }: Server, threadId: string, transcript: string): Promise<LiveThread | undefined> {
  const catalogue = listOf((await ask('model/list', { includeHidden: true, limit: 1000 }))?.data);
  const listed = (name?: string) => catalogue.find((it) => it.model === name);
  const thread = fields((await ask('thread/read', { threadId }))?.thread);
  const [model, status] = [string(thread.model), fields(thread.status).type];
  if (!model || status === 'notLoaded') return undefined;

  // An effort cannot be unset again, so the model's default is given its name.
  const set = { model, effort: string(thread.reasoningEffort) ?? string(listed(model)?.defaultReasoningEffort) };
  const { cache, answeredBy = model, turn } = conversationIn(transcript);
  return {
    set,
    answered: answeredBy === model ? set : { model: answeredBy, effort: effortIn(transcript) },
    isBusy: status === 'active',
    planning: isPlanning(transcript),
    cache,
    forkOf: string(thread.forkedFromId),
    chosen: (since, ours) => choiceSince(transcript, since, ours),
    // The server would take any name, and every turn would then fail.
    lacks: (name, table) =>
      listed(name) ? outgrows(table, 'codex', name, cache.tokens, Infinity) : 'Codex does not list it',
    // Refused unless the person has switched on `step_model_switching`.
    moveTurn: async (runs) =>
      (await ask('turn/settings/update', { threadId, turnId: turn, ...runs }))?.status === 'applied',
    move: async (runs) => Boolean(await ask('thread/settings/update', { threadId, ...runs })),
  };
}
