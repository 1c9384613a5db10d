# The shipped table. Do not edit it: put only what you want to change in ~/.rungs/tiers.yaml, or in a project's
# .rungs/tiers.yaml. Maps merge, lists replace, and `null` removes an entry. `rungs tiers` shows the result.

# warn changes no spawn and tells you what enforce would have done. Switch with `rungs mode enforce`.
mode: warn

# Cheapest first, or in the order of the numbers in their names. `review_usd` is what one review on the rung reserves.
rungs:
  R0: { claude: sonnet, codex: gpt-6.1-terra, effort: medium, review_usd: 5 }
  R1: { claude: opus, codex: gpt-6.2-sol, effort: medium, review_usd: 5 }
  R2: { claude: opus, codex: gpt-6.2-sol, effort: high, review_usd: 8 }
  R3: { claude: opus, codex: gpt-6.2-sol, effort: xhigh, review_usd: 12 }
  R4: { claude: opus, codex: gpt-6.2-sol, effort: max, review_usd: 20, review_only: true }
  R5: { claude: fable, codex: gpt-6.2-astra, effort: medium, review_usd: 30, needs_grant: true }
  R6: { claude: fable, codex: gpt-6.2-astra, effort: high, review_usd: 30, needs_grant: true, review_only: true }

# A task climbs one writing rung after any of these.
failures_per_rung: 2 # failures of one check in a row that share a finding
max_failed_rounds: 4 # failures on one rung, whatever the findings
stalled_rounds: 3 # INCOMPLETE verdicts in a row that name the same gap; 0 turns this off

stall_similarity: 0.85 # how alike two gaps must be: Dice similarity of their words
stale_after_claims: 3 # a finding that nobody checks again within this many claims is closed
baseline_climbs: 1 # how far a test that was red before the work began may lift a branch's task
idle_hours: 12 # a branch's task starts afresh after this long without a receipt
grant_hours: 12 # how long a person's approval lasts
lost_minutes: 60 # an agent that neither ends nor writes to its transcript for this long is taken as lost

# Past one of the first four, a person must approve. `null` lifts a limit.
limits:
  max_rung_climbs: 3
  max_review_launches: 8 # since the last ACCEPT
  max_total_review_usd: 60
  max_task_usd: null
  max_live_agents: 12 # in one repository
  max_depth: 2 # a sub-agent's sub-agent is at 2

# What a sub-agent is told about earlier failures when it starts.
briefing:
  enabled: true
  failures: 3
  max_chars: 12000

# `match` holds regular expressions for the agent type or Codex task name, in lower case with its words parted by
# spaces. The first role that matches wins, in the order write, review, read; a spawn that matches none writes.
# A role may also set `claude`, `codex` and `effort`: for one rung under `rungs`, or for the rungs that leave them out.
roles:
  write:
    match: ['^(fix|address|apply|implement|resolve|add|write|update|refactor|handle)\b', '\b(fixer|implementer)$']
  review:
    match: ['\breviewer\b', '^(re ?)?review\b', '\breview( \d+)?$']
  read:
    match: ['^(explore|plan|research|investigate)\b', '\b(explorer|planner|researcher)\b', "^claude code guide$"]

# What a class buys: the starting rung and, for `rungs solve`, the failures before a climb and the checks. Without
# `review`, there is one all the same unless every criterion has PASSED. `suite` is the project's own test command.
classes:
  trivial: { about: A short mechanical change, attempts: 1, checks: [criteria] }
  simple: { about: A small change that its tests can judge, checks: [criteria] }
  standard: { about: Ordinary work, checks: [criteria, review] }
  critical: { about: "Work on auth, money, secrets, migrations or production data", start: R1, checks: [criteria, suite, review] }
kinds:
  inquiry: { about: A question to answer without changing anything }
  task: { about: Something to build or change }
  debug: { about: A fault to find and mend }

# The words that a class is guessed from, in any inflection. With none of them, the classifier abstains.
classifier:
  critical: [auth, authn, authz, oauth, authenticate, authentication, authorize, authorization, login, password, credential,
    secret, api key, encrypt, encryption, money, payment, billing, refund, invoice, migrate, migration, production data,
    production database, prod data, prod db]
  debug: [bug, debug, crash, panic, fail, failure, broken, regression, flaky, hang, leak, deadlock, segfault, exception]
  trivial: [typo, spelling, misspell, rename, reword, reformat, format, whitespace, indentation, bump, lint]
  short_words: 10 # a longer request is never trivial
  questions: [what, why, how, where, which, who, explain, describe] # as its first word; or it ends in a question mark
  requests: [can you, could you, would you, please, and fix, then fix, fix it] # these make it work after all
  how_to: [how do, how can, how to] # and these do not

