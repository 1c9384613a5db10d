// Puts a question to a client's own program.
import { createInterface } from 'node:readline';
import spawn from 'cross-spawn';
import { type Fields, fields, parseJson, string } from '../base/json.ts';
import { clip } from '../base/text.ts';
import type { Context } from '../ledger/context.ts';

const options = ({ env, place }: Context) => ({ env, cwd: place.cwd, timeout: 30_000, killSignal: 'SIGKILL' }) as const;

export const askJson = (...command: Parameters<typeof askText>): unknown => JSON.parse(askText(...command));

/** What a command prints. Throws with the cause if it fails. */
export function askText(context: Context, program: string, args: string[]): string {
  const { error, status, stdout, stderr } = spawn.sync(program, args, {
    ...options(context),
    encoding: 'utf8',
    maxBuffer: 1 << 26,
  });
  if (error || status !== 0) throw error ?? new Error(lastLine(stderr));
  return stdout;
}

/** The results of JSON-RPC calls, each made once the one before has been answered. */
export function askServer(context: Context, program: string, args: string[], calls: Fields[]): Promise<Fields[]> {
  const child = spawn(program, args, options(context));
  const results: Fields[] = [];
  let errors = '';
  const next = () => {
    const call = calls[results.length];
    if (call) child.stdin?.write(`${JSON.stringify({ id: results.length, ...call })}\n`);
    else child.stdin?.end();
  };
  child.stdin?.on('error', () => {});
  child.stderr?.on('data', (data) => (errors += data));
  if (child.stdout) {
    createInterface(child.stdout).on('line', (line) => {
      const { id, result, error } = fields(parseJson(line));
      if (id !== results.length || !(result || error)) return;
      if (error) {
        errors = string(fields(error).message) ?? '';
        return child.stdin?.end();
      }
      results.push(fields(result));
      next();
    });
  }
  next();
  return new Promise((resolve, reject) => {
    child.on('error', reject);
    const settle = () => (results.length === calls.length ? resolve(results) : reject(new Error(lastLine(errors))));
    child.on('close', settle);
    // A process that it has started may hold its output open.
    child.on('exit', (_, signal) => {
      if (signal) for (const stream of child.stdio) stream?.destroy();
    });
  });
}

export const listOf = (value: unknown): Fields[] => (Array.isArray(value) ? value.map(fields) : []);

const lastLine = (text: string) => clip(text.trim().split('\n').at(-1) || 'no answer', 300);
