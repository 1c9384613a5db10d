// Keeps Node from starting for a shell command that has nothing to do with Rungs. It may start Node needlessly, but
// must never miss a check.
import { appendFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { programOf } from '../shell/words.ts';
import { makePrivateFolder, readText } from './files.ts';

export const FILTER_NAME = 'filter.sh';
const FILE = `cache/${FILTER_NAME}`;

/** Adds a table's command patterns. The file is only appended to, so two projects that do this at once lose nothing. */
export function refreshFilter(home: string, commands: string[]): void {
  const file = join(home, FILE);
  const known = new Set(readText(file)?.split('\n'));
  const fresh = [...new Set(commands.map(lineFor))].filter((line) => !known.has(line));
  if (fresh.length === 0) return;
  makePrivateFolder(dirname(file));
  appendFileSync(file, `\n${fresh.join('\n')}\n`, { mode: 0o600 });
}

/** Whatever the shell or JSON could read another way becomes a wildcard, so no table can put code in the file. */
function lineFor(command: string): string {
  const [first = '', ...rest] = command.trim().split(/\s+/);
  const words = [programOf(first) ?? '*', ...rest.map((word) => word.replace(/^\.\//, ''))];
  return `runs ${words.map((word) => word.replace(/[^\w@:./+=-]+/g, '*')).join(' ')} && return`;
}

/** Shell functions for the hook script. `concerns_rungs` leaves what it has read of stdin in `$payload`. */
export const FILTER_FUNCTIONS = String.raw`
# Whether the command has the word $1, alone or at the end of a path.
has() {
  case $line in *$1*) ;; *) return 1 ;; esac
  case $1 in '*'*) return 0 ;; esac
  case $line in *[!A-Za-z0-9_.-]$1[!A-Za-z0-9_./-]* | *\\[nrt]$1[!A-Za-z0-9_./-]*) return 0 ;; esac
  case $line in *$1.exe* | *$1.cmd* | *$1.bat*) return 0 ;; esac
  return 1
}

# Whether the command has the program $1, and each further word somewhere after it.
runs() {
  [ "$1" != "$absent" ] || return
  [ "$1" = "$program" ] || has "$1" || { absent=$1; return 1; }
  program=$1
  shift
  for word; do
    has "$word" || return
    # Two wildcards take quadratic time, so in a long command the order goes unchecked.
    [ ${'$'}{#line} -gt 2048 ] || case $line in *$program*$word*) ;; *) return 1 ;; esac
  done
}

concerns_rungs() {
  filter=$RUNGS_HOME/${FILE}
  [ -s "$filter" ] && [ -r "$filter" ] || return 0
  # One read nearly always holds the command. The shell would take the output behind it a few bytes at a time.
  payload=$(dd bs=16384 count=1 2>/dev/null)
  case $payload in
    *'"command":"'*',"'*) ;;
    # Past this size Node is quicker than the shell.
    *) payload=$payload$(cat); [ ${'$'}{#payload} -lt 131072 ] || return 0 ;;
  esac
  # Cutting at a pattern that is not there takes quadratic time.
  case $payload in *'"command":"'*) ;; *) return 0 ;; esac
  # A subshell, so that a damaged filter file, like a match, ends in a status other than 1.
  (
    set -f
    LC_ALL=C absent= program=
    line=${'$'}{payload#*'"command":"'}
    # In a JSON string these two characters can stand together only at its end.
    line=" ${'$'}{line%%,\"*} "
    runs rungs || runs rungs.cjs || . "$filter"
  ) 2>/dev/null
  [ $? != 1 ]
}
`;
