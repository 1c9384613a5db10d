# What a client runs, as `hook CLIENT MOMENT`. The lines that set $node and $entry are put in front of this text.
export RUNGS_CLIENT_PID=$PPID
# While Claude Code's module is at work it takes these moments, and says when no shell command concerns Rungs.
case $2 in
  spawn | resume | after | start | stop) module=$RUNGS_MODULE ;;
  shell | ran) module=$RUNGS_QUIET ;;
  *) module= ;;
esac
case $module in "$PPID":*) kill -0 "${module#*:}" 2>/dev/null && exit 0 ;; esac
payload=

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
    [ ${#line} -gt 2048 ] || case $line in *$program*$word*) ;; *) return 1 ;; esac
  done
}

concerns_rungs() {
  filter=$RUNGS_HOME/cache/filter.sh
  [ -s "$filter" ] && [ -r "$filter" ] || return 0
  # One read nearly always holds the command. The shell would take the output behind it a few bytes at a time.
  payload=$(dd bs=16384 count=1 2>/dev/null)
  case $payload in
    *'"command":"'*',"'*) ;;
    # Past this size Node is quicker than the shell.
    *) payload=$payload$(cat); [ ${#payload} -lt 131072 ] || return 0 ;;
  esac
  # Cutting at a pattern that is not there takes quadratic time.
  case $payload in *'"command":"'*) ;; *) return 0 ;; esac
  # A subshell, so that a damaged filter file, like a match, ends in a status other than 1.
  (
    set -f
    LC_ALL=C absent= program=
    line=${payload#*'"command":"'}
    # In a JSON string these two characters can stand together only at its end.
    line=" ${line%%,\"*} "
    runs rungs || runs rungs.cjs || . "$filter"
  ) 2>/dev/null
  [ $? != 1 ]
}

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
failure="Rungs could not run (exit status $status${cause:+: $cause})"
mend='Check that Node is on the PATH, then install Rungs again in a terminal.'
mode=$(cat "$RUNGS_HOME/tiers.yaml" "$RUNGS_TIERS" 2>/dev/null |
  grep -Ei '^([^#]*[^#[:alnum:]_])?mode[^#[:alnum:]]+(warn|enforce)' | tail -n 1 | cut -d '#' -f 1 | tr A-Z a-z)
case $2:$mode in
  spawn:*enforce*)
    printf '%s, and in enforce mode that denies the spawn. Tell the person: %s\n' "$failure" "$mend" >&2
    exit 2 ;;
esac
printf '{"systemMessage":"%s, so this step went ahead unchecked. %s"}\n' "$failure" "$mend"
