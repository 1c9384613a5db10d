import spawn from 'cross-spawn';
import { Refusal } from '../../base/errors.ts';
import type { Context } from '../../ledger/context.ts';

export function gh({ place, env }: Context, args: string[], input = ''): string {
  const options = {
    cwd: place.cwd,
    env: { ...env, GH_PROMPT_DISABLED: '1', NO_COLOR: '1' },
    input,
    encoding: 'utf8',
    timeout: 120_000,
    maxBuffer: 1 << 26,
  } as const;
  const { status, stdout, stderr, error } = spawn.sync('gh', args, options);
  if (error)
    throw new Refusal(`Could not run gh (${error.message}). Install the GitHub CLI, and run \`gh auth login\`.`);
  if (status !== 0) throw new Refusal(`gh ${args.slice(0, 2).join(' ')} failed: ${stderr.trim()}`);
  return stdout.trim();
}
