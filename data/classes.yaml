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
  # Trivial takes two signs: two of these words, or one of these and one from `prose`.
  trivial: [typo, spelling, misspell, rename, reword, reformat, format, whitespace, indentation, bump, lint]
  prose: [readme, changelog, docs, documentation, docstring, comment]
  short_words: 10 # a longer request is never trivial
  # An inquiry begins with one of these and ends in a question mark.
  questions: [what, why, how, where, which, who, when, is, are, does]
  requests: [can you, could you, would you, please, and fix, then fix, fix it] # these make it work after all
  how_to: [how do, how can, how to] # and these do not
