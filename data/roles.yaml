# The words that a spawn's role is guessed from, when no pattern under `roles` matches it. For each role:
#   agents  end the name of an agent that does nothing else
#   verbs   begin an instruction, also with -ing or -s
#   nouns   name the work or a trade, and give way to a verb
role_words:
  write:
    agents: [implementer, implementor, fixer, executor, coder, builder, writer, simplifier, refactorer, debugger, resolver,
      migrator, updater, editor, formatter]
    verbs: [implement, reimplement, fix, address, apply, resolve, repair, mend, patch, correct, add, write, rewrite, create,
      build, make, generate, produce, draft, scaffold, update, upgrade, bump, edit, modify, change, revise, refactor, rework,
      restructure, deduplicate, consolidate, simplify, clean, tidy, polish, optimize, optimise, improve, harden, extend, expand, remove, delete, drop,
      replace, rename, move, split, merge, rebase, revert, migrate, port, convert, translate, wire, integrate, install,
      configure, set up, enable, disable, handle, execute, complete, finish, develop, debug, format]
    nouns: [implementation, execution, fix, fixes, build, refactor, patch, migration, cleanup, engineer, developer, dev, programmer,
      worker, runner]
  review:
    agents: [reviewer, auditor, verifier, checker, validator, critic, hunter, inspector, evaluator, judge, skeptic, sceptic]
    verbs: [review, rereview, audit, verify, validate, critique, proofread, vet, scrutinize, scrutinise, double check,
      cross check, fact check, sanity check, red team, hunt, find bugs, look for bugs, scan for bugs, check for bugs]
    nouns: [review, reviews, reviewing, rereview, audit, auditing, verification, verifying, critique, qa, compliance,
      adherence, second opinion, bug scan, bug hunt]
  plan:
    agents: [plan, planner, roadmapper, strategist]
    verbs: [plan, replan, design, architect, scope, propose, brainstorm, outline, advise, recommend, break down, decompose]
    nouns: [plan, plans, planning, design, designing, architect, architecture, roadmap, blueprint, proposal, design doc, design document, guidance, strategy, approach, advice,
      advisor, adviser, consultant, product manager, project manager, product owner, pm]
  read:
    agents: [explore, explorer, researcher, investigator, analyzer, analyser, mapper, locator, finder, searcher, scout,
      scanner, reader, scorer, summarizer, summariser, synthesizer, synthesiser, classifier, profiler, extractor, librarian, guide]
    verbs: [explore, research, investigate, analyze, analyse, find, search, locate, map, trace, survey, study, scan, grep, list,
      count, identify, determine, discover, understand, learn, explain, describe, answer, summarize, summarise, compare,
      assess, evaluate, score, rate, rank, classify, triage, diagnose, gather, collect, fetch, look up, web search,
      i need to understand, i want to understand, i need to know, i need to find, tell me]
    nouns: [research, exploration, investigation, analysis, analyst, assessment, evaluation, comparison, summary, overview,
      report, findings, web search, scoring, diagnosis]

  # These read only if nothing else is asked, since any work may begin with them.
  first_steps: [read, check, look, inspect, examine, view, get, show]
  # After one of these, reading or reviewing was only the first half: "Find the leak and fix it".
  mends: [fix, implement, address, resolve, repair, refactor, simplify]
  # These make whatever follows, which may be a plan or a report.
  makes: [write, create, make, generate, produce, draft, develop, revise, give, provide]
  # What may stand before a verb, and before a noun that says what is wanted.
  before_verbs: [please, now, first, then, also, just, only, re, continue, quick, quickly, carefully, thoroughly, deeply, critically,
    independently, briefly, properly, proactively, task, goal, objective, in, to, you are, you re, you will, you must,
    you should, you need, can you, could you, i need you, i want you, your task is, your job is, your goal is, your role is,
    tasked with, use this agent, use, when]
  before_nouns: [you are, you re, act as, as a, as an, perform, conduct, do a, do an, run a, i need a, i need an, i need your,
    this is review, this is a review]
  # What ends the name of a thing: "a review of the plan" is a review.
  after_nouns: [of, for, to, in, on, at, from, with, by, about, against, after, before, per, vs, that, who, which, when]
  # What may follow a noun without changing what it names: "research agent".
  titles: [agent, subagent, assistant, specialist, expert, specializing, specialising]
  # Regular expressions for a whole clause that forbids changes.
  no_changes:
    - '(do not|don t|never) (edit|modify|change|write|make|touch)( or \w+)?( any)? (files?|code|anything|(code )?changes|edits)'
    - '(make )?no (code |file )?(changes|edits)'
    - '(this is |stay )?(a )?(read|research|analysis) only( task)?'
  # An agent whose definition lists tools, and none of these, cannot write. `*` stands for anything.
  editing_tools: [edit, multiedit, write, notebookedit, bash, powershell, agent, task, "mcp__*edit*", "mcp__*write*",
    "mcp__*replace*", "mcp__*patch*"]
