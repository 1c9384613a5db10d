import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { launcherPath } from '../base/command.ts';
import { readText } from '../base/files.ts';
import { packageRoot } from '../base/home.ts';
import { quote } from '../base/shell-words.ts';
import { entryPath, type Host, hookPath } from '../clients/settings.ts';

export const thisHost = (home: string): Host => ({ home, node: process.execPath, platform: process.platform });

/** Each script's text, by its path. */
export function scriptsFor(host: Host): Record<string, string> {
  const launcher = launcherPath(host.home, host.platform);
  if (host.platform === 'win32') return { [launcher]: batchLauncher(host) };
  return {
    [launcher]: `${preamble(host)}${built('find-node.sh')}[ -x "$node" ] || find_node\nexec "$node" "$entry" "$@"\n`,
    [hookPath(host.home)]: hookScript(preamble(host)),
  };
}

/** The plugin cannot know where it will be installed. Its ledger is not in its data folder, which a removal deletes. */
export const pluginHookScript = (): string =>
  hookScript(`#!/bin/sh
[ -n "$RUNGS_HOME" ] || export RUNGS_HOME="$HOME/.rungs"
entry=\${0%/*/*}/runtime/dist/rungs.cjs
node=node
`);

/** The Node that a home folder's hook script names, unless it has no such script. */
export const recordedNode = (home: string): string | undefined =>
  /^node=(.*)/m
    .exec(readText(hookPath(home)) ?? '')?.[1]
    ?.replace(/^'|'$/g, '')
    .replaceAll("'\\''", "'");

const preamble = ({ home, node }: Host) => `#!/bin/sh
# Written by \`rungs install\`, which overwrites any edit.
[ -n "$RUNGS_HOME" ] || export RUNGS_HOME=${quote(home)}
entry=${quote(entryPath(home))}
node=${quote(node)}
`;

const built = (name: string) => readFileSync(join(packageRoot, 'dist', name), 'utf8');

const hookScript = (head: string) => head + built('find-node.sh') + built('hook.sh');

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
