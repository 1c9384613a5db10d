import type { ClientSettings } from '../settings.ts';
import { entryPath, hookPath, PLUGIN_HOOK } from '../settings.ts';
import { configFolder } from './startup.ts';

export const claudeSettings: ClientSettings = {
  title: 'Claude Code',
  entries: [
    { moment: 'spawn', event: 'PreToolUse', matcher: 'Agent|Task|Workflow|Skill', timeout: 60 },
    { moment: 'resume', event: 'PreToolUse', matcher: 'SendMessage', timeout: 60 },
    { moment: 'shell', event: 'PreToolUse', matcher: 'Bash', timeout: 60 },
    { moment: 'ran', event: 'PostToolUse', matcher: 'Bash', timeout: 60 },
    { moment: 'ran', event: 'PostToolUseFailure', matcher: 'Bash', timeout: 60 },
    { moment: 'after', event: 'PostToolUse', matcher: 'Agent|Task|Skill|ReportFindings|TaskStop', timeout: 60 },
    { moment: 'after', event: 'PostToolUseFailure', matcher: 'Agent|Task|Skill', timeout: 60 },
    { moment: 'start', event: 'SubagentStart', timeout: 60 },
    { moment: 'stop', event: 'PreToolUse', matcher: 'SubagentHandback', timeout: 60 },
    { moment: 'stop', event: 'SubagentStop', timeout: 60 },
    { moment: 'stop', event: 'StopFailure', timeout: 60 },
    { moment: 'prompt', event: 'UserPromptSubmit', timeout: 30 },
    { moment: 'session', event: 'SessionStart', timeout: 30 },
    { moment: 'session', event: 'SessionEnd', timeout: 3 },
    { moment: 'session', event: 'Stop', timeout: 30 },
  ],
  folder: configFolder,
  files: { user: 'settings.json', project: '.claude/settings.local.json' },
  // With `args` the client starts the program itself, so no shell reads the path.
  run: ({ home, platform }, moment) =>
    platform === 'win32'
      ? { command: 'node', args: [entryPath(home), 'hook', 'claude', moment] }
      : { command: hookPath(home), args: ['claude', moment] },
  // A copy may have lost the executable bit. Were the script deleted, plain `sh FILE` would exit 2 and block every tool.
  plugin: {
    file: 'hooks/hooks.json',
    run: (moment) => ({
      command: 'sh',
      args: ['-c', '[ -r "$0" ] && . "$0"', `\${CLAUDE_PLUGIN_ROOT}/${PLUGIN_HOOK}`, 'claude', moment],
    }),
  },
  selfLoading: 'skills',
  nextStep: () => 'Claude Code runs the hooks from its next session.',
};
