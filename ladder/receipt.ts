// The ledger's format. Receipts hold facts; what they count for is worked out by replaying them.
import * as z from 'zod/mini';
import { parseJson } from '../base/json.ts';
import { CHECK_KINDS, CLIENTS, COMPLEXITIES, DOORS, KINDS, LIMITS, MODES, ROLES } from '../table/names.ts';
import { FORMAT } from './format.ts';

const text = z.string();
const maybeText = z.optional(text);
const maybeNumber = z.optional(z.number().check(z.gte(0)));
const maybeFlag = z.optional(z.boolean());
const texts = z.array(text);
const client = z.enum(CLIENTS);
const role = z.enum(ROLES);
const modelAndEffort = z.object({ model: maybeText, effort: maybeText });
const choice = z.optional(modelAndEffort);
/** `model` is set where the person named one that is not the rung's own. */
const hold = z.object({ rung: text, client: z.optional(client), model: maybeText });
/** `code` leaves out test files. Absent outside git. */
const treeIds = z.object({ id: text, code: text });
const tree = z.optional(treeIds);
const amount = z.number().check(z.gte(0));
const tokens = z.object({
  input: amount,
  output: amount,
  cache_read: amount,
  cache_write: amount,
  cache_write_1h: amount,
});
const models = z.array(z.object({ model: text, tokens, usd: maybeNumber, estimate: maybeNumber }));
/** The last request that was read from a transcript, whose lines may not all have been there. */
const tail = z.object({ id: maybeText, at: maybeText, models });
const quotaWindow = z.object({ minutes: amount, percent: amount, resets: maybeText });
/** `spent` is what all repositories had cost, for a fresh allowance of the day's or the week's limit to count from. */
const needs = z.object({
  rung: maybeText,
  limits: z.array(z.enum(LIMITS)),
  spent: z.optional(z.object({ day: maybeNumber, week: maybeNumber })),
});
/** `how` is a hash of a test's message, without its numbers, times and addresses. `diagnostic` names its tool. */
const finding = z.object({ id: text, file: maybeText, summary: maybeText, how: maybeText, diagnostic: maybeText });
const test = z.optional(
  z.object({
    runner: text,
    folder: text,
    selection: texts,
    filters: texts,
    names: z.optional(texts),
    kind: z.optional(z.enum(CHECK_KINDS)),
  }),
);
const counts = z.object({ passed: amount, failed: amount, skipped: amount });
/** Hashes of the tests and test files that a prompt or a command line names. */
const mentions = z.optional(texts);
/** The live writers that are known to have changed nothing so far. */
const idle = z.optional(texts);

const receipt = <K extends string, S extends z.core.$ZodLooseShape>(kind: K, shape: S) =>
  z.extend(
    z.object({
      v: z.literal(FORMAT),
      /** The same event always gets the same id. */
      id: text,
      at: text.check(z.refine((at) => Date.parse(at) >= 0)),
      kind: z.literal(kind),
      task: text,
      /** Someone chose the task's key, so it is not a branch's task. */
      named: maybeFlag,
      /** With the task, these pick the job. What comes from a person's terminal has no session. */
      session: maybeText,
      worktree: maybeText,
    }),
    shape,
  );

const session = { client, session: text, pid: maybeNumber, transcript: maybeText };
const actor = { ...session, role, type: maybeText, name: maybeText };
const command = {
  worktree: text,
  source: z.enum(['guard', 'hook', 'agent']),
  program: maybeText,
  label: maybeText,
  hash: maybeText,
  tree: maybeText,
  /** A hash of all that makes two guarded runs identical. Absent outside git. */
  identity: maybeText,
  full: maybeFlag,
  /** A review's. */
  rung: maybeText,
  /** Why it was run again, or in full with the gate closed. */
  excuse: maybeText,
  /** The priority of the acceptance criterion that it verifies. */
  criterion: z.optional(z.enum(['must', 'should'])),
  /** Absent for a review. */
  test,
  agent: maybeText,
  log: maybeText,
};

