// The live page, on loopback. Its address holds a key, which keeps out other users and other web pages.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { messageOf, Refusal } from '../base/errors.ts';
import { readText, writePrivate } from '../base/files.ts';
import { type Context, openContext } from '../ledger/context.ts';
import { type Board, openBoard } from './board/board.ts';
import { documentOf } from './document.ts';
import { passFor } from './page/question.ts';
import { contextOf } from './repositories.ts';

/** With no new receipt a grant still ends, and a day. */
const STALE_MS = 30_000;
const HEADERS = {
  'cache-control': 'no-store',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'cross-origin-resource-policy': 'same-origin',
  'content-security-policy': "frame-ancestors 'none'",
};

const random = () => randomBytes(16).toString('hex');

/** Returns the page's address. It is the last one if that can be had, so that an open page goes on by itself. */
export async function serveDashboard(
  here: Context,
  { port, since }: { port?: number; since?: string },
): Promise<string> {
  const file = join(here.home, 'dashboard');
  const [, lastPort, key = random()] = /^(\d+) ([\da-f]{32})$/.exec(readText(file) ?? '') ?? [];
  const [run, current] = [random(), await liveBoard(here, since)];
  let pass = Buffer.alloc(0);

  async function answer({ method, url = '', headers }: IncomingMessage): Promise<[number, string?, string?]> {
    // The Host is checked against a page whose own name has been pointed at this machine.
    if (method !== 'GET' || !/^(127\.0\.0\.1|localhost):\d+$/.test(headers.host ?? '')) return [404];
    const { pathname, searchParams } = new URL(url, 'http://localhost');
    if (pathname === '/') return [200, documentOf(), 'text/html'];
    if (pathname === '/run') return [200, JSON.stringify(run)];
    const given = Buffer.from(headers.authorization ?? '');
    if (given.length !== pass.length || !timingSafeEqual(given, pass)) return [403];
    const { answers, version } = await current();
    const name = pathname.slice(1);
    if (name === 'version') return [200, JSON.stringify(`${run} ${version}`)];
    const found = Object.hasOwn(answers, name) && answers[name as keyof Board['answers']];
    return found ? [200, JSON.stringify((await found(Object.fromEntries(searchParams))) ?? null)] : [404];
  }
  const server = createServer(async (request, response) => {
    const [status, body, type = 'application/json'] = await answer(request).catch(
      (error) => [500, messageOf(error), 'text/plain'] as const,
    );
    response.writeHead(status, { ...HEADERS, 'content-type': `${type}; charset=utf-8` }).end(body);
  });

  const listen = (on: number) => once(server.listen(on, '127.0.0.1'), 'listening');
  await listen(port ?? Number(lastPort ?? 0)).catch((error) => {
    if (port === undefined) return listen(0);
    throw new Refusal(
      `Cannot listen on port ${port} (${messageOf(error)}). Choose another with --port, or leave it out.`,
    );
  });
  const { port: taken } = server.address() as AddressInfo;
  pass = Buffer.from(await passFor(key, run, String(taken)));
  // A read-only home costs only the same address next time.
  await writePrivate(file, `${taken} ${key}`).catch(() => {});
  return `http://127.0.0.1:${taken}/#key=${key}`;
}

/** Gives the board as it stands now, to one caller at a time. */
async function liveBoard(first: Context, since?: string) {
  const settingsOf = ({ table, errors, untrusted }: Context) => JSON.stringify([table, errors, untrusted]);
  let board = await openBoard(first, { since, all: true });
  let changes = 0;

  async function refresh() {
    const here = await openContext(first.place.cwd, first.env);
    const outdated = await Promise.all(
      board.sources.map(
        async (it) => it.reader.wasCut() || settingsOf(await contextOf(here, it)) !== settingsOf(it.context),
      ),
    );
    if (outdated.includes(true)) board = await openBoard(here, { since, all: true });
    if ((await board.update()) || outdated.includes(true)) changes++;
    return { answers: board.answers, version: `${changes} ${Math.floor(Date.now() / STALE_MS)}` };
  }
  let latest = refresh();
  await latest;
  return () => (latest = latest.then(refresh, refresh));
}
