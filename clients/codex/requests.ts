// An agent's requests and compactions in an old rollout.
import { fields, string } from '../../base/json.ts';
import { totalTokens } from '../../ladder/spend.ts';
import { type Moment, type RequestReader, type Spending, type Spent, spend } from '../history.ts';
import { tokensIn, usageReader } from './usage.ts';

/** Only the main agent's become steps. */
export function requestReader(spending: Spending, whose: Pick<Spent, 'agent' | 'type'>): RequestReader {
  const known = new Set<string>();
  /** Where the model's answer began. Its tokens are written later, often after the results of its calls. */
  let begun: { index: number; now: Moment } | undefined;
  let [prompted, planning, marksTurns] = [true, false, false];
  const usageIn = usageReader();
  let running: string | undefined;

  return (line, { steps, ran }, now, copied) => {
    const body = fields(line.payload);
    if (line.type === 'turn_context') running = string(body.model);
    // A fork may write the last count that it inherited again.
    if (copied) return void usageIn(line);
    if (line.type === 'turn_context') planning = fields(body.collaboration_mode).mode === 'plan';
    // The oldest rollouts mark no turns. In the others a message may also arrive in the middle of one.
    if (body.type === 'task_started' || (body.type === 'user_message' && !marksTurns))
      [prompted, begun] = [true, undefined];
    marksTurns ||= body.type === 'task_started';
    if (line.type === 'response_item' && (body.role === 'assistant' || String(body.type).endsWith('_call')))
      begun ??= { index: steps.length, now };
    if (line.type === 'compacted') {
      if (!whose.agent) steps.push({ ...now, kind: 'compacted' });
      // Before a fork moves to another model, its history may be compacted on the old one, yet recorded under the new.
      const compaction = spending.get(String(body.compaction_response_id));
      if (compaction) compaction.model = running ?? compaction.model;
    }

    const { call, usage, model = ran.model ?? 'unknown' } = usageIn(line) ?? {};
    if (!call || known.has(call)) return;
    const tokens = tokensIn(usage);
    if (totalTokens(tokens) === 0) return;
    known.add(call);
    spend(spending, { id: call, at: now.at, model, tokens, effort: ran.effort, ...whose });
    if (whose.agent) return;
    const request = { kind: 'usage', call, ran: { ...ran, model }, tokens, prompted, planning } as const;
    steps.splice(begun?.index ?? steps.length, 0, { ...(begun?.now ?? now), ...request });
    [prompted, begun] = [false, undefined];
  };
}
