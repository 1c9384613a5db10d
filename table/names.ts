// The fixed names that the table, the receipts and the command line share.
export const CLIENTS = ['claude', 'codex'] as const;
export const MODES = ['warn', 'enforce'] as const;
export const SESSIONS = ['watch', 'ladder'] as const;
export const ROLES = ['write', 'review', 'plan', 'read'] as const;

export type ClientName = (typeof CLIENTS)[number];
export type Mode = (typeof MODES)[number];
export type Role = (typeof ROLES)[number];

export const perClient = <T>(make: (client: ClientName) => T) =>
  Object.fromEntries(CLIENTS.map((client) => [client, make(client)])) as Record<ClientName, T>;

/** The ways in which an agent can start a model. `revive` brings a closed agent back on its parent's model. */
export const DOORS = ['agent', 'resume', 'revive', 'skill', 'workflow', 'shell', 'launch'] as const;
export type Door = (typeof DOORS)[number];

export const COMPLEXITIES = ['trivial', 'simple', 'standard', 'critical'] as const;
export const KINDS = ['inquiry', 'task', 'debug'] as const;
export type Complexity = (typeof COMPLEXITIES)[number];
export type Kind = (typeof KINDS)[number];

/** The limits that stop a running agent. */
export const BUDGETS = ['max_task_usd', 'max_agent_usd', 'max_session_usd', 'max_day_usd', 'max_week_usd'] as const;
export type Budget = (typeof BUDGETS)[number];

/** The limits that a person's grant renews. */
export const LIMITS = ['max_rung_climbs', 'max_review_launches', 'max_total_review_usd', ...BUDGETS] as const;
export type Limit = (typeof LIMITS)[number];

/** The kinds of check besides tests and reviews. Their findings are diagnostics. */
export const CHECK_KINDS = ['types', 'lint', 'build'] as const;
export type CheckKind = (typeof CHECK_KINDS)[number];

/** What projects call their checks, in a package's scripts and in task runners. `tests` also has those that may run any. */
export const TASK_NAMES = {
  types: 'typecheck*|type-check*|check-types|check:type*|tsc:*|types',
  lint: 'lint*|clippy|vet',
  build: 'build*|compile',
  tests: 'test*|e2e*|spec|check|ci|verify|validate',
};
