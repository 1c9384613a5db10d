guard:
  identical_hours: 12 # for how long a run makes an identical one pointless
  repeats: 1 # how often --repeat may run it again all the same
  # Commands that are always --full, such as `npm run e2e*`. A test command covers any other way to run those tests.
  full: []
  # Commands that an agent may run only through `rungs guard`.
  require: []
  # Variables that change with every call, and so do not make a run new. `*` stands for anything.
  volatile: [_, SHLVL, PWD, OLDPWD, RUNGS_FAMILY, RUNGS_TASK, RUNGS_LAUNCH, RUNGS_MODULE, RUNGS_QUIET, AI_AGENT, CLAUDE_PID, CLAUDE_EFFORT, CLAUDE_CODE_SESSION_*,
    CODEX_THREAD_ID, CODEX_SESSION_ID, CODEX_TOOL_CALL_ID, TRACEPARENT, TMUX_PANE, WINDOWID, "*TERM_SESSION_ID", SSH_TTY,
    SSH_CLIENT, SSH_CONNECTION, GPG_TTY]
  # Paths that are never input to a run, tracked or not.
  ignore: []
  # What tools leave behind: not input while git does not track it.
  litter:
    - "**/{__pycache__,.pytest_cache,.mypy_cache,.ruff_cache,.hypothesis,.tox,.nyc_output,htmlcov,node_modules}/**"
    - "**/{*.pyc,.coverage,.coverage.*,coverage.xml,coverage.out,*.tsbuildinfo,.eslintcache,.DS_Store}"
    - "**/{junit*.xml,cover.out,coverage.txt,test-report.xml,test-results/**,playwright-report/**}"
    - "coverage/**"
    - "**/coverage/{tmp/**,lcov*,lcov-report/**,coverage-*.json,clover.xml,*.html}"
    - ".claude/{worktrees/**,settings.local.json}"
  # Whatever git ignores is taken for build output, and makes a run new when it changes. These do not, unless the command names them.
  scratch: ["*.{log,pid,swp,swo}", "*~", log, logs, tmp, temp, scratch, .idea, .vscode, .claude, .codex, .rungs, .worktrees]
  # A run may add these, and has not changed its input by that.
  snapshots: [__snapshots__, __image_snapshots__, "*.{snap,ambr,golden,snapshot}", "*-snapshots"]
  # Git-ignored files that are input all the same. An ignored folder is searched only if a pattern names it.
  inputs:
    - ".env*"
    - "**/node_modules/{.package-lock.json,.modules.yaml,.yarn-state.yml,.yarn-integrity}"
    - ".pnp.{cjs,data.json}"

# Output and reports are kept in private logs.
logs:
  max_mb: 4 # for each; a longer one keeps its start and its end
  max_total_mb: 200
  max_days: 14
