# A writer that changes only these files makes no claim: a red test may be its whole purpose.
test_files:
  - "**/{test,tests,__tests__,spec,testdata,__snapshots__}/**"
  - "**/*.{test,spec}.*"
  - "**/*_{test,spec}.*"
  - "**/{test_*.py,conftest.py,tests.py,test.js,test.mjs,test.cjs,test.ts}"

# A reviewer, planner or reader that writes only these has changed no code.
note_files: ["*.{md,mdx,txt,rst,log,out,diff,patch}", .planning, .claude, .codex]

# Signs that someone is at work on a failing test. All are regular expressions.
at_work:
  # A sentence of a prompt that asks for failing tests to be fixed, in lower case and without punctuation.
  requests:
    - '\b(fix|repair|debug|resolve|mend)( \w+){0,4} (failing|failed|broken|red)( \w+){0,2} (tests?|specs?|suite)\b'
    - '\b(fix|repair|mend)( the| all| these| those| our| my){0,2} (tests?|specs?|suite|test (suite|failures?))\b'
    - '\b(make|get)( the| all| these| those| our| my| failing){0,3} (tests?|specs?|suite)( to)? (pass|passing|green)\b'
    - '\b(tests?|specs?|suite) (is|are|keeps?)( still| now)? (failing|broken|red)\b'
  # A sentence that names a test only in passing.
  diagnostics: '\b(fix|resolve|mend|clear|address)( \w+){0,3} ((type|typescript|tsc|mypy|lint|linter|linting|eslint|clippy|build|compile|compiler|compilation) (errors?|failures?|issues|problems)|(the|broken|failing) (build|lint|typecheck|types))\b'
  asides: \b(unrelated|pre-?existing|known (failure|to fail)|(always|already) (been )?(red|fail|broken)|flaky)
  # One that says to leave a test alone, even if a command selects it. "Ignore it" holds for the sentence before it too.
  dismissals: \b(ignore|disregard|not your (concern|problem|job)|(do not|don.t|no need to) (try to )?(fix|worry)|leave \S+ (red|failing)|out of scope)\b
