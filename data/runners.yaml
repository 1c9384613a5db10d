# The plain commands that count as checks. Add yours with `mine: { commands: [./run-checks] }`.
#   commands    a program and its leading words; flags may stand between them, and one `*` in a word is any text.
#               `a|b` is either word, and TASK is any usual name for a check, such as test, lint, typecheck or build
#   kind        tests (the default), types, lint or build
#   reads       the readers of its own output, where a line has several checks. With none, any output may be its own
#   silent      it prints nothing when it passes
#   values      flags whose next word is their value, not a test. `-a|--all` are spellings of one flag
#   filters     flags that narrow the run; `=` marks one with a value. With none listed, any other flag is a filter
#   folder      flags that change the folder
#   workspaces  flags that pick packages, written like filters
#   inert       flags and words with which no test runs to an end; --help and --version always are
#   operands    paths (the default), names, modules (Python's), packages (Go's), goals (as in make), or task: the
#               last word of `commands` names a task that may run anything, so `rungs verify` will not run it for an agent
#   forwards    marks a package manager, and says what reaches the script without `--`: operands or all
#   single_dash `-run` is one flag, not three
checks:
  npm:
    commands: [npm test, npm t, npm run|run-script TASK|tsc]
    forwards: operands
    folder: --prefix -C
    workspaces: -w|--workspace= --workspaces|-ws
    values: --loglevel --script-shell --cache
    inert: -h -v
  pnpm:
    commands: [pnpm TASK, pnpm t, pnpm run TASK|tsc]
    forwards: all
    folder: -C --dir
    workspaces: --filter|-F= -r|--recursive -w|--workspace-root
    values: --reporter --loglevel --workspace-concurrency
  yarn: { commands: [yarn TASK, yarn run TASK], forwards: all, folder: --cwd, workspaces: workspace= }
  bun-run: { commands: [bun run TASK], forwards: all, folder: --cwd, workspaces: --filter|-F= --workspaces }
  # The arguments of a package script that is not exactly one of the runners below.
  script:
    filters: -t|--testNamePattern= -g|--grep= -k= --test-name-pattern= --testPath*= --filter= --project= --shard=
      --exclude= --ignore= --onlyChanged --onlyFailures --changed --only*
    values: --reporter --reporters --test-reporter --outputFile --timeout
    inert: --watch --watchAll --list --listTests
  vitest:
    reads: vitest rtk
    commands: [vitest run, vitest, node */vitest.mjs run, node */vitest.mjs]
    folder: -r --root
    filters: -t|--testNamePattern= -c|--config= --project= --dir= --exclude= --shard= --tagsFilter= --changed related
      --typecheck.only
    values: --reporter --outputFile* --pool --environment --mode --*Workers --*Timeout --coverage.reporter
      --coverage.provider --coverage.include --coverage.exclude --coverage.reportsDirectory --browser.name
    inert: -h -v -w --watch --ui --standalone --merge-reports --mergeReports --clearCache watch dev list bench init
  jest:
    reads: jest rtk
    commands: [jest, node */jest, node */jest.js, react-scripts test]
    filters: -t|--testNamePattern= -c|--config= --testPath*= --testMatch= --testRegex= --rootDir= --roots= --projects=
      --selectProjects= --ignoreProjects= --shard= --changedSince= -o|--onlyChanged -f|--onlyFailures --lastCommit
      --findRelatedTests --filter=
    values: -w --maxWorkers --reporters --outputFile --env --testEnvironment --coverageReporters --coverageProvider
      --*Directory --collectCoverageFrom --preset --setupFiles* --workerIdleMemoryLimit
    inert: -h -v --watch --watchAll --listTests --showConfig --clearCache --init
  mocha:
    reads: mocha tap
    commands: [mocha, _mocha]
    filters: -g|--grep= -f|--fgrep= -i|--invert --ignore|--exclude= --config= --spec= --extension=
    values: -R --reporter -O --reporter-option* -r --require --import --loader -t --timeout -s --slow -u --ui -j --file
      -n --node-option
    inert: -h -V -w --watch --dry-run --list-* init
  node:
    reads: node tap
    commands: [node --test, tsx --test]
    filters: --test-name-pattern= --test-skip-pattern= --test-shard= --test-only --test-rerun-failures=
    values: -r --require --import --loader --experimental-loader -C --conditions --env-file* --tsconfig --test-reporter*
      --test-coverage-* --test-isolation --test-global-setup --disable-warning
    inert: -h -v --watch --watch-path
  bun:
    reads: bun
    commands: [bun test]
    folder: --cwd
    filters: -t|--test-name-pattern= --only
    values: --preload --reporter* --coverage-* --env-file
    inert: -h --watch
  deno:
    reads: deno
    commands: [deno test]
    filters: --filter= --ignore= -c|--config=
    values: --reporter --junit-path --import-map
    inert: -h --watch --no-run
  playwright:
    reads: playwright rtk
    commands: [playwright test, "@playwright/test test"]
    filters: -g|--grep= --grep-invert= -c|--config= --project= --shard= --last-failed --only-changed
    values: --reporter -j --workers --output --trace --browser
    inert: -h --list --ui --debug
  pytest:
    reads: pytest rtk
    commands: [pytest, py.test]
    filters: -k= -m= --deselect= --ignore= --ignore-glob= --lf|--last-failed --sw|--stepwise --testmon --picked
    values: -n --numprocesses --dist -p -c -o --override-ini -W -r --tb --color --capture --rootdir --basetemp --junit*
      --cov --cov-report --cov-config --log-* --import-mode --durations* --timeout* --html --ds --asyncio-mode
      --show-capture --confcutdir
    inert: -h -V --collect-only|--co|--collectonly --fixtures* --markers --setup-only --setup-plan --cache-show -f
      --looponfail
  unittest:
    reads: unittest
    commands: [unittest discover, unittest]
    operands: modules
    filters: -k= -s|--start-directory= -p|--pattern=
    values: -t --top-level-directory
    inert: -h
  django:
    reads: unittest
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
    reads: go rtk
    commands: [go test]
    operands: packages
    single_dash: true
    folder: -C
    filters: -run= -skip= -tags= -short -bench= -fuzz=
    values: -count -timeout -parallel -p -cpu -*profile -covermode -coverpkg -*flags -mod -o -exec -vet -shuffle -*time
    inert: -h -list -c -n
  cargo:
    reads: cargo nextest rust rtk
    commands: [cargo test, cargo t, cargo nextest run]
    operands: names
    folder: -C
    filters: -p|--package= --exclude= --test= --bin= --example= --bench= --skip= --manifest-path= -E|--filterset=
      --partition= --lib --bins --tests --examples --doc --exact --ignored
    values: -F --features -j --jobs --target --target-dir --profile -P --color --*format --test-threads -Z --config
    inert: -h --no-run --list
  make:
    commands: [make test*, make check, gmake test*, gmake check, make lint*|typecheck*|build|vet]
    operands: goals
    folder: -C --directory
    filters: -f|--file=
    values: -I -o -W
    inert: -h -v -n --dry-run --just-print -q -t
  maven:
    commands: [mvn test, mvn verify, mvnw test, mvnw verify, mvn compile, mvnw compile]
    operands: goals
    single_dash: true
    filters: -Dtest= -Dit.test= -Dgroups= -DexcludedGroups= -pl|-projects= -f|-file= -rf=
    values: -P -s -T
    inert: -h -v -DskipTests -Dmaven.test.skip
  gradle:
    commands: [gradle test*, gradle check, "gradle *:test", gradlew test*, gradlew check, "gradlew *:test", gradle compileJava|build, gradlew compileJava|build]
    operands: goals
    folder: -p --project-dir
    filters: --tests=
    values: -x --exclude-task -D -P --console
    inert: -h -m --dry-run -t --continuous
  dotnet:
    reads: dotnet
    commands: [dotnet test]
    single_dash: true
    filters: -filter= -f|-framework= -project=
    values: -c -configuration -l -logger -v -verbosity -s -settings -o -r -results-directory -collect
    inert: -h -t -list-tests
  rspec:
    reads: rspec
    commands: [rspec]
    filters: -e|--example= -E= -t|--tag= -P|--pattern= --exclude-pattern= --only-failures -n|--next-failure
    values: -f --format -o --out -r --require -I --order
    inert: -h -v --dry-run --init
  phpunit:
    reads: phpunit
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
    reads: exunit elixir
    commands: [mix test]
    filters: --only= --exclude= --failed --stale --partitions=
    values: --include --formatter
  ctest:
    commands: [ctest]
    folder: --test-dir
    filters: -R|--tests-regex= -E|--exclude-regex= -L= -LE= -I= --preset= --rerun-failed
    values: -C --build-config --output-junit --repeat
    inert: -h -N --show-only
  minitest:
    commands: [rails test, ruby -Itest]
    reads: minitest
    filters: -n|--name= -e|--exclude=

  tsc:
    commands: [tsc, vue-tsc, tsgo]
    kind: types
    reads: tsc
    silent: true
    filters: -p|--project=
    values: --outDir --target --module --moduleResolution --lib --jsx --types
    inert: -h -v -w --watch --init --showConfig --listFilesOnly --clean
  mypy: { commands: [mypy], kind: types, reads: mypy,
    filters: -p|--package= -m|--module= --exclude=, values: --config-file --python-version --cache-dir, inert: -h -V }
  pyright: { commands: [pyright, basedpyright], kind: types, reads: pyright,
    filters: -p|--project=, values: --pythonversion --level, inert: -h -w --watch }
  dialyzer: { commands: [mix dialyzer], kind: types, reads: elixir, values: --format }
  cargo-check:
    commands: [cargo check|c]
    kind: types
    reads: rust
    silent: true
    operands: names
    folder: -C
    filters: &rust-filters -p|--package= --exclude= --manifest-path= --bin= --test= --example= --lib --bins --tests --all-targets
    values: &rust-values -F --features -j --jobs --target --target-dir --profile --color --message-format -D -A -W
    inert: -h
  clippy: { commands: [cargo clippy], kind: lint,
    reads: rust, silent: true, operands: names, folder: -C, filters: *rust-filters, values: *rust-values, inert: -h }
  cargo-build: { commands: [cargo build|b, rustc], kind: build,
    reads: rust, silent: true, operands: names, folder: -C, filters: *rust-filters, values: *rust-values, inert: -h }
  go-build:
    commands: [go build]
    kind: build
    reads: go
    silent: true
    operands: packages
    single_dash: true
    folder: -C
    filters: -tags=
    values: -o -*flags -mod -p
    inert: -h -n
  go-vet: { commands: [go vet], kind: lint, reads: go, silent: true, operands: packages, single_dash: true, folder: -C,
    filters: -tags=, inert: -h -n }
  golangci:
    commands: [golangci-lint run]
    kind: lint
    reads: golangci go
    filters: -E|--enable= --enable-only= -D|--disable= -c|--config= --no-config -n|--new --new-from*=
    values: --timeout --out-format --build-tags
    inert: -h
  eslint:
    commands: [eslint, next lint]
    kind: lint
    reads: eslint
    silent: true
    filters: -c|--config= --rule= --ignore-pattern=
    values: --ext -f --format --max-warnings --cache-location -o
    inert: -h -v --init --print-config --inspect-config
  biome: { commands: [biome check|lint|ci, "@biomejs/biome check|lint|ci"], kind: lint, reads: biome,
    filters: --only= --skip= --changed --staged, values: --reporter --max-diagnostics }
  ruff: { commands: [ruff check, flake8], kind: lint, reads: ruff,
    filters: --select= --ignore= --config=, values: --output-format --target-version, inert: -h -w --watch --diff --fix-only --show-* --statistics }
  credo: { commands: [mix credo], kind: lint, reads: elixir, filters: --only= --ignore=, values: --format, inert: explain list }
  shellcheck: { commands: [shellcheck], kind: lint, reads: shellcheck, silent: true,
    filters: -e|--exclude= -i|--include=, values: -s -f -S }
  cc: { commands: [gcc, g++, cc, c++, clang, clang++], kind: build, reads: gcc, silent: true, single_dash: true,
    filters: -x=, values: -o -I -L -D -include, inert: -v -E -dump* -print-* -version }
  javac: { commands: [javac], kind: build, reads: javac, silent: true, single_dash: true,
    filters: -m=, values: -d -cp -classpath -sourcepath -release, inert: -version }
  mix-compile: { commands: [mix compile], kind: build, reads: elixir, filters: --only= }
  dotnet-build: { commands: [dotnet build], kind: build, reads: dotnet, single_dash: true,
    filters: -f|-framework=, values: -c -configuration -o -v -r }
  bundler: { commands: [vite build, next build, tsup], kind: build, reads: bundler tsc,
    filters: -c|--config=, values: --mode --outDir, inert: -w --watch }

  just: { commands: [just TASK], operands: task, inert: -n --dry-run -l --list -s --show }
  mise: { commands: [mise run|r TASK], operands: task, folder: -C --cd, inert: -n --dry-run }
  task: { commands: [task TASK], operands: task, folder: -d --dir, inert: -n --dry -l --list -w --watch }
  rake: { commands: [rake TASK], operands: task, inert: -n --dry-run -T }
  turbo: { commands: [turbo run TASK, turbo TASK], operands: task,
    filters: -F|--filter= --affected, values: --concurrency --output-logs, inert: --dry --dry-run --graph }
  nx: { commands: [nx TASK], operands: task, inert: --watch --graph }

