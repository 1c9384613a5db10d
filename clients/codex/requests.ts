// The main agent's requests and compactions in an old rollout.
import { fields } from '../../base/json.ts';
import { totalTokens } from '../../ladder/spend.ts';
import type { Moment, RequestReader } from '../history.ts';
import { tokensIn, usageReader } from './usage.ts';

export function requestReader(): RequestReader {
  const known = new Set<string>();
  /** Where the model's answer began. Its tokens are written later, often after the results of its calls. */
  let begun: { index: number; now: Moment } | undefined;
  let [prompted, planning, marksTurns] = [true, false, false];
  const usageIn = usageReader();

  return (line, { steps, ran }, now) => {
    const body = fields(line.payload);
    if (line.type === 'turn_context') planning = fields(body.collaboration_mode).mode === 'plan';
    // The oldest rollouts mark no turns. In the others a message may also arrive in the middle of one.
    if (body.type === 'task_started' || (body.type === 'user_message' && !marksTurns))
      [prompted, begun] = [true, undefined];
    marksTurns ||= body.type === 'task_started';
    if (line.type === 'response_item' && (body.role === 'assistant' || String(body.type).endsWith('_call')))
      begun ??= { index: steps.length, now };
    if (line.type === 'compacted') steps.push({ ...now, kind: 'compacted' });

    const { call, usage, model = ran.model } = usageIn(line) ?? {};
    if (!call || !model || known.has(call)) return;
    const tokens = tokensIn(usage);
    if (totalTokens(tokens) === 0) return;
    known.add(call);
    const request = { kind: 'usage', call, ran: { ...ran, model }, tokens, prompted, planning } as const;
    steps.splice(begun?.index ?? steps.length, 0, { ...(begun?.now ?? now), ...request });
    [prompted, begun] = [false, undefined];
  };
}
