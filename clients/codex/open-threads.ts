// The threads that Codex's shared server holds. Rungs subscribes to none, since that would keep it loaded.
import { existsSync } from 'node:fs';
import type { Env } from '../../base/home.ts';
import { type Fields, fields, string } from '../../base/json.ts';
import { listOf } from '../ask.ts';
import type { OpenThread, ThreadServer } from '../client.ts';
import { isRungsPlugin } from '../doctor.ts';
import { withThread } from './live-thread.ts';
import { codexSettings } from './settings.ts';
import { type Server, sharedServer } from './shared-server.ts';

export async function connect({ home, env }: { home: string; env: Env }): Promise<ThreadServer | undefined> {
  const server = await sharedServer(env);
  if (!server) return undefined;
  const { ask, close, closed } = server;
  return {
    close,
    closed,
    loaded: async () => [(await ask('thread/loaded/list', {}))?.data].flat().flatMap((id) => string(id) ?? []),
    mainThread: (id) => mainThread(server, id, env),
    hooksIn: (cwd, id) => hooksIn(server, home, cwd, id),
    onChange: (tell) =>
      server.listen((method, { thread, threadId = fields(thread).id }) => {
        if (method === 'thread/started' || method === 'thread/status/changed') tell(String(threadId));
        // Only subscribers hear this, and the server may subscribe every connection to a new sub-agent.
        if (method === 'turn/started') ask('thread/unsubscribe', { threadId }).catch(() => {});
      }),
  };
}

async function mainThread({ ask }: Server, threadId: string, env: Env): Promise<OpenThread | undefined> {
  const thread = fields((await ask('thread/read', { threadId }))?.thread);
  const [transcript, cwd, status] = [string(thread.path), string(thread.cwd), fields(thread.status).type];
  if (!transcript || !cwd || status === 'notLoaded') return undefined;
  if (thread.threadSource !== 'user' || thread.parentThreadId || thread.ephemeral) return undefined;
  const isBlank = status === 'idle' && !existsSync(transcript);
  if (isBlank && thread.originator !== 'codex-tui') return undefined;
  return {
    ...{ session: threadId, cwd, transcript, isBusy: status === 'active' },
    live: (use) => withThread({ id: threadId, transcript, env }, use),
    // Only the rollout shows `/model` and plan mode. Asking for the turns makes the server write it, and an update that
    // changes nothing puts the settings there. Codex lists no thread for resuming until it has had a prompt.
    async startLog() {
      if (!isBlank) return false;
      const { model } = fields((await ask('thread/read', { threadId, includeTurns: true }))?.thread);
      if (!existsSync(transcript)) throw new Error('Codex has not written the rollout of a new thread.');
      await ask('thread/settings/update', { threadId, model });
      return true;
    },
  };
}

async function hooksIn({ ask }: Server, home: string, cwd: string, threadId?: string) {
  const host = { home, node: process.execPath, platform: process.platform };
  const listed = listOf(listOf((await ask('hooks/list', { cwds: [cwd] }))?.data)[0]?.hooks);
  const byEntry = codexSettings.entries.map(({ event, moment }) =>
    listed.filter(
      ({ eventName, command, pluginId }) =>
        String(eventName).toLowerCase() === event.toLowerCase() &&
        (isRungsPlugin(string(pluginId) ?? '')
          ? String(command).endsWith(` ${moment}`)
          : command === codexSettings.run(host, moment).command),
    ),
  );
  const runs = ({ enabled, trustStatus }: Fields) =>
    enabled && (trustStatus === 'trusted' || trustStatus === 'managed');
  const features = listOf((await ask('experimentalFeature/list', { threadId, limit: 1000 }))?.data);
  const isOff = features.some(({ name, enabled }) => name === 'hooks' && !enabled);
  return {
    files: byEntry.flat().map(({ sourcePath }) => String(sourcePath)),
    run: !isOff && byEntry.every((hooks) => hooks.some(runs)),
  };
}