# What a tool says when it was called wrongly, which says nothing about the code. Regular expressions.
usage_errors:
  - '^error: (unexpected argument|invalid value|no (test|bin|library|example) targets?|no such (sub)?command|package ID specification|could not find `Cargo.toml`|the package .* does not contain this feature|none of the selected packages|Unrecognized option)'
  - '^(ERROR: (file or directory not found|not found:|usage:)|\S+: error: (unrecognized arguments|argument ))'
  - '^\S*python[\d.]*(\.exe)?: No module named |^error: Failed to spawn: |^npm error could not determine executable'
  - '^(flag provided but not defined|invalid (boolean )?value .* for |no Go files in|go: (cannot find main module|go.mod file not found)|named files must|stat \S+: directory not found|pattern \S+: (directory prefix|lstat))'
  - 'CACError: |Unrecognized CLI Parameter|^\S*node: bad option|^Could not find ''|^error: unknown option|^Invalid option |No files matching the pattern|^error TS(5023|5025|5058|6053|18003):'
  - 'Missing script|ERR_PNPM_(NO_SCRIPT|RECURSIVE_RUN_NO_SCRIPT)|No projects matched the filters|^error: Script not found|^error Command ".*" not found'
  - 'No rule to make target .\w[\w:-]*.\.  Stop|[Jj]ustfile does not contain recipe|No justfile found|Don.t know how to build task|ERROR no task |Task ".*" does not exist|Could not find task|Cannot find configuration for task'
  - 'fs/cantRead|^Error: unknown flag|error: unrecognized command-line option|^mypy: (error: )?can.?(no)?t read file|^E902 No such file'
  - '^(Unknown option|invalid option:|\*\* \(Mix\) (Paths given to|The task .* could not be found)|MSBUILD : error MSB10|Test file ".*" not found)'

# Besides the `viewers`, commands that are no check whatever they print: a program, and words that stand somewhere after it.
no_checks:
  - unzip|tar|base64|ssh|tmux|screen|sqlite3|psql|rungs|rungs.cjs|claude|codex|eval|rtk
  - unset|source|.|exit|return|trap|read|wait|[|[[|:|type|rimraf|ln|gofmt
  - docker|podman|docker-compose|kubectl|pm2|vercel|heroku|fly|aws|gcloud log|logs

# A command line that selects a test, its file or its package shows that someone is at work on it. These are regular
# expressions: for a filter that picks tests by name, for one that picks a package, and for a folder that picks neither.
selects:
  names: ^(-[tkgfeR]|-run|-filter|-Dtest|--test-name-pattern|--filter|--tests)=
  packages: ^(-[pw]|-pl|--filter|workspace|--testPath\w*|--test)=
  plain_folders: ^(tests?|__tests__|specs?|src|lib|unit|integration|e2e|internal|pkg|packages|apps?)$
