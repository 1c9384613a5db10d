import { quote } from '../../base/shell-words.ts';
import type { ClientSettings } from '../settings.ts';
import { entryPath, hookPath, PLUGIN_HOOK } from '../settings.ts';
import { configFolder } from './agents.ts';

const IN_PLUGIN = `"$PLUGIN_ROOT/${PLUGIN_HOOK}"`;

export const codexSettings: ClientSettings = {
  title: 'Codex',
  // The agent tools' names start with a namespace that the person can change, so only their ends are matched.
  entries: [
    { moment: 'spawn', event: 'PreToolUse', matcher: 'spawn_agent$', timeout: 60 },
    { moment: 'resume', event: 'PreToolUse', matcher: '(followup_task|send_input|resume_agent)$', timeout: 60 },
    { moment: 'shell', event: 'PreToolUse', matcher: 'Bash', timeout: 60 },
    { moment: 'ran', event: 'PostToolUse', matcher: 'Bash', timeout: 60 },
    { moment: 'after', event: 'PostToolUse', matcher: '(spawn_agent|wait_agent|close_agent)$', timeout: 60 },
    { moment: 'start', event: 'SubagentStart', timeout: 60 },
    { moment: 'stop', event: 'SubagentStop', timeout: 60 },
    { moment: 'session', event: 'SessionStart', timeout: 30 },
    { moment: 'session', event: 'SessionEnd', timeout: 3 },
    { moment: 'session', event: 'Stop', timeout: 30 },
  ],
  folder: configFolder,
  files: { user: 'hooks.json', project: '.codex/hooks.json' },
  // Codex ignores `args`. The script is not handed to `sh`: were it deleted, dash would exit 2, which blocks every tool.
  run: ({ home, platform }, moment) => ({
    command: `${platform === 'win32' ? `node "${entryPath(home)}" hook` : `exec ${quote(hookPath(home))}`} codex ${moment}`,
  }),
  // A copy may have lost the executable bit, and an upgrade deletes it under a running client.
  plugin: {
    file: 'hooks/codex.json',
    run: (moment) => ({ command: `[ -r ${IN_PLUGIN} ] && exec sh ${IN_PLUGIN} codex ${moment}` }),
  },
  nextStep: (scope) =>
    `Codex skips hooks until you trust them: start \`codex\`${scope === 'project' ? ' here, trust the project' : ''} and accept them under "Hooks need review", or with /hooks.`,
  whenNotPlain: 'Codex runs none of the hooks in such a file, so save it as plain JSON.',
  whenMoved: 'Codex trusts a hook by its position, so trust it again with /hooks.',
};
