// A thread that answers each conversation it is sent with its digest, as JSON.
import { parentPort, workerData } from 'node:worker_threads';
import { openContext } from '../ledger/context.ts';
import { digester } from './past-digest.ts';

const { cwd, env, table } = workerData;
const ready = openContext(cwd, env).then((context) => digester({ ...context, table }));

parentPort?.on('message', async (conversation) =>
  parentPort?.postMessage(JSON.stringify(await (await ready)(conversation))),
);