# A command, as a list of its words, to ask when the classifier abstains.
escalate_cmd: []
escalate:
  timeout_seconds: 30
  max_kib: 64
  max_text: 256
  secret_names: key|token|secret|passw|credential|auth|cookie # variables that it never sees
  secret_values:
    - '\b(sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|npm)[-_][\w-]{12,}'
    - '\b(AKIA|ASIA)\w{16}\b|\bAIza[\w-]{30,}|\beyJ[\w-]+\.[\w-]+\.[\w-]+|\bbearer\s+\S{12,}'
    - '-----BEGIN [A-Z ]*PRIVATE KEY[\s\S]*?(END [A-Z ]*KEY-----|$)'
    - '(?<=://)[^\s/:@]+:[^\s/@]+(?=@)'
    - '(?<=(key|token|secret|password)["'']?\s{0,3}[=:]\s{0,3})\S+'

solve:
  checks: [criteria, suite, review] # a ceiling: no class has a check that is not here
  max_rounds: 20 # in one run
  timeout_minutes: 30 # for each launch and each check
  diff_chars: 200000 # of a change, in a reviewer's prompt
  issue_chars: 20000
  # The project's own test command, by a file that shows it.
  suites: { package.json: npm test, Cargo.toml: cargo test, go.mod: go test ./..., pytest.ini: pytest, pyproject.toml: pytest }
  copy: [node_modules, ".env*"] # git-ignored files that a throwaway worktree gets a copy of
  # The wrappers that `rungs rescue` keeps when it runs a test command again.
  launchers: [npx, npm exec, bunx, pnpm exec, pnpm, yarn run, yarn, python -m, python3 -m, py -m, uv run, poetry run,
    pipenv run, pdm run, hatch run, bundle exec]

# How a model's name finds its rung: regular expressions, in any letter case. A parent whose model does not match
# `provider` is left alone.
models:
  claude:
    programs: [claude, claude-code, "@anthropic-ai/claude-code"] # what a shell line may call the client
    provider: claude|anthropic|haiku|sonnet|opus|fable|^(best|default)$
    families: { haiku: haiku, sonnet: sonnet, opus: opus, fable: fable }
    cheaper: [haiku] # than the lowest rung
    aliases_only: true # its Agent tool takes a family's name, not a model's id
    default_effort: medium
  codex:
    programs: [codex, "@openai/codex"]
    provider: (^|[/.])(gpt-\d|o\d|codex)
    families: { luna: \bluna\b, terra: \bterra\b, sol: \bsol\b, astra: \bastra\b }
    cheaper: [luna]
    default_effort: low
efforts: [none, minimal, low, medium, high, xhigh, max, ultra, persistent]

# Dollars per million tokens, by model id. A model that is not here is looked up in @pydantic/genai-prices, and if it is
# not there either, its cost is shown as unknown. A prompt of over `long.above` tokens multiplies the prices.
# Claude's are Claude Code's own. The GPT prices are second-hand: check them against your contract.
prices:
  claude-haiku-5-5: { input: 0.1, output: 0.5, cache_read: 0.01, cache_write: 0.125, cache_write_1h: 0.2, long: { above: 100000, input: 5, output: 5 } }
  claude-sonnet-5-6: { input: 2, output: 10, cache_read: 0.1, cache_write: 2.5, cache_write_1h: 4 }
  claude-opus-5-6: { input: 4, output: 20, cache_read: 0.2, cache_write: 5, cache_write_1h: 8 }
  claude-fable-5-2: { input: 8, output: 40, cache_read: 0.2, cache_write: 10, cache_write_1h: 16 }
  gpt-6.2-astra: { input: 8, output: 40, cache_read: 0.4, long: &long { above: 272000, input: 2, output: 1.5 } }
  gpt-6.2-sol: { input: 2, output: 10, cache_read: 0.1, long: *long }
  gpt-6.1-sol: { input: 2, output: 10, cache_read: 0.1, long: *long }
  gpt-6.1-terra: { input: 1, output: 5, cache_read: 0.05, long: *long }
  gpt-6-astra: { input: 10, output: 50, cache_read: 1, long: *long }
  gpt-6-sol: { input: 2, output: 10, cache_read: 0.2, long: *long }
  gpt-6-luna: { input: 0.1, output: 0.5, cache_read: 0.01, long: *long }
  gpt-5.6-sol: { input: 4, output: 20, cache_read: 0.4 }
  gpt-5.6-terra: { input: 2, output: 12, cache_read: 0.2 }
  gpt-5.6-luna: { input: 0.2, output: 1.2, cache_read: 0.02 }
  gpt-5.5: { input: 5, output: 30, cache_read: 0.5 }

