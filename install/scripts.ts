// The scripts in the home folder's bin/. Settings name only these, so neither an upgrade nor a new Node changes them.
import { join } from 'node:path';
import { quote } from '../ladder/text.ts';
import { launcherPath } from '../ledger/command.ts';
import { FILTER_FUNCTIONS } from '../ledger/filter.ts';

export interface Host {
  home: string;
  /** The path of the Node that runs the installer. */
  node: string;
  platform: NodeJS.Platform;
}

export const thisHost = (home: string): Host => ({ home, node: process.execPath, platform: process.platform });

export const hookPath = (home: string): string => join(home, 'bin', 'hook');
export const entryPath = (home: string): string => join(home, 'runtime', 'dist', 'rungs.cjs');

/** Each script's text, by its path. */
export function scriptsFor(host: Host): Record<string, string> {
  const launcher = launcherPath(host.home, host.platform);
  if (host.platform === 'win32') return { [launcher]: batchLauncher(host) };
  return {
    [launcher]: `${preamble(host)}exec "$node" "$entry" "$@"\n`,
    [hookPath(host.home)]: hookScript(preamble(host)),
  };
}

export const PLUGIN_HOOK = 'scripts/hook';

/** The plugin cannot know where it will be installed. Its ledger is not in its data folder, which a removal deletes. */
export const pluginHookScript = (): string =>
  hookScript(`#!/bin/sh
[ -n "$RUNGS_HOME" ] || export RUNGS_HOME="$HOME/.rungs"
entry=\${0%/*/*}/runtime/dist/rungs.cjs
node=node
`);

const preamble = ({ home, node }: Host) => `#!/bin/sh
# Written by \`rungs install\`, which overwrites any edit.
[ -n "$RUNGS_HOME" ] || export RUNGS_HOME=${quote(home)}
entry=${quote(entryPath(home))}
node=${quote(node)}
[ -x "$node" ] || node=node
`;

const hookScript = (head: string) => String.raw`${head}export RUNGS_CLIENT_PID=$PPID
# While Claude Code's module is at work it takes these moments, and says when no shell command concerns Rungs.
case $2 in
  spawn | resume | after | start | stop) module=$RUNGS_MODULE ;;
  shell | ran) module=$RUNGS_QUIET ;;
  *) module= ;;
esac
case $module in "$PPID":*) kill -0 "${'$'}{module#*:}" 2>/dev/null && exit 0 ;; esac
payload=
${FILTER_FUNCTIONS}
case $2 in
  # A client may report an error if its payload is not read to the end.
  shell | ran) concerns_rungs || exec cat >/dev/null ;;
  prompt)
    payload=$(cat)
    case $payload in *'<task-notification>'* | *'<agent-message'*) ;; *) exit 0 ;; esac ;;
esac

exec 3>&1
if [ -z "$payload" ]; then
  errors=$(exec "$node" "$entry" hook "$@" 2>&1 >&3 3>&-)
else
  errors=$({ printf %s "$payload"; exec cat; } | "$node" "$entry" hook "$@" 2>&1 >&3 3>&-)
fi
status=$?
if [ $status = 0 ]; then
  [ -z "$errors" ] || printf '%s\n' "$errors" >&2
  exit 0
fi

export LC_ALL=C
cause=$(printf '%s\n' "$errors" | grep -E '^[A-Za-z]*Error' || printf '%s\n' "$errors")
cause=$(printf %s "$cause" | head -n 1 | cut -c 1-300 | tr -d '\n' | tr -c ' -~' '?' | tr '"\134' "'/")
failure="Rungs could not run (exit status $status${'$'}{cause:+: $cause})"
mend='Check that Node is on the PATH, then install Rungs again in a terminal.'
mode=$(cat "$RUNGS_HOME/tiers.yaml" "$RUNGS_TIERS" 2>/dev/null |
  grep -Ei '^([^#]*[^#[:alnum:]_])?mode[^#[:alnum:]]+(warn|enforce)' | tail -n 1 | cut -d '#' -f 1 | tr A-Z a-z)
case $2:$mode in
  spawn:*enforce*)
    printf '%s, and in enforce mode that denies the spawn. Tell the person: %s\n' "$failure" "$mend" >&2
    exit 2 ;;
esac
printf '{"systemMessage":"%s, so this step went ahead unchecked. %s"}\n' "$failure" "$mend"
`;

const batchLauncher = ({ node }: Host) =>
  [
    '@echo off',
    'setlocal',
    'if not defined RUNGS_HOME set "RUNGS_HOME=%~dp0.."',
    `set "RUNGS_NODE=${node.replaceAll('%', '%%')}"`,
    'if not exist "%RUNGS_NODE%" set "RUNGS_NODE=node"',
    '"%RUNGS_NODE%" "%~dp0..\\runtime\\dist\\rungs.cjs" %*',
    '',
  ].join('\r\n');
