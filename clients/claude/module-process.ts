// The module's line to the resident Rungs process. While it works, two variables make the command hooks stand back;
// if it fails, they are cleared, and the command hooks take the very same event.
import type { Answer } from '../client.ts';
import type { Engine, Fields } from './module-api.ts';

let child: Promise<unknown> | undefined;
let queue: Promise<unknown> = Promise.resolve();
/** Absent when Rungs is installed twice, and the other module does the work. */
let mark: string | undefined;
let watched = /./;
let watchedCalls = 0;

async function exchange($: Engine, token: unknown, request: Fields): Promise<Answer> {
  const line = `${JSON.stringify(request)}\n`.replace(
    /[\ud800-\udfff]/g,
    (half) => `\\u${half.charCodeAt(0).toString(16)}`,
  );
  for (let at = 0; at < line.length; at += 1 << 20)
    await $.process.send({ token, text: line.slice(at, at + (1 << 20)) });
  let text = '';
  while (!text.endsWith('\n')) {
    const piece = await $.process.read({ token, as: 'text' });
    if (piece.exit) throw new Error('The Rungs process has ended.');
    if (piece.stream === 'stdout') text += piece.text;
  }
  return JSON.parse(text);
}

async function greet($: Engine, token: unknown): Promise<void> {
  const { mark: own, programs } = await exchange($, token, { cwd: await $.session.cwd() });
  if (!programs) throw new Error('The Rungs process did not answer.');
  mark = own;
  watched = new RegExp(
    programs.map((name) => `(?<![\\w-])${name.replace(/[^\w*]/g, '.').replaceAll('*', '\\S*')}(?![\\w-])`).join('|'),
  );
}

async function start($: Engine): Promise<unknown> {
  const argv: string[] = JSON.parse(await $.fs.read(`${$.plugin.root}/hooks/serve.json`));
  const { token } = await $.process.open({
    argv: argv.map((word) => word.replace(/\$\{ROOT\}/, () => $.plugin.root)),
    env: await $.process.hookEnv(),
  });
  await greet($, token);
  if (!mark) {
    await $.process.close({ token });
    return undefined;
  }
  await $.env.set('RUNGS_MODULE', mark);
  if (watchedCalls === 0) await $.env.set('RUNGS_QUIET', mark);
  return token;
}

/** Undefined when the command hooks must do the job. Requests go one at a time. */
export function ask($: Engine, request: Fields | 'greet'): Promise<Answer | undefined> {
  const answer = queue.then(async () => {
    try {
      child ??= start($);
      const token = await child;
      if (token === undefined) return undefined;
      const reply = request === 'greet' ? await greet($, token) : await exchange($, token, request);
      if (reply?.message) $.ui.log(reply.message);
      return reply ?? {};
    } catch {
      child = undefined;
      await $.env.set('RUNGS_MODULE', undefined);
      await $.env.set('RUNGS_QUIET', undefined);
      return undefined;
    }
  });
  queue = answer.catch(() => {});
  return answer;
}

/** The command hooks hear of a shell command only if it may concern Rungs. */
export async function duringCall<T>($: Engine, command: unknown, call: () => Promise<T>): Promise<T> {
  if (typeof command !== 'string' || !watched.test(command)) return call();
  if (watchedCalls++ === 0) await $.env.set('RUNGS_QUIET', undefined);
  try {
    return await call();
  } finally {
    if (--watchedCalls === 0 && (await child)) await $.env.set('RUNGS_QUIET', watchedCalls === 0 ? mark : undefined);
  }
}
