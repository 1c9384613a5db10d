// Each conversation's digest: from the cache, or else from a worker thread.
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Worker } from 'node:worker_threads';
import { orElse } from '../base/errors.ts';
import { writeCache } from '../base/files.ts';
import { hash } from '../base/hash.ts';
import { packageRoot } from '../base/home.ts';
import { discard, readCache } from '../base/sealed.ts';
import type { Context } from '../ledger/context.ts';
import type { Digest } from './past-digest.ts';
import type { Transcripts } from './past-files.ts';

/** Each has a heap of its own, and must warm up by itself. */
const MAX_THREADS = 2;
/** How many digests may wait for an earlier one. */
const AHEAD = 16;

/** The digests of `wanted`, in order. The cache keeps only what belongs to `all`, as it is now. */
export async function* digestsOf(
  context: Context,
  wanted: Transcripts[],
  all: Transcripts[],
): AsyncGenerator<[Transcripts, Digest]> {
  const folder = join(context.home, 'cache', 'history');
  // A digest holds every mode's outcome.
  const rules = hash(process.env.BUILD_ID, { ...context.table, mode: undefined, session: undefined });
  const names = new Map(all.map((it) => [it, hash(rules, it.files)]));
  const current = new Set(names.values());
  for (const name of orElse(() => readdirSync(folder), [])) if (!current.has(name)) discard(join(folder, name));

  const threads = pool(context);
  async function digestOf(conversation: Transcripts): Promise<[Transcripts, Digest]> {
    const file = join(folder, names.get(conversation) ?? '');
    const kept = readCache(file)?.toString();
    const text = kept ?? (await threads.ask(conversation));
    const digest: Digest = JSON.parse(text);
    // A file that could not be opened may be readable next time, with the same size and time.
    if (!kept && digest.unread.every(({ line }) => line !== undefined)) await writeCache(file, text);
    return [conversation, digest];
  }
  try {
    const begun: ReturnType<typeof digestOf>[] = [];
    for (const conversation of wanted) {
      const digest = digestOf(conversation);
      // Its failure is thrown when its turn comes.
      digest.catch(() => {});
      if (begun.push(digest) > AHEAD) yield await (begun.shift() as typeof digest);
    }
    for (const digest of begun) yield await digest;
  } finally {
    threads.close();
  }
}

/** A thread is started only when there is work that no other is free for. */
function pool({ place: { cwd }, env, table }: Context) {
  const all: Worker[] = [];
  const free: Worker[] = [];
  const waiting: ((worker: Worker) => void)[] = [];
  function take(): Worker | Promise<Worker> {
    if (free.length === 0 && all.length < Math.min(MAX_THREADS, availableParallelism())) {
      // Left alone, V8 lets garbage grow to four times what is live. A limit instead would fail a huge conversation.
      setFlagsFromString('--heap-growing-percent=30');
      const workerData = { cwd, env: { ...env }, table };
      const worker = new Worker(join(packageRoot, 'dist/past-worker.cjs'), {
        workerData,
        resourceLimits: { maxYoungGenerationSizeMb: 12 },
      });
      all.push(worker);
      return worker;
    }
    return free.pop() ?? new Promise((give) => waiting.push(give));
  }
  return {
    async ask({ client, path }: Transcripts): Promise<string> {
      const worker = await take();
      worker.postMessage({ client, path });
      const [text] = await once(worker, 'message');
      (waiting.shift() ?? ((it: Worker) => free.push(it)))(worker);
      return text;
    },
    close() {
      for (const worker of all) void worker.terminate();
    },
  };
}
