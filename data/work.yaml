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
  # A sentence that names a test only to set it aside.
  asides: \b(ignore|unrelated|pre-?existing|known (failure|to fail)|always (been )?(red|fail)|flaky)