# A writer that changes only these files makes no claim: a red test may be its whole purpose.
test_files:
  - "**/{test,tests,__tests__,spec,testdata,__snapshots__}/**"
  - "**/*.{test,spec}.*"
  - "**/*_{test,spec}.*"
  - "**/{test_*.py,conftest.py,tests.py,test.js,test.mjs,test.cjs,test.ts}"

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
    - "coverage/**"
    - "**/coverage/{tmp/**,lcov*,lcov-report/**,coverage-*.json,clover.xml,*.html}"
    - ".claude/{worktrees/**,settings.local.json}"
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

# The plain commands that count as test runs. Add yours with `mine: { commands: [./run-checks] }`.
#   commands    a program and its leading words; flags may stand between them, and one `*` in a word is any text
#   values      flags whose next word is their value, not a test. `-a|--all` are spellings of one flag
#   filters     flags that narrow the run; `=` marks one with a value. With none listed, any other flag is a filter
#   folder      flags that change the folder
#   workspaces  flags that pick packages, written like filters
#   inert       flags and words with which no test runs to an end; --help and --version always are
#   operands    paths (the default), names, modules (Python's), packages (Go's) or goals (as in make)
#   forwards    marks a package manager, and says what reaches the script without `--`: operands or all
#   single_dash `-run` is one flag, not three
checks:
  npm:
    commands: [npm test, npm t, npm run test*, npm run-script test*]
    forwards: operands
    folder: --prefix -C
    workspaces: -w|--workspace= --workspaces|-ws
    values: --loglevel --script-shell --cache
    inert: -h -v
  pnpm:
    commands: [pnpm test*, pnpm t, pnpm run test*]
    forwards: all
    folder: -C --dir
    workspaces: --filter|-F= -r|--recursive -w|--workspace-root
    values: --reporter --loglevel --workspace-concurrency
  yarn: { commands: [yarn test*, yarn run test*], forwards: all, folder: --cwd, workspaces: workspace= }
  bun-run: { commands: [bun run test*], forwards: all, folder: --cwd, workspaces: --filter|-F= --workspaces }
  # The arguments of a package script that is not exactly one of the runners below.
  script:
    filters: -t|--testNamePattern= -g|--grep= -k= --test-name-pattern= --testPath*= --filter= --project= --shard=
      --exclude= --ignore= --onlyChanged --onlyFailures --changed --only*
    values: --reporter --reporters --test-reporter --outputFile --timeout
    inert: --watch --watchAll --list --listTests
  vitest:
    commands: [vitest run, vitest, node */vitest.mjs run, node */vitest.mjs]
    folder: -r --root
    filters: -t|--testNamePattern= -c|--config= --project= --dir= --exclude= --shard= --tagsFilter= --changed related
      --typecheck.only
    values: --reporter --outputFile* --pool --environment --mode --*Workers --*Timeout --coverage.reporter
      --coverage.provider --coverage.include --coverage.exclude --coverage.reportsDirectory --browser.name
    inert: -h -v -w --watch --ui --standalone --merge-reports --mergeReports --clearCache watch dev list bench init
  jest:
    commands: [jest, node */jest, node */jest.js, react-scripts test]
    filters: -t|--testNamePattern= -c|--config= --testPath*= --testMatch= --testRegex= --rootDir= --roots= --projects=
      --selectProjects= --ignoreProjects= --shard= --changedSince= -o|--onlyChanged -f|--onlyFailures --lastCommit
      --findRelatedTests --filter=
    values: -w --maxWorkers --reporters --outputFile --env --testEnvironment --coverageReporters --coverageProvider
      --*Directory --collectCoverageFrom --preset --setupFiles* --workerIdleMemoryLimit
    inert: -h -v --watch --watchAll --listTests --showConfig --clearCache --init
  mocha:
    commands: [mocha, _mocha]
    filters: -g|--grep= -f|--fgrep= -i|--invert --ignore|--exclude= --config= --spec= --extension=
    values: -R --reporter -O --reporter-option* -r --require --import --loader -t --timeout -s --slow -u --ui -j --file
      -n --node-option
    inert: -h -V -w --watch --dry-run --list-* init
  node:
    commands: [node --test, tsx --test]
    filters: --test-name-pattern= --test-skip-pattern= --test-shard= --test-only --test-rerun-failures=
    values: -r --require --import --loader --experimental-loader -C --conditions --env-file* --tsconfig --test-reporter*
      --test-coverage-* --test-isolation --test-global-setup --disable-warning
    inert: -h -v --watch --watch-path
  bun:
    commands: [bun test]
    folder: --cwd
    filters: -t|--test-name-pattern= --only
    values: --preload --reporter* --coverage-* --env-file
    inert: -h --watch
  deno:
    commands: [deno test]
    filters: --filter= --ignore= -c|--config=
    values: --reporter --junit-path --import-map
    inert: -h --watch --no-run
  playwright:
    commands: [playwright test, "@playwright/test test"]
    filters: -g|--grep= --grep-invert= -c|--config= --project= --shard= --last-failed --only-changed
    values: --reporter -j --workers --output --trace --browser
    inert: -h --list --ui --debug
  pytest:
    commands: [pytest, py.test]
    filters: -k= -m= --deselect= --ignore= --ignore-glob= --lf|--last-failed --sw|--stepwise --testmon --picked
    values: -n --numprocesses --dist -p -c -o --override-ini -W -r --tb --color --capture --rootdir --basetemp --junit*
      --cov --cov-report --cov-config --log-* --import-mode --durations* --timeout* --html --ds --asyncio-mode
      --show-capture --confcutdir
    inert: -h -V --collect-only|--co|--collectonly --fixtures* --markers --setup-only --setup-plan --cache-show -f
      --looponfail
  unittest:
    commands: [unittest discover, unittest]
    operands: modules
    filters: -k= -s|--start-directory= -p|--pattern=
    values: -t --top-level-directory
    inert: -h
  django:
    commands: [manage.py test, python manage.py test, python3 manage.py test]
    operands: modules
    filters: -k= --tag= --exclude-tag= -p|--pattern=
    values: --settings -v --verbosity --testrunner
    inert: -h
  tox:
    commands: [tox run, tox]
    filters: -e= -m= -f= -k=
    values: -c --workdir
    inert: -h -l -a --listenvs* --notest --showconfig list config devenv
  go:
    commands: [go test]
    operands: packages
    single_dash: true
    folder: -C
    filters: -run= -skip= -tags= -short -bench= -fuzz=
    values: -count -timeout -parallel -p -cpu -*profile -covermode -coverpkg -*flags -mod -o -exec -vet -shuffle -*time
    inert: -h -list -c -n
  cargo:
    commands: [cargo test, cargo t, cargo nextest run]
    operands: names
    folder: -C
    filters: -p|--package= --exclude= --test= --bin= --example= --bench= --skip= --manifest-path= -E|--filterset=
      --partition= --lib --bins --tests --examples --doc --exact --ignored
    values: -F --features -j --jobs --target --target-dir --profile -P --color --*format --test-threads -Z --config
    inert: -h --no-run --list
  make:
    commands: [make test*, make check, gmake test*, gmake check]
    operands: goals
    folder: -C --directory
    filters: -f|--file=
    values: -I -o -W
    inert: -h -v -n --dry-run --just-print -q -t
  maven:
    commands: [mvn test, mvn verify, mvnw test, mvnw verify]
    operands: goals
    single_dash: true
    filters: -Dtest= -Dit.test= -Dgroups= -DexcludedGroups= -pl|-projects= -f|-file= -rf=
    values: -P -s -T
    inert: -h -v -DskipTests -Dmaven.test.skip
  gradle:
    commands: [gradle test*, gradle check, "gradle *:test", gradlew test*, gradlew check, "gradlew *:test"]
    operands: goals
    folder: -p --project-dir
    filters: --tests=
    values: -x --exclude-task -D -P --console
    inert: -h -m --dry-run -t --continuous
  dotnet:
    commands: [dotnet test]
    single_dash: true
    filters: -filter= -f|-framework= -project=
    values: -c -configuration -l -logger -v -verbosity -s -settings -o -r -results-directory -collect
    inert: -h -t -list-tests
  rspec:
    commands: [rspec]
    filters: -e|--example= -E= -t|--tag= -P|--pattern= --exclude-pattern= --only-failures -n|--next-failure
    values: -f --format -o --out -r --require -I --order
    inert: -h -v --dry-run --init
  phpunit:
    commands: [phpunit, php */phpunit, pest, php artisan test]
    filters: --filter= --group= --exclude-group= --testsuite= -c|--configuration=
    values: --bootstrap --log-* --coverage-html --coverage-clover -d
    inert: -h --list-*
  swift:
    commands: [swift test]
    folder: --package-path
    filters: --filter= --skip=
    values: -c --configuration --xunit-output -Xswiftc
    inert: -h -l --list-tests list
  mix:
    commands: [mix test]
    filters: --only= --exclude= --failed --stale --partitions=
    values: --include --formatter
  ctest:
    commands: [ctest]
    folder: --test-dir
    filters: -R|--tests-regex= -E|--exclude-regex= -L= -LE= -I= --preset= --rerun-failed
    values: -C --build-config --output-junit --repeat
    inert: -h -N --show-only

# Programs that run another one. The first that matches wins. Besides the keys above:
#   runs   command (the default), line (its words are shell text), shell, xargs or find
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
