# Sets $node, where the one that it names is gone. A client that was not started from a shell has a short PATH, so this
# also looks where Node's installers and version managers put it. Rungs itself says whether a Node is new enough.
find_node() {
  node=node
  [ -r "$entry" ] || return
  data=${XDG_DATA_HOME:-$HOME/.local/share}
  for it in "$(command -v node)" \
    "${NVM_DIR:-$HOME/.nvm}"/versions/node/*/bin/node \
    "${FNM_DIR:-$data/fnm}"/node-versions/*/installation/bin/node \
    "$HOME/Library/Application Support/fnm"/node-versions/*/installation/bin/node \
    "${VOLTA_HOME:-$HOME/.volta}"/tools/image/node/*/bin/node \
    "${ASDF_DATA_DIR:-$HOME/.asdf}"/installs/nodejs/*/bin/node \
    "${MISE_DATA_DIR:-$data/mise}"/installs/node/*/bin/node \
    /opt/homebrew/bin/node /usr/local/bin/node /usr/bin/node; do
    [ -x "$it" ] && "$it" "$entry" --version </dev/null >/dev/null 2>&1 && node=$it && return
  done
}

