// JSON-RPC with the server that Codex's terminals share.
import { once } from 'node:events';
import { connect } from 'node:net';
import WebSocket from 'ws';
import type { Env } from '../../base/home.ts';
import { type Fields, fields, parseJson } from '../../base/json.ts';
import { serverAddress } from './agents.ts';

/** For a whole conversation, which takes milliseconds. The person may be waiting for it. */
const TIMEOUT_MS = 3000;

export interface Server {
  /** Undefined if the server refuses. Throws if it does not answer. */
  ask(method: string, params: Fields): Promise<Fields | undefined>;
  /** Passes on its notifications, and lifts the time limit. */
  listen(hear: (method: string, params: Fields) => void): void;
  close(): void;
  closed: Promise<unknown>;
}

/** Undefined if no server is there. */
export async function sharedServer(env: Env): Promise<Server | undefined> {
  const path = serverAddress(env);
  if (!path) return undefined;
  const socket = new WebSocket('ws://localhost', { createConnection: () => connect(path), perMessageDeflate: false });
  const timer = setTimeout(() => socket.terminate(), TIMEOUT_MS);
  const waiting = new Map<unknown, (answer?: Fields) => void>();
  const closed = new Promise<undefined>((done) => socket.on('close', () => done(undefined)));
  void closed.then(() => {
    clearTimeout(timer);
    for (const done of waiting.values()) done();
  });
  let asked = 0;
  let hear: Parameters<Server['listen']>[0] | undefined;
  // Every error is followed by `close`.
  socket.on('error', () => {});
  socket.on('message', (data) => {
    const message = fields(parseJson(String(data)));
    if (message.method) hear?.(String(message.method), fields(message.params));
    else waiting.get(message.id)?.(message);
  });
  if (!(await once(socket, 'open').catch(() => undefined))) return undefined;

  async function ask(method: string, params: Fields) {
    const id = asked++;
    const answer = await new Promise<Fields | undefined>((done) => {
      waiting.set(id, done);
      socket.send(JSON.stringify({ id, method, params }), (error) => error && done(undefined));
    });
    waiting.delete(id);
    if (!answer) throw new Error(`Codex's shared server did not answer ${method}.`);
    return answer.error ? undefined : fields(answer.result);
  }
  await ask('initialize', { clientInfo: { name: 'rungs', version: '1' }, capabilities: { experimentalApi: true } });
  socket.send('{"method":"initialized"}');
  return {
    ask,
    closed,
    close: () => socket.terminate(),
    listen(listener) {
      clearTimeout(timer);
      hear = listener;
    },
  };
}
