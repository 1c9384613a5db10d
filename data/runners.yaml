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

# A command line that selects a test, its file or its package shows that someone is at work on it. These are regular
# expressions: for a filter that picks tests by name, for one that picks a package, and for a folder that picks neither.
selects:
  names: ^(-[tkgfeR]|-run|-filter|-Dtest|--test-name-pattern|--filter|--tests)=
  packages: ^(-[pw]|-pl|--filter|workspace|--testPath\w*|--test)=
  plain_folders: ^(tests?|__tests__|specs?|src|lib|unit|integration|e2e|internal|pkg|packages|apps?)$
