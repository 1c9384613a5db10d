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
