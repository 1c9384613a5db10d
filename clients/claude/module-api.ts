// The part of Claude Code's host API that the module uses.
export type Fields = Record<string, unknown>;

export interface Engine {
  plugin: { root: string };
  session: {
    id(): Promise<string>;
    cwd(): Promise<string>;
    usage(): Promise<{ context: { tokens?: number; window: number }; promptCache?: { isWarm: boolean; ttl: string } }>;
  };
  command: {
    register(spec: { name: string; description: string; argumentHint: string; immediate: true }): Promise<unknown>;
  };
  settings: { read(): Promise<Fields> };
  fs: { read(path: string): Promise<string> };
  clock: { every(ms: number, tick: () => void): { cancel(): void } };
  ui: { log(text: string): void; status(text: string | undefined): void };
  env: {
    get(name: string): Promise<string | undefined>;
    set(name: string, value: string | undefined): Promise<unknown>;
  };
  process: {
    hookEnv(): Promise<Record<string, string>>;
    open(request: { argv: string[]; env: Record<string, string> }): Promise<{ token: unknown }>;
    send(request: { token: unknown; text: string }): Promise<void>;
    read(request: {
      token: unknown;
      as: 'text';
    }): Promise<{ stream?: 'stdout' | 'stderr'; text?: string; exit?: object }>;
    signal(request: { token: unknown; signal: 'SIGKILL'; to: 'group' }): Promise<void>;
    run(
      argv: string[],
      init: { env: Record<string, string>; stdin: string; timeoutMs: number },
    ): Promise<{ stdout: string }>;
    close(request: { token: unknown }): Promise<void>;
  };
}

/** One request to the model. */
export interface Step {
  turnId: string;
  index: number;
  model: string;
  effort?: string;
  agentId?: string;
}

/** An `engine` chunk is opaque: part of the envelope, a retry's marker or an error. */
export type Chunk = Fields & { kind: string };

/** With no `stopReason`, the request failed. */
export type Response = Fields & { stopReason: string | null; usage?: Record<string, number> | null };

export type Stream = AsyncGenerator<Chunk, Response>;

export type Next = ((e: Step) => Stream) & { signal: { aborted: boolean } };

type ToolCall = Fields & { tool: string; tool_use_id: string; agentId?: string };

interface Spawn {
  tool_use_id: string;
  prompt: string;
  description: string;
  subagentType: string;
  model?: string;
  parentAgentId?: string;
  fork: boolean;
  workflow?: { runId: string; agentIndex: number };
  resume?: object;
}

export interface CommandRun {
  command: string;
  args: string;
  origin: { kind: string };
}

type Hook<E, R> = ($: Engine, e: E, next: (e: E) => R) => R;

export interface On {
  (event: 'tool.call', hook: Hook<ToolCall, Promise<Fields>>): void;
  (event: 'classic.PreToolUse', matcher: Fields, hook: Hook<ToolCall, Promise<Fields>>): void;
  (event: 'agent.spawn', hook: Hook<Spawn, Promise<{ agentId?: string; deny?: string }>>): void;
  (event: 'turn.step', hook: ($: Engine, e: Step, next: Next) => Stream): void;
  (event: 'command.run', hook: Hook<CommandRun, Promise<Fields>>): void;
  (event: 'session.start' | 'skill.prompt', hook: Hook<Fields, Promise<Fields>>): void;
  (event: 'session.measure', matcher: Fields, hook: Hook<Fields, Promise<Fields>>): void;
  (event: 'session.append', matcher: Fields, hook: Hook<Fields, Promise<Fields>>): void;
  (event: `classic.${string}`, hook: Hook<Fields, Promise<Fields>>): void;
  (event: `classic.${string}`, matcher: Fields, hook: Hook<Fields, Promise<Fields>>): void;
}
