// Tells the module that the resident process is at work, so that it can tell a slow answer from none.
import { Worker } from 'node:worker_threads';
import { PULSE_MS } from '../base/time.ts';

// A thread of its own beats on while the main one hashes a tree or replays a ledger, and can end one that never
// returns. It counts beats and reads no clock, so a machine that has slept is not taken for a hang.
const THREAD = `
const left = require('node:worker_threads').workerData;
setInterval(() => {
  const beats = Atomics.load(left, 0);
  if (beats === 0 || Atomics.compareExchange(left, 0, beats, beats - 1) !== beats) return;
  if (beats === 1) process.kill(process.pid, 'SIGKILL');
  try { require('node:fs').writeSync(2, '.'); } catch {}
}, ${PULSE_MS});`;

/** Beats on standard error during some work, and kills the process if that outlasts `ms`. */
export type Pulse = <T>(ms: number, work: () => Promise<T>) => Promise<T>;

export function startPulse(): Pulse {
  const left = new Int32Array(new SharedArrayBuffer(4));
  new Worker(THREAD, { eval: true, workerData: left }).unref();
  return async (ms, work) => {
    Atomics.store(left, 0, Math.ceil(ms / PULSE_MS));
    try {
      return await work();
    } finally {
      Atomics.store(left, 0, 0);
    }
  };
}
