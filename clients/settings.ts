// What the installer needs to know about a client.
import { join } from 'node:path';
import type { Env } from '../base/home.ts';

export const SCOPES = ['user', 'project'] as const;
export type Scope = (typeof SCOPES)[number];

/** A moment picks the hook script's filter and the code cache. What happens is decided from the payload. */
type Moment = 'spawn' | 'resume' | 'shell' | 'ran' | 'after' | 'start' | 'stop' | 'prompt' | 'session';

export interface Entry {
  moment: Moment;
  event: string;
  matcher?: string;
  /** In seconds. */
  timeout: number;
}

export interface ClientSettings {
  title: string;
  entries: Entry[];
  /** The folder of the person's own configuration. */
  folder(env: Env): string;
  /** The user's file is relative to `folder`, the project's to the worktree's top. */
  files: Record<Scope, string>;
  run(host: Host, moment: Moment): { command: string; args?: string[] };
  /** The plugin's file of hooks, and how an entry there runs the script at `PLUGIN_HOOK`. */
  plugin: { file: string; run(moment: Moment): { command: string; args?: string[] } };
  /** The folder beside the settings file from which the client loads plugins by itself, if it takes a module. */
  selfLoading?: string;
  /** What the person must do before the hooks run. */
  nextStep(scope: Scope): string;
  /** What the person must do about a hook of theirs that has moved in the file, if the client cares. */
  whenMoved?: string;
  /** What the person must do about comments or a byte order mark in the file, if the client cares. */
  whenNotPlain?: string;
}

export interface Host {
  home: string;
  /** The path of the Node that runs the installer. */
  node: string;
  platform: NodeJS.Platform;
}

export const hookPath = (home: string): string => join(home, 'bin', 'hook');

export const entryPath = (home: string): string => join(home, 'runtime', 'dist', 'rungs.cjs');

export const PLUGIN_HOOK = 'scripts/hook';

/** A hook as a settings file has it. */
export interface Listed {
  file: string;
  event: string;
  matcher?: string;
  command: string;
  args?: string[];
  /** The command with its arguments. */
  line: string;
  /** Set if it is one of Rungs'. */
  moment?: string;
}
