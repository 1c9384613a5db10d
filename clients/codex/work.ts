import { parseJson } from '../../base/json.ts';
import { type History, workOf } from '../history.ts';
import { type CellReader, threadIn } from './thread.ts';

const text = (key: string) =>
  new RegExp(String.raw`\b${key}"?\s*:\s*("(?:[^"\\\n]|\\.)*"|'[^'\\\n]*'|\`[^\`\\$]*\`)\s*[,}]`);
const [CMD, WORKDIR] = [text('cmd'), text('workdir')];

/** The client records a command once it has ended. For those that have not, a hook can afford a look but no parser. */
const plainCommands: CellReader = (source) =>
  source
    .split('tools.exec_command(')
    .slice(1)
    .map((call) => {
      const [cmd, workdir] = [CMD, WORKDIR].map((pattern) => {
        const quoted = pattern.exec(call)?.[1];
        return quoted?.startsWith('"') ? parseJson(quoted) : quoted?.slice(1, -1);
      });
      return { tool: 'exec_command', input: { cmd, workdir } };
    });

/** A rollout holds one agent's lines only. */
export const work: History['work'] = (transcript) => {
  const thread = threadIn(transcript, plainCommands, false, () => {});
  return thread && workOf(thread);
};
