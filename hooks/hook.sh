# What a client runs, as `hook CLIENT MOMENT`. The lines that set $node and $entry, and find-node.sh, go in front.
export RUNGS_CLIENT_PID=$PPID
# While Claude Code's module is at work it takes these moments, and says when no shell command concerns Rungs.
case $2 in
  spawn | resume | after | start | stop) module=$RUNGS_MODULE ;;
  shell | ran) module=$RUNGS_QUIET ;;
  *) module= ;;
esac
case $module in "$PPID":*) kill -0 "${module#*:}" 2>/dev/null && exit 0 ;; esac
payload=
# This script needs a few of the system's own programs, however short the client's PATH is.
case :$PATH: in *:/usr/bin:*) ;; *) export PATH="${PATH:+$PATH:}/usr/bin:/bin" ;; esac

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

# A block of a filter file: the same lines twice, unless it is damaged.
twice() {
  [ $# = 2 ] && [ "$1" = "$2" ] || exit 0
  sound=1
  eval "$1"
}

# The signs file: a glob and two regular expressions, and the same again unless it is damaged.
patterns() {
  [ $# = 6 ] && [ "$1" = "$4" ] && [ "$2" = "$5" ] && [ "$3" = "$6" ] && glob=$1 signs=$2 viewers=$3
}

# Whether the output has a sign of a check, and the line does more than show text.
looks_like_check() {
  glob=
  [ -r "$cache/signs.sh" ] && . "$cache/signs.sh" && [ -n "$glob" ] || return 0
  # Up to this size the shell rules most output out in less time than a program takes to start.
  [ ${#payload} -gt 8192 ] || eval "case \$payload in $glob) ;; *) false ;; esac" || return
  export LC_ALL PATH="$path"
  grep -Eq -e "$signs" <<END || return
$payload
END
  grep -Eqv -e "$viewers" <<END
$payload
END
}

concerns_rungs() {
  cache=$RUNGS_HOME/cache
  [ -s "$cache/filter.sh" ] && [ -r "$cache/filter.sh" ] || return 0
  # Before a command has run, one read nearly always holds it.
  if [ "$1" = ran ]; then payload=$(cat); else payload=$(dd bs=16384 count=1 2>/dev/null); fi
  start=$payload
  [ ${#start} -lt 131072 ] || start=$(printf %.16384s "$payload")
  case $start in
    *'"command":"'*',"'*) ;;
    # Past this size Node is quicker than the shell.
    *) payload=$payload$(cat); start=$payload; [ ${#start} -lt 131072 ] || return 0 ;;
  esac
  # Cutting at a pattern that is not there takes quadratic time.
  case $start in *'"command":"'*) ;; *) return 0 ;; esac
  # A subshell, so that a damaged file, like a match, ends in a status other than 1.
  (
    set -f
    # What damage has left of a line must not run as a command.
    LC_ALL=C absent= program= path=$PATH PATH=/dev/null
    line=${start#*'"command":"'}
    # In a JSON string these two characters can stand together only at its end.
    line=" ${line%%,\"*} "
    runs rungs || runs rungs.cjs && exit
    [ ! -r "$cache/learned.sh" ] || . "$cache/learned.sh"
    sound=
    . "$cache/filter.sh"
    [ $? != 1 ] || [ -z "$sound" ] || { [ "$1" = ran ] && looks_like_check; }
  ) 2>/dev/null
  [ $? != 1 ]
}

# Whether this client has a limit on its spending, or a table has changed since Rungs last looked.
may_be_limited() {
  mark=$RUNGS_HOME/cache/limited-$PPID
  [ -e "$mark" ] && { [ -s "$mark" ] || [ "$RUNGS_HOME/tiers.yaml" -nt "$mark" ] || [ "$RUNGS_HOME/trusted" -nt "$mark" ]; }
}

case $2 in
  # A client may report an error if its payload is not read to the end.
  shell) may_be_limited || concerns_rungs shell || exec cat >/dev/null ;;
  ran) concerns_rungs ran || exit 0 ;;
  prompt)
    payload=$(cat)
    case $payload in *'<task-notification>'* | *'<agent-message'*) ;; *) exit 0 ;; esac ;;
esac

case $node in
  node) command -v node >/dev/null || find_node ;;
  *) [ -x "$node" ] || find_node ;;
esac
# The module reads both of its streams, and sees for itself if it fails.
[ "$2" != serve ] || exec "$node" "$entry" hook "$@"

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
mend='To mend it, see that Node is there and run `rungs install` in a terminal.'

# Whether, in enforce mode, the call names a model that needs a grant. A Node that never started has left it unread.
needs_grant() {
  top=$(cat "$RUNGS_HOME/needs-grant") && [ -n "$top" ] || return
  cat "$RUNGS_HOME/tiers.yaml" "$RUNGS_TIERS" |
    grep -Ei '^([^#]*[^#[:alnum:]_])?mode[^#[:alnum:]]+(warn|enforce)' | tail -n 1 | cut -d '#' -f 1 |
    grep -qi enforce || return
  # The model in front of the tool's input is the parent's. In a workflow's script the quotes are escaped, or single.
  printf %s "$errors$unread" | tr -d '\n' |
    grep -Eqi "\"tool_input\".*(\"model\": *\"|agent\\(.*model[\\\"']*: *[\\\"']+)[^\"' ]*($top)"
}

unread=$(cat)
if [ "$2" = spawn ] && needs_grant 2>/dev/null; then
  # Codex goes ahead on `ask`.
  case $1 in claude) decision=ask ;; *) decision=deny ;; esac
  reason="$failure, and this call names a model that needs a person's approval. Without that model it goes ahead. $mend"
  printf '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"%s","permissionDecisionReason":"%s"}}\n' \
    "$decision" "$reason"
else
  printf '{"systemMessage":"%s, so this step went ahead unchecked. %s"}\n' "$failure" "$mend"
fi
