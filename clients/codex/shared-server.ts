// JSON-RPC with the server that Codex's terminals share.
import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import WebSocket from 'ws';
import { ifPresent } from '../../base/files.ts';
import type { Env } from '../../base/home.ts';
import { type Fields, fields, parseJson } from '../../base/json.ts';
import { configFolder } from './agents.ts';

/** For a whole conversation, which takes milliseconds. The person may be waiting for it. */
const TIMEOUT_MS = 3000;

export interface Server {
  /** Undefined if the server refuses. Throws if it does not answer. */
  ask(method: string, params: Fields): Promise<Fields | undefined>;
  close(): void;
}

/** Undefined if no server is there. */
export async function sharedServer(env: Env): Promise<Server | undefined> {
  // The socket's own path is short, and this link to it may be longer than a socket's address can be.
  const path = ifPresent(() => realpathSync(join(configFolder(env), 'app-server-control/app-server-control.sock')));
  if (!path) return undefined;
  const socket = new WebSocket('ws://localhost', { createConnection: () => connect(path), perMessageDeflate: false });
  const timer = setTimeout(() => socket.terminate(), TIMEOUT_MS);
  const waiting = new Map<unknown, (answer?: Fields) => void>();
  const closed = new Promise<undefined>((done) => socket.on('close', () => done(undefined)));
  void closed.then(() => clearTimeout(timer));
  // Every error is followed by `close`.
  socket.on('error', () => {});
  socket.on('message', (data) => {
    const message = fields(parseJson(String(data)));
    if (!message.method) waiting.get(message.id)?.(message);
  });
  if (!(await once(socket, 'open').catch(() => undefined))) return undefined;

  async function ask(method: string, params: Fields) {
    const id = waiting.size;
    const answered = new Promise<Fields | undefined>((done) => waiting.set(id, done));
    socket.send(JSON.stringify({ id, method, params }));
    const answer = await Promise.race([answered, closed]);
    if (!answer) throw new Error(`Codex's shared server did not answer ${method}.`);
    return answer.error ? undefined : fields(answer.result);
  }
  await ask('initialize', { clientInfo: { name: 'rungs', version: '1' }, capabilities: { experimentalApi: true } });
  socket.send('{"method":"initialized"}');
  return { ask, close: () => socket.terminate() };
}
