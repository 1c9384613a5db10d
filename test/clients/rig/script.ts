// What the scripted model does, in terms that both clients' mocks understand.
// A script maps a name to its steps. `main` is the parent; a spawn of `w1` runs the steps under `w1`.
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

export const PINNED = join(import.meta.dirname, '../pinned/node_modules/.bin');

export const sh = (command, more = {}) => ({ kind: 'shell', command, ...more });
export const spawn = (name, options = {}) => together({ name, ...options });
export const together = (...spawns) => ({ kind: 'spawn', spawns });
export const resume = (name, as) => ({ kind: 'resume', name, as });
export const say = (text) => ({ kind: 'say', text });
export const tool = (name, input) => ({ kind: 'tool', name, input });
export const apiError = (status = 429) => ({ kind: 'error', status });
/** Ends the turn, again and again, until the parent has been sent this text. */
export const until = (text) => ({ kind: 'until', text });

/** A sub-agent's last words begin with this, so that the parent's script can tell that it has ended. */
export const ended = (name) => `(${name} has ended)`;

export const lastTag = (text, script) =>
  [...text.matchAll(/\[\[(\w+)\]\]/g)].findLast(([, name]) => name in script)?.[1] ?? ('*' in script ? '*' : undefined);

/** `*` stands for any prompt, and may be a function from its first request to its steps. */
export const stepsOf = (script, request) => [
  ...(typeof script[request.who] === 'function' ? script[request.who](request) : (script[request.who] ?? [])),
];

/** Serves on loopback until the test ends. `respond` gets the parsed request and the response. */
export async function serve(world, respond) {
  const server = createServer(async (req, res) => {
    const raw = await text(req);
    await respond({ url: req.url, method: req.method, headers: req.headers, body: raw ? JSON.parse(raw) : {} }, res);
  });
  await new Promise((ready) => server.listen(0, '127.0.0.1', ready));
  world.defer(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

export function eventStream(res) {
  res.writeHead(200, { 'content-type': 'text/event-stream' });
  return (type, data) => res.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
}

/** What reached the API. Each request has `who`, `model`, `effort`, `usage` and `text`, all that the model was sent. */
export function seen(requests) {
  const of = (who) => requests.filter((request) => request.who === who);
  return {
    requests,
    of,
    /** The distinct models that one script ran on. */
    ranOn: (who) => [...new Set(of(who).map(({ model, effort }) => `${model}/${effort}`))].join(' and ') || undefined,
    heardBy: (who) => of(who).at(-1)?.text ?? '',
  };
}

/** Every string in a request, without JSON's escapes. */
export const stringsIn = (value) =>
  typeof value === 'object' && value
    ? Object.values(value).map(stringsIn).filter(Boolean).join('\n')
    : typeof value === 'string'
      ? value
      : '';