export const receiptSchema = z.discriminatedUnion('kind', [
  receipt('spawn', {
    ...actor,
    call: text,
    door: z.enum(DOORS),
    depth: z.number(),
    resumes: maybeText,
    mode: z.enum(MODES),
    asked: choice,
    implied: choice,
    action: z.enum(['pass', 'rewrite', 'ask', 'deny']),
    rule: text,
    rung: maybeText,
    runs: choice,
    reason: maybeText,
    needs: z.optional(needs),
    reserve_usd: maybeNumber,
    mentions,
    /** The main agent's own rung, if it made the call. */
    main: maybeText,
    /** It is cheaper than the lowest rung, and so counts against no cap. */
    light: maybeFlag,
    /** Its definition pins the model that it was lowered from. */
    unpinned: maybeFlag,
    /** Its own prompt says what form its answer takes. */
    formatted: maybeFlag,
    trace: texts,
  }),
  /** What an agent has used since it was last billed. `usd` covers the models whose price is known, and `estimate` the others. */
  receipt('cost', {
    agent: maybeText,
    role: z.enum([...ROLES, 'main']),
    rung: maybeText,
    models,
    /** How much of its transcript had been written. */
    bytes: maybeNumber,
    tail: z.optional(tail),
    /** The agent is still at work. */
    running: maybeFlag,
    /** What a main agent has just come to the end of. */
    ends: z.optional(z.enum(['turn', 'session'])),
    /** These are the client's own requests, such as compactions. */
    side: maybeFlag,
    /** Some of it has no price, or the transcript could not be read. */
    unknown: maybeFlag,
  }),
  receipt('link', { spawn: text, agent: text }),
  receipt('start', {
    ...actor,
    agent: text,
    worktree: text,
    /** For a client's throwaway worktree: the one that it was spawned from. */
    home: maybeText,
    branch: text,
    tree,
    /** For an agent first seen in mid-life: where the unbilled part of its transcript begins. */
    from: maybeNumber,
  }),
  receipt('stop', {
    agent: maybeText,
    /** Set when a spawn ends without an agent having started. */
    spawn: maybeText,
    outcome: z.enum(['done', 'error', 'lost']),
    /** The person said no in the client's dialog. */
    declined: maybeFlag,
    turn: maybeText,
    /** Rungs launched it, so it makes a claim whatever it has changed. */
    launched: maybeFlag,
    /** Whether it changed code, where its transcript says otherwise than its role. */
    wrote: maybeFlag,
    idle,
    tree,
    decided: choice,
    ran: choice,
    rung: maybeText,
    mismatch: maybeFlag,
    log: maybeText,
  }),
  receipt('claim', { worktree: text, branch: text, tree: maybeText, log: maybeText }),
  receipt('run', {
    ...command,
    reserve_usd: maybeNumber,
    repeat: maybeFlag,
    /** The guard's process. A process id means something only in its own `space`: one machine and one sandbox. */
    owner: z.optional(z.object({ pid: z.number(), space: text })),
    /** For a plain command: how to learn of its end, and whether the line's exit status is the runner's own. */
    watch: z.optional(
      z.object({
        ...session,
        call: text,
        cwd: maybeText,
        aimed: maybeFlag,
        trust: z.object({ zero: z.boolean(), nonzero: z.boolean() }),
      }),
    ),
  }),
  receipt('check', {
    ...command,
    run: maybeText,
    /** The tool call that ran it, and the main agent's own rung if it made that call. */
    call: maybeText,
    main: maybeText,
    /** The tree at its start, if only the tests themselves can have changed that since. */
    before: maybeText,
    /** A hash of the ignored build output and the virtual environment that a guarded run left. */
    built: maybeText,
    /** The worktree has edits that are not committed. `touched` are the places in `findings` that they bear on. */
    edited: maybeFlag,
    touched: z.optional(z.array(amount)),
    mentions,
    idle,
    execution: z.enum(['COMPLETED', 'INTERRUPTED', 'NOT_STARTED']),
    reason: text,
    exit: z.optional(z.number()),
    /** The receipt that made this run pointless. */
    earlier: maybeText,
    /** The files that changed while it ran. */
    changed: z.optional(texts),
    needs: z.optional(needs),
    /** Absent when the check gave no result that can count. */
    result: z.optional(z.enum(['green', 'red', 'ACCEPT', 'BLOCK', 'INCOMPLETE'])),
    findings: z.optional(z.array(finding)),
    /** More tests failed than are named, or some could not run, so one that is not named may not have passed. */
    partial: maybeFlag,
    /** It is red for formatting or warnings alone, which are no findings. */
    minor: maybeFlag,
    counts: z.optional(counts),
    /** For a red run that names no test: a hash of what it says is wrong. */
    how: maybeText,
    /** The skipped tests, where the output names them. */
    skipped: z.optional(texts),
    gap: maybeText,
    launches: maybeNumber,
    cost_usd: maybeNumber,
    /** What a review that Rungs launched ran on. */
    models: z.optional(models),
  }),
  receipt('class', {
    complexity: z.enum(COMPLEXITIES),
    work: z.enum(KINDS),
    source: z.enum(['flag', 'tag', 'guess', 'escalate_cmd', 'default']),
    because: maybeText,
    /** What it buys: the starting rung, and under `solve` the failures before a climb. */
    start: maybeText,
    attempts: maybeNumber,
  }),
  receipt('waive', { finding, reason: text }),
  receipt('grant', { ...needs.shape, via: z.enum(['terminal', 'dialog', 'command']) }),
  receipt('revoke', {}),
  receipt('reset', { to: maybeText }),
  /** A person holds the task's writers there. With no `hold`, the ladder chooses again. `from` is the task that their session has left. */
  receipt('use', { hold: z.optional(hold), from: maybeText }),
  /** A person has moved the job up, until something passes. */
  receipt('lift', { rung: text }),
  /** A running agent, the main one if none is named, goes on with `runs`. `own` is what it would have without Rungs. */
  receipt('move', {
    client,
    session: text,
    agent: maybeText,
    mode: z.enum(MODES),
    own: modelAndEffort,
    from: choice,
    runs: modelAndEffort,
    rung: maybeText,
    cause: z.enum([
      'start',
      'own',
      'climb',
      'open',
      'cache',
      'plan',
      'plan-later',
      'chosen',
      'skill',
      'held',
      'unavailable',
    ]),
    why: text,
    /** The warm cache that it lost, and what writing it again costs. */
    cache: z.object({ tokens: amount, usd: maybeNumber }),
  }),
  /** The person `chose` the session's model or effort in the client, or it `follows` one that they cleared. With `meter`, its main agent is billed from here on. */
  receipt('session', {
    session: text,
    chose: z.optional(z.enum(['model', 'effort', 'nothing'])),
    follows: maybeText,
    meter: z.optional(z.object({ client, transcript: text, bytes: amount, fresh: maybeFlag, cleared: maybeFlag })),
  }),
  /** A running agent, the main one if none is named, was stopped at a limit. `untold` is for its session to hear. */
  receipt('halt', { session: text, agent: maybeText, needs, untold: maybeText }),
  receipt('quota', { client, windows: z.array(quotaWindow) }),
  /** A rung's model could not be had. `runs` is what its agent went on with, if it did. */
  receipt('outage', {
    client,
    model: text,
    cause: z.enum(['quota', 'overload', 'unknown', 'silent']),
    agent: maybeText,
    runs: choice,
  }),
  /** A session has heard where its job stands, or else `about` something that is said only once. */
  receipt('told', { about: maybeText }),
]);

const compiled = z.compile(receiptSchema);

/** Undefined for a line that is damaged, or in a format that this version does not know. */
export const parseReceipt = (line: string): Receipt | undefined => compiled.safeParse(parseJson(line.trim())).data;

export type Receipt = z.infer<typeof receiptSchema>;
export type ReceiptOf<K extends Receipt['kind']> = Extract<Receipt, { kind: K }>;
export type Finding = z.infer<typeof finding>;
export type Counts = z.infer<typeof counts>;
export type TreeIds = z.infer<typeof treeIds>;
export type Tokens = z.infer<typeof tokens>;
export type Charge = ReceiptOf<'cost'>['models'][number];
export type Tail = z.infer<typeof tail>;
export type QuotaWindow = z.infer<typeof quotaWindow>;
export type Hold = z.infer<typeof hold>;
export type Needs = z.infer<typeof needs>;

type Unstamped<R> = R extends unknown ? Omit<R, 'v' | 'at' | 'id'> & { id?: string } : never;
/** What a caller supplies. With no id it is an event of its own. */
export type Draft<K extends Receipt['kind'] = Receipt['kind']> = Unstamped<ReceiptOf<K>>;
