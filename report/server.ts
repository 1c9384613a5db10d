// The live page, on loopback. Its address holds a secret, which keeps out other users and other web pages.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, Refusal } from '../base/errors.ts';
import { type Context, openContext } from '../ledger/context.ts';
import { type Board, openBoard } from './board.ts';
import { documentOf } from './document.ts';

const POLL_MS = 400;
const HEADERS = {
  'cache-control': 'no-store',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'cross-origin-resource-policy': 'same-origin',
  'content-security-policy': "frame-ancestors 'none'",
};

/** Returns the page's address. */
export async function serveDashboard(first: Context, port: number): Promise<string> {
  const secret = Buffer.from(`/${randomBytes(16).toString('hex')}/`);
  const listeners = new Set<ServerResponse>();
  const settingsOf = ({ table, errors, untrusted, place }: Context) =>
    JSON.stringify([table, errors, untrusted, place]);
  let [context, source] = [first, await openBoard(first)];
  let board = await source.update();
  const send = (to: ServerResponse, news: Board & { fresh?: boolean }) => to.write(`data: ${JSON.stringify(news)}\n\n`);

  async function poll(): Promise<void> {
    const latest = await openContext(context.place.cwd, context.env);
    const fresh = source.wasCut() || settingsOf(latest) !== settingsOf(context);
    if (fresh) [context, source] = [latest, await openBoard(latest)];
    const [before, after] = [board, await source.update()];
    const rows = fresh ? after.rows : after.rows.filter(({ serial }) => serial > (before.rows.at(-1)?.serial ?? 0));
    const changed = fresh || JSON.stringify({ ...after, rows }) !== JSON.stringify({ ...before, rows: [] });
    board = after;
    if (changed) for (const listener of listeners) send(listener, { ...after, rows, fresh });
  }
  let polling = Promise.resolve();
  /** One at a time. A fault is shown on the page, which stays up. */
  const refresh = () => {
    polling = polling.then(poll).catch((error) => {
      for (const listener of listeners) send(listener, { ...board, rows: [], errors: [messageOf(error)] });
    });
    return polling;
  };

  const server = createServer(async ({ method, url = '', headers }, response) => {
    const given = Buffer.from(url).subarray(0, secret.length);
    // The Host is checked too, against a page whose own name has been pointed at this machine.
    const allowed =
      method === 'GET' &&
      /^(127\.0\.0\.1|localhost):\d+$/.test(headers.host ?? '') &&
      given.length === secret.length &&
      timingSafeEqual(given, secret);
    if (!allowed) return void response.writeHead(404, HEADERS).end();
    await refresh();
    const events = url.endsWith('/events');
    response.writeHead(200, { ...HEADERS, 'content-type': events ? 'text/event-stream' : 'text/html; charset=utf-8' });
    if (!events) return void response.end(documentOf(board, true));
    listeners.add(response.on('close', () => listeners.delete(response)));
    send(response, { ...board, fresh: true });
  });
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error) => {
    throw new Refusal(
      `Cannot listen on port ${port} (${messageOf(error)}). Choose another with --port, or leave it out.`,
    );
  });

  const tick = () => setTimeout(() => (listeners.size > 0 ? refresh() : Promise.resolve()).then(tick), POLL_MS);
  tick();
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}${secret}`;
}
