solve:
  checks: [criteria, suite, review] # a ceiling: no class has a check that is not here
  max_rounds: 20 # in one run
  timeout_minutes: 30 # for each launch and each check
  diff_chars: 200000 # of a change, in a reviewer's prompt
  issue_chars: 20000
  # The project's own test command, by a file that shows it.
  suites: { package.json: npm test, Cargo.toml: cargo test, go.mod: go test ./..., pytest.ini: pytest, pyproject.toml: pytest }
  # Shell lines that make a throwaway worktree ready. They run at its top, before each run of the checks.
  setup: []
  # With no setup: what runs the `build` script, by a file that shows it, if the checks cannot do without its output.
  builds: { pnpm-lock.yaml: pnpm run build, yarn.lock: yarn run build, bun.lock: bun run build, package.json: npm run build }
  copy: [node_modules, ".env*"] # what a worktree gets a copy of, besides virtual environments, if git does not track it
  # How a check says that something it needs is not there.
  missing: cannot find|could not find|not ?found|failed to (resolve|load)|could not resolve|no such file|no module named|enoent
  # A reviewer sees these last, and only in part.
  generated: ["*.{lock,lockb,sum,snap,map,svg,pb.go}", "*-lock.{json,yaml}", npm-shrinkwrap.json, "*.min.*", "*.generated.*",
    "*_pb2.py", dist, vendor, __generated__]
  # A reviewer sees only the names of these.
  unshown: [.env, ".env.!(example|sample|template)", "*.{pem,key,p12,pfx,keystore,tfstate}", "id_{rsa,dsa,ecdsa,ed25519}",
    .netrc, .pgpass, .pypirc, .git-credentials, "{credentials,secrets}.{json,yaml,yml,toml}", .ssh, .aws]
  # The wrappers that `rungs rescue` keeps when it runs a test command again.
  launchers: [npx, npm exec, bunx, pnpm exec, pnpm, yarn run, yarn, python -m, python3 -m, py -m, uv run, poetry run,
    pipenv run, pdm run, hatch run, bundle exec]
