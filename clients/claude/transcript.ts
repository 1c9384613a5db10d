import { join } from 'node:path';
import { parseJson } from '../../ladder/text.ts';
import { readText } from '../../ledger/files.ts';
import type { Transcripts } from '../client.ts';
import { fields, string } from '../hook-protocol.ts';
import { lastLine } from '../transcript-lines.ts';

export const agentTranscript = (root: string, agent: string): string =>
  join(root.replace(/\.jsonl$/, ''), 'subagents', `agent-${agent}.jsonl`);

export const transcripts: Transcripts = {
  origin(transcript) {
    const meta = transcript && readText(transcript.replace(/\.jsonl$/, '.meta.json'));
    const call = string(fields(parseJson(meta ?? '')).toolUseId);
    return call ? { call } : undefined;
  },

  fate(transcript, since) {
    const line = lastLine(transcript, '"message":', ({ type }) => type === 'user' || type === 'assistant', 1 << 16);
    if (!line || String(line.timestamp) < since) return undefined;
    if (line.isApiErrorMessage) return 'error';
    return line.type === 'user' && JSON.stringify(line.message).includes('"[Request interrupted by user')
      ? 'lost'
      : undefined;
  },

  refused(transcript, call) {
    const line = lastLine(transcript, `"tool_use_id":${JSON.stringify(call)}`, ({ type }) => type === 'user', 1 << 20);
    return [fields(line?.message).content]
      .flat()
      .map(fields)
      .some((block) => block.tool_use_id === call && block.is_error);
  },

  // The hooks report every command's end.
  commandEnd: () => undefined,
};
