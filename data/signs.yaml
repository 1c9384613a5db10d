# A command that the table does not list is read as a check only if its output has one of these. `*` is any text within
# a line, and stands where a tool may put colour. A sign proves nothing: it only decides whether Rungs takes a look.
output_signs: [
  # Many runners
  " passed", " failed", " passing", " failing", FAIL, "ok 1", "not ok ",
  # node --test, tape, prove and bats
  "# pass ", "ℹ pass ", "Result: ", "Bail out!", " failure",
  # unittest, bun and Minitest
  "Ran * test", " assertions, ",
  # Tests that do not load
  "(LoadError)", "Cannot find module",
  # pytest
  " error* in ",
  # go test
  "ok  \t", '"Action":"',
  # PHPUnit, Maven, Gradle and dotnet
  "OK (* test", "Assertions: ", "Tests run: ", "BUILD SUCCESS", "Passed!", "Failed!", "Total tests: ",
  # tsc, ESLint, Biome, ruff, mypy and pyright
  "error*TS", " problem* error", "Found * error", " error* warning", ".py:*: ",
  "Checked * file", "lint/*━", "Success: no issues",
  # Compilers, go vet and golangci-lint
  "error: ", "error[", "error\e[", ".go:*: ", "error CS", "0 issues.", " target(s) in ", "Build succeeded",
  # Bundlers and ShellCheck
  "[ERROR]", "ERROR\e[", RollupError, "^ SC", "^-- SC",
  ]

# Programs that only show text, or nothing. A line of these alone is no check, however red its output is.
viewers: [
  cat, bat, tac, nl, head, tail, less, more, grep, egrep, fgrep, zgrep, zcat, rg, ag, ack, sed, awk, cut, tr, sort, uniq, wc,
  column, fold, paste, tee, jq, yq, diff, cmp, comm, strings, xxd, od, echo, printf, git, gh, glab, jj, hg, svn, journalctl,
  curl, wget, kill, pkill,
  ls, tree, find, fd, stat, file, du, df, ps, pgrep, lsof, pwd, which, date, basename, dirname, realpath, readlink,
  cd, pushd, popd, export, set, sleep, "true", "false", test, mkdir, touch, cp, mv, rm, chmod, apply_patch,
  ]
