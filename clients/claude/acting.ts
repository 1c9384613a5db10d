// Which model makes a call. An older client's payloads do not say, and its transcript does a moment later.
import { fields, string } from '../../base/json.ts';
import { lastLine } from '../transcript-lines.ts';

const [PATIENCE_MS, PAUSE_MS] = [1000, 20];

/** Only a call that may start a model is worth the wait. */
export function callerOf(transcript: string, call: string, waits: boolean): string | undefined {
  for (let waited = 0; ; waited += PAUSE_MS) {
    const line = lastLine(transcript, `"id":${JSON.stringify(call)}`, ({ type }) => type === 'assistant', 1 << 20);
    if (line || !waits || waited >= PATIENCE_MS) return string(fields(line?.message).model);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE_MS);
  }
}
