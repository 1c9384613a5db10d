// An agent's requests and compactions in an old rollout.
import { type Fields, fields, string } from '../../base/json.ts';
import { totalTokens } from '../../ladder/spend.ts';
import { type Moment, type RequestReader, type Spending, type Spent, spend } from '../history.ts';
import { tokensIn } from './transcript.ts';

/** Only the main agent's become steps. */
export function requestReader(spending: Spending, whose: Pick<Spent, 'agent' | 'type'>): RequestReader {
  const known = new Set<string>();
  /** Where the model's answer began. Its tokens are written later, often after the results of its calls. */
  let begun: { index: number; now: Moment } | undefined;
  let [prompted, planning, hasRecords, marksTurns] = [true, false, false, false];
  /** The id of the turn or, in the oldest rollouts, of the thread. A fork's copy keeps it. */
  let scope: unknown;
  let counted: unknown;
  let running: string | undefined;

  /** Newer clients write both a record and a count for each request. */
  function usageIn(type: unknown, body: Fields): { call: string; usage: unknown; model?: string } | undefined {
    if (type === 'token_usage_record') {
      hasRecords = true;
      return { call: String(body.response_id), usage: body.usage, model: string(body.model) };
    }
    if (body.type !== 'token_count' || hasRecords) return undefined;
    const { total_token_usage, last_token_usage: usage } = fields(body.info);
    const total = fields(total_token_usage).total_tokens;
    // The last count is written again with every change of the rate limits.
    if (total === undefined || total === counted) return undefined;
    counted = total;
    return { call: `${scope}:${total}`, usage };
  }

  return (line, { steps, ran }, now, copied) => {
    const body = fields(line.payload);
    if (line.type === 'turn_context') running = string(body.model);
    // A fork may write the last count that it inherited again.
    if (copied) return void usageIn(line.type, body);
    if (line.type === 'session_meta') scope = body.id;
    if (line.type === 'turn_context') planning = fields(body.collaboration_mode).mode === 'plan';
    if (body.type === 'task_started') scope = body.turn_id ?? scope;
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

    const { call, usage, model = ran.model ?? 'unknown' } = usageIn(line.type, body) ?? {};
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
