// Claude Code with nobody at the keyboard.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent } from '../../base/files.ts';
import type { Env } from '../../base/home.ts';
import { count, fields, parseJson, string } from '../../base/json.ts';
import type { Headless, Ran } from '../client.ts';
import { configFolder } from './startup.ts';
import { tokensOf } from './transcript.ts';

export const headless: Headless = {
  // A writer gets no sub-agents.
  argv: ({ model, effort, writes, commands = [], schema, budget }) => [
    ...['claude', '-p', '--output-format', 'json', '--model', model, '--effort', effort, '--strict-mcp-config'],
    ...[
      '--permission-mode',
      writes ? 'acceptEdits' : 'dontAsk',
      '--tools',
      writes ? 'Read,Glob,Grep,Edit,Write,Bash' : 'Read,Glob,Grep',
    ],
    ...(commands.length > 0
      ? ['--settings', JSON.stringify({ permissions: { allow: commands.flatMap(ruleFor) } })]
      : []),
    ...(schema ? ['--json-schema', JSON.stringify(schema.value)] : []),
    ...(budget ? ['--max-budget-usd', String(budget)] : []),
  ],

  // These would outrank the flags.
  unset: ['CLAUDE_CODE_EFFORT_LEVEL'],

  read(stdout, env) {
    // With `verbose` set, the client prints a list that ends in the result.
    const result = fields([parseJson(stdout.trim())].flat().at(-1));
    if (result.type !== 'result') return { said: '', error: 'CLIENT_ERROR' };
    const said = result.structured_output
      ? JSON.stringify(result.structured_output)
      : (string(result.result) ?? String(result.errors ?? ''));
    const usage = Object.entries(fields(result.modelUsage)).map(([model, value]) => {
      const used = fields(value);
      const tokens = tokensOf({
        input_tokens: used.inputTokens,
        output_tokens: used.outputTokens,
        cache_read_input_tokens: used.cacheReadInputTokens,
        cache_creation_input_tokens: used.cacheCreationInputTokens,
        cache_creation: { ephemeral_1h_input_tokens: used.cacheCreationEphemeral1hInputTokens },
      });
      // The client prices a model that it does not know like opus.
      return { model, tokens, usd: used.costBasis === 'unknown' ? undefined : count(used.costUSD) };
    });
    // A failed run still says `subtype: "success"`.
    return {
      said,
      usage,
      transcript: transcriptOf(string(result.session_id), env),
      error: result.is_error ? causeOf(result.api_error_status, result.terminal_reason, said) : undefined,
    };
  },
};

/** In a rule `*` stands for anything, so a line that holds one gets none. */
const ruleFor = (line: string) => (line.includes('*') ? [] : `Bash(${line.replace(/[\\()]/g, '\\$&')})`);

function transcriptOf(session: string | undefined, env: Env): string | undefined {
  const projects = join(configFolder(env), 'projects');
  return ifPresent(() => readdirSync(projects))
    ?.map((project) => join(projects, project, `${session}.jsonl`))
    .find(existsSync);
}

function causeOf(status: unknown, reason: unknown, message: string): Ran['error'] {
  if (status === 429 || /credit balance|usage limit/i.test(message)) return 'QUOTA';
  if (status === 401 || status === 403 || /not logged in|\/login|api key/i.test(message)) return 'AUTH';
  return reason === 'api_error' && status !== 400 && status !== 413 ? 'API_ERROR' : 'FAILED';
}
