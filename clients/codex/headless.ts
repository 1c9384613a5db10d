// Codex with nobody at the keyboard.
import { fields, parseJson, string } from '../../base/json.ts';
import type { Headless, Ran } from '../client.ts';
import { configFolder } from './agents.ts';
import { rolloutFiles } from './rollouts.ts';
import { requestsOf } from './spent.ts';

const CAUSES: [RegExp, Ran['error']][] = [
  [/\b429\b|usage limit|quota|rate limit/i, 'QUOTA'],
  [/\b40[13]\b|unauthorized|missing environment variable|not logged in/i, 'AUTH'],
  [/high demand|status:? (5\d\d|404)|stream disconnected|error sending request|at capacity/i, 'API_ERROR'],
];

export const headless: Headless = {
  // `codex exec review` takes no schema and reports no usage, so a review is an ordinary read-only run.
  argv: ({ model, effort, writes, schema }) => [
    ...['codex', 'exec', '--json', '--skip-git-repo-check', '--sandbox', writes ? 'workspace-write' : 'read-only'],
    ...['--model', model, '-c', `model_reasoning_effort=${JSON.stringify(effort)}`],
    ...(schema ? ['--output-schema', schema.file] : []),
    '-',
  ],

  unset: [],

  read(stdout, env) {
    const events = stdout.split('\n').map((line) => fields(parseJson(line)));
    const last = (type: string) => events.findLast((event) => event.type === type);
    // The events' own total has no model, cannot tell a long prompt, and is missing after a failure.
    const thread = string(last('thread.started')?.thread_id);
    const file = thread && rolloutFiles(configFolder(env)).find((path) => path.endsWith(`${thread}.jsonl`));
    const usage = file ? requestsOf(file) : undefined;

    const failure = string(fields(last('turn.failed')?.error).message);
    if (failure) return { said: failure, usage, error: CAUSES.find(([sign]) => sign.test(failure))?.[1] ?? 'FAILED' };
    const said =
      string(events.map(({ item }) => fields(item)).findLast(({ type }) => type === 'agent_message')?.text) ?? '';
    const delegated = events.some(({ item }) => string(fields(item).type)?.startsWith('collab'));
    return {
      said,
      usage,
      transcript: (!delegated && file) || undefined,
      error: last('turn.completed') ? undefined : 'CLIENT_ERROR',
    };
  },
};
