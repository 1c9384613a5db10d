# Programs that run another one. The first that matches wins. Besides the keys above:
#   runs   command (the default), line (its words are shell text), shell, xargs, find or dashes (what follows `--`)
#   line   flags whose value is shell text
#   unset  flags whose value is a variable to unset
#   skip   how many operands of its own come first
#   exit   same (the default); zero if it can fail by itself; other if its status says nothing about the command
wrappers:
  plain: { commands: [nohup, builtin, cross-env, unbuffer, chronic, busybox, corepack] }
  shell: { commands: [sh, bash, zsh, dash, ksh, ash], runs: shell, values: -o +o -O +O --rcfile --init-file, inert: -n }
  env: { commands: [env], folder: -C --chdir, unset: -u --unset, line: -S --split-string }
  command: { commands: [command], inert: -v -V }
  exec: { commands: [exec], values: -a }
  time: { commands: [time], values: -f --format -o --output }
  timeout: { commands: [timeout, gtimeout], skip: 1, values: -s --signal -k --kill-after, exit: zero }
  nice: { commands: [nice, ionice], values: -n --adjustment -c }
  stdbuf: { commands: [stdbuf], values: -i -o -e }
  flock: { commands: [flock], skip: 1, values: -w --timeout -E, line: -c --command, exit: zero }
  setsid: { commands: [setsid], exit: other }
  sudo: { commands: [sudo, doas], values: -u --user -g --group -p -C -T, folder: -D --chdir, inert: -l -e -v }
  watch: { commands: [watch], runs: line, values: -n --interval, exit: other }
  cross-env-shell: { commands: [cross-env-shell], runs: line }
  xargs: { commands: [xargs], runs: xargs, values: -I -n -P -L -d -a -E -s --max-args --max-procs, exit: other }
  find: { commands: [find], runs: find, exit: other }
  mise: { commands: [mise exec, mise x], runs: dashes, line: -c --command, folder: -C --cd }
  rtk: { commands: [rtk proxy, rtk test, rtk err, rtk] }
  script: { commands: [script], line: -c|--command, exit: other }
  xvfb: { commands: [xvfb-run], values: -n -s --server-args -e -f }
  dotenv: { commands: [dotenv run, dotenv], values: -e -f -v }
  rungs:
    commands: [rungs guard]
    values: --repeat --reason --timeout --budget --task --label --junit
    inert: -h gate reconcile
    exit: zero
  npx:
    commands: [npx, npm exec, npm x, bunx, bun x, pnpx]
    values: -p --package --registry --cache --prefix --loglevel
    workspaces: -w|--workspace= --workspaces|-ws
    line: -c --call
  # These also run a package's program by its name alone.
  pnpm:
    commands: [pnpm exec, pnpm dlx, yarn exec, yarn dlx, yarn run, bun run, pnpm, yarn]
    folder: -C --dir --cwd
    workspaces: --filter|-F= -r|--recursive workspace=
    values: -p --package --reporter
    inert: add install i remove rm update up upgrade why list ls info view link publish run config
  python: { commands: [python* -m, py -m, pypy* -m], values: -W -X, inert: -c }
  uv:
    commands: [uv run, uv tool run, uvx, poetry run, pipenv run, pdm run, hatch run, pipx run, bundle exec]
    folder: --directory
    values: --with* --from --spec -p --python --extra --group --package --project --env-file --index
  conda: { commands: [conda run, mamba run, micromamba run], values: -n --name -p --prefix, folder: --cwd }
  coverage:
    commands: [c8, nyc, coverage run]
    values: -r --reporter -x --exclude -n --include -o --reports-dir --report-dir --temp-dir* --src --require --lines
      --branches --functions --statements --source --omit --rcfile --data-file
    inert: report check-coverage
    exit: zero
