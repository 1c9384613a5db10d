import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export type Env = Record<string, string | undefined>;

/** The folder that holds `dist/` and the shipped table. This file and the bundles are both one level below it. */
export const packageRoot = join(import.meta.dirname, '..');

export const userHome = (env: Env): string => env[process.platform === 'win32' ? 'USERPROFILE' : 'HOME'] || homedir();

export const rungsHome = (env: Env): string => resolve(env.RUNGS_HOME || join(userHome(env), '.rungs'));
