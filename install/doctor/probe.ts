// Runs an installed spawn hook as its client would, in a scratch repository with a scratch home folder.
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import spawn from 'cross-spawn';
import type { Env } from '../../base/home.ts';
import { fields, parseJson, string } from '../../base/json.ts';
import { clip } from '../../base/text.ts';
import type { ClientDoctor } from '../../clients/doctor.ts';
import type { Listed } from '../../clients/settings.ts';
import { writeFiles } from '../module.ts';

/** What went wrong, or undefined if the hook held the spawn and recorded it. */
export function probe(doctor: ClientDoctor, hook: Listed, root: string | undefined, env: Env): string | undefined {
  const scratch = mkdtempSync(join(tmpdir(), 'rungs-doctor-'));
  const [home, cwd] = [join(scratch, 'home'), join(scratch, 'project')];
  try {
    // Without a repository of its own, the hook would collect the inbox of one around the temporary folder.
    writeFiles(scratch, { 'home/tiers.yaml': 'mode: enforce\n', 'project/.git/HEAD': 'ref: refs/heads/doctor\n' });
    const launch = doctor.launch(hook, root);
    const [program = '', ...args] = launch.argv;
    const { error, status, stdout, stderr } = spawn.sync(program, args, {
      cwd,
      shell: launch.shell,
      env: { ...env, ...launch.env, RUNGS_HOME: home, RUNGS_TIERS: undefined, RUNGS_TASK: undefined },
      input: JSON.stringify(doctor.sample(cwd)),
      encoding: 'utf8',
      timeout: 30_000,
      killSignal: 'SIGKILL',
    });
    if (status === null) return error?.message ?? 'it was killed';
    if (status !== 0) return clip(`exit status ${status}: ${stderr.trim()}`, 500);
    const reply = fields(parseJson(stdout));
    const { updatedInput, permissionDecisionReason: reason } = fields(reply.hookSpecificOutput);
    if ((updatedInput || reason) && existsSync(join(home, 'ledger'))) return undefined;
    return clip(string(reason) ?? string(reply.systemMessage) ?? 'it let the spawn go as asked', 500);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
