import type { Transcripts } from '../client.ts';
import { type Fields, fields, string } from '../hook-protocol.ts';
import { firstLine, lastLine } from '../transcript-lines.ts';

const body = (line: Fields | undefined) => fields(line?.payload);

/** No payload carries the running effort. It is absent here too when the model's default applies. */
export const effortIn = (transcript: string): string | undefined =>
  string(body(lastLine(transcript, '"type":"turn_context"', ({ type }) => type === 'turn_context', 1 << 20)).effort);

export const transcripts: Transcripts = {
  origin(transcript) {
    if (!transcript) return {};
    const name = string(body(firstLine(transcript)).agent_path)
      ?.split('/')
      .at(-1);
    return name ? { name } : undefined;
  },

  fate(transcript, since) {
    const isTurn = (line: Fields) => /^(task_started|task_complete|turn_aborted)$/.test(String(body(line).type));
    const line = lastLine(transcript, '"type":"event_msg"', isTurn, 1 << 16);
    if (!line || String(line.timestamp) < since || body(line).type === 'task_started') return undefined;
    return body(line).error ? 'error' : 'lost';
  },

  refused(transcript, call) {
    const isAnswer = (line: Fields) => body(line).type === 'function_call_output';
    const output = string(body(lastLine(transcript, `"call_id":${JSON.stringify(call)}`, isAnswer, 1 << 20)).output);
    // A spawn that went ahead is answered in JSON, and often before its agent starts.
    return output !== undefined && !output.startsWith('{');
  },

  commandEnd(transcript, call) {
    const isEnd = (line: Fields) =>
      body(line).type === 'item_completed' && fields(body(line).item).type === 'CommandExecution';
    const { exit_code: exit, aggregated_output: output } = fields(
      body(lastLine(transcript, `"id":${JSON.stringify(call)}`, isEnd)).item,
    );
    return typeof exit === 'number' ? { exit, output: string(output) ?? '', interrupted: exit < 0 } : undefined;
  },
};
