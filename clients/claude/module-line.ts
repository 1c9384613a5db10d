// Requests to one resident Rungs process, and its answers, which come in the same order. No wait here is without end.
import { PULSE_MS } from '../../base/time.ts';
import type { Answer } from '../client.ts';
import type { Engine, Fields } from './module-api.ts';

/** A process at work beats on standard error. One that has missed this many beats is stuck. */
const MISSED_BEATS = 6;
const PIECE = 1 << 20;

export class Silence extends Error {}

export interface Line {
  token: unknown;
  /** Output that is not yet a whole answer. */
  text: string;
  /** How many pieces have come, on either stream. */
  pieces: number;
  sent: Promise<unknown>;
  waiting: { resolve(answer: Answer): void; reject(error: unknown): void }[];
}

/** How to start the process. */
export async function commandOf($: Engine) {
  const argv: string[] = JSON.parse(await $.fs.read(`${$.plugin.root}/hooks/serve.json`));
  return { argv: argv.map((word) => word.replace(/\$\{ROOT\}/, () => $.plugin.root)), env: await $.process.hookEnv() };
}

export async function openLine($: Engine): Promise<Line> {
  const { token } = await $.process.open(await commandOf($));
  return { token, text: '', pieces: 0, sent: Promise.resolve(), waiting: [] };
}

/** Ends the process and whatever it has started, and fails all who wait for it. */
export async function closeLine($: Engine, line: Line, cause?: unknown): Promise<void> {
  for (const { reject } of line.waiting.splice(0)) reject(cause);
  // A stopped process heeds no other signal. Both calls fail if it has ended already.
  await $.process.signal({ token: line.token, signal: 'SIGKILL', to: 'group' }).catch(() => {});
  await $.process.close({ token: line.token }).catch(() => {});
}

export const asLine = (request: Fields): string =>
  `${JSON.stringify(request)}\n`.replace(/[\ud800-\udfff]/g, (half) => `\\u${half.charCodeAt(0).toString(16)}`);

export function exchange($: Engine, line: Line, request: Fields): Promise<Answer> {
  let open = true;
  let timer: { cancel(): void } | undefined;
  return new Promise<Answer>((resolve, reject) => {
    const take = (answer: Answer) => {
      open = false;
      resolve(answer);
    };
    line.waiting.push({ resolve: take, reject });
    line.sent = line.sent.then(() => send($, line, asLine(request))).catch(reject);

    // Each asker reads, though the piece may be another's. The client drops a hook that waits for long on anything
    // but a call of its own, and a spawn that was queued behind a slow one would be lost.
    (async () => {
      while (open) await read($, line);
    })().catch(reject);

    // Ticks are counted, and no clock is read, so a client that was itself suspended blames nobody.
    let [heard, missed] = [line.pieces, 0];
    timer = $.clock.every(PULSE_MS, () => {
      [heard, missed] = [line.pieces, line.pieces === heard ? missed + 1 : 0];
      if (missed >= MISSED_BEATS) reject(new Silence('has stopped answering'));
    });
  }).finally(() => {
    open = false;
    timer?.cancel();
  });
}

async function send($: Engine, { token }: Line, text: string): Promise<void> {
  for (let at = 0; at < text.length; at += PIECE) await $.process.send({ token, text: text.slice(at, at + PIECE) });
}

async function read($: Engine, line: Line): Promise<void> {
  const piece = await $.process.read({ token: line.token, as: 'text' });
  if (piece.exit) throw new Error('has ended');
  line.pieces++;
  if (piece.stream !== 'stdout') return;
  const answers = (line.text + piece.text).split('\n');
  line.text = answers.pop() ?? '';
  for (const answer of answers.map((text): Answer => JSON.parse(text))) line.waiting.shift()?.resolve(answer);
}
