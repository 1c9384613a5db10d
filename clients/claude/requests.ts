// The main agent's requests and compactions in an old transcript.
import { type Fields, fields, string } from '../../base/json.ts';
import type { Moment, PastRequest, RequestReader, Thread } from '../history.ts';
import { textsIn } from '../transcript-lines.ts';
import { requestIn } from './transcript.ts';

const CHARS_PER_TOKEN = 4;
/** Whether plan mode is on once a call of the tool has succeeded. */
const PLAN_TOOLS = new Map([
  ['EnterPlanMode', true],
  ['ExitPlanMode', false],
]);

export function requestReader(): RequestReader {
  const known = new Map<string, PastRequest>();
  const planCalls = new Map<unknown, boolean | undefined>();
  /** The requests since the last prompt. */
  let turn: PastRequest[] = [];
  let planning = false;

  function answered(line: Fields, blocks: Fields[], { steps }: Thread, now: Moment) {
    const { id, model, tokens } = requestIn(line) ?? {};
    if (!id || !model || !tokens) return;
    // A streamed message is written several times, with more output each time.
    const earlier = known.get(id);
    if (earlier && tokens.output >= earlier.tokens.output) earlier.tokens = tokens;
    if (!earlier) {
      const ran = { model, effort: string(line.effort) };
      const step = { ...now, kind: 'usage' as const, call: id, ran, tokens, prompted: turn.length === 0, planning };
      known.set(id, step);
      turn.push(step);
      steps.push(step);
    }
    for (const { type, id, name } of blocks) {
      if (type !== 'tool_use' || !PLAN_TOOLS.has(String(name))) continue;
      planCalls.set(id, PLAN_TOOLS.get(String(name)));
      // Older clients, and a key pressed in mid-turn, leave no other sign of plan mode.
      if (name !== 'ExitPlanMode' || planning) continue;
      planning = true;
      for (const request of turn) request.planning = true;
    }
  }

  return (line, thread, now) => {
    const { content } = fields(line.message);
    const blocks = Array.isArray(content) ? content.map(fields) : [];
    if (line.type === 'assistant') answered(line, blocks, thread, now);
    if (line.type !== 'user') return;
    const results = blocks.filter(({ type }) => type === 'tool_result');
    for (const { tool_use_id, is_error } of results) if (!is_error) planning = planCalls.get(tool_use_id) ?? planning;
    if (line.isCompactSummary) {
      const summary = Math.round(textsIn(content).join('').length / CHARS_PER_TOKEN);
      thread.steps.push({ ...now, kind: 'compacted', call: string(line.uuid) ?? now.at, summary });
    } else if (results.length === 0 && !line.isMeta) {
      turn = [];
      if (line.permissionMode) planning = line.permissionMode === 'plan';
    }
  };
}
