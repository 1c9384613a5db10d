# The shipped table. Do not edit it: put only what you want to change in ~/.rungs/tiers.yaml, or in a project's
# .rungs/tiers.yaml. Maps merge, lists replace, and `null` removes an entry. `rungs tiers` shows the result.
# The settings that few people change are in data/, and take the same layers.

# warn changes no spawn and tells you what enforce would have done. Switch with `rungs mode enforce`.
mode: warn

# watch counts the main agent's rounds and leaves its model alone. When it is stuck, the next writer runs higher.
# ladder runs the main agent on the job's rung too. Switch with `rungs mode enforce --session ladder`.
session: watch

# Cheapest first, or in the order of the numbers in their names. `review_usd` is what one review on the rung reserves.
rungs:
  R0: { claude: sonnet, codex: gpt-6.1-terra, effort: medium, review_usd: 5 }
  R1: { claude: opus, codex: gpt-6.2-sol, effort: medium, review_usd: 5 }
  R2: { claude: opus, codex: gpt-6.2-sol, effort: high, review_usd: 8 }
  R3: { claude: opus, codex: gpt-6.2-sol, effort: xhigh, review_usd: 12 }
  R4: { claude: opus, codex: gpt-6.2-sol, effort: max, review_usd: 20, review_only: true }
  R5: { claude: fable, codex: gpt-6.2-astra, effort: medium, review_usd: 30, needs_grant: true }
  R6: { claude: fable, codex: gpt-6.2-astra, effort: high, review_usd: 30, needs_grant: true, review_only: true }

# A job climbs one writing rung after any of these.
failures_per_rung: 2 # failed rounds in a row that share a finding, failing the same way
max_failed_rounds: 4 # failed rounds on one rung; on a branch, a finding must have come back
stalled_rounds: 3 # rounds in a row whose INCOMPLETE verdicts name the same gap; 0 turns this off

stall_similarity: 0.85 # how alike two gaps or review comments must be: Dice similarity of their words
stale_after_claims: 3 # a finding that nobody checks again within this many claims is closed
baseline_climbs: 1 # how often a test that was never seen green, and that nobody is at work on, may lift a job
idle_hours: 12 # a job ends, and a branch's task starts afresh, after this long without a receipt
grant_hours: 12 # how long a person's approval lasts
lost_minutes: 60 # an agent that neither ends nor writes to its transcript for this long is taken as lost

# Past any but the last two, a person must approve. `null` lifts a limit.
limits:
  max_rung_climbs: 3
  max_review_launches: 8 # since the last ACCEPT; on a branch, since a finding came back
  max_total_review_usd: 60
  # These five stop a running agent, with its work left in place. You hear at 80%.
  max_agent_usd: null # one sub-agent
  max_session_usd: null # a main agent and its sub-agents
  max_task_usd: null
  max_day_usd: null # in all repositories, since midnight
  max_week_usd: null # the same, since Monday
  max_quota_percent: 90 # of a plan's five-hour or weekly window; past it a climb waits for a grant
  max_live_agents: 12 # in one repository, not counting those cheaper than the lowest rung
  max_depth: 2 # a sub-agent's sub-agent is at 2

# Agent types that Rungs leaves on their own model.
keep: []

# What a sub-agent is told about earlier failures when it starts.
briefing:
  enabled: true
  failures: 3
  max_chars: 12000

# A spawn's role is guessed from its agent and its request. `match` overrules the guess: regular expressions for the
# agent type or Codex task name, in lower case with its words parted by spaces. The first role that matches wins.
# A role may also set `claude`, `codex` and `effort`: for one rung under `rungs`, or for the rungs that leave them out.
roles:
  write: { match: [] }
  review: { match: [] } # such as ['^gatekeeper$']
  plan: { match: [] }
  read: { match: [] }
