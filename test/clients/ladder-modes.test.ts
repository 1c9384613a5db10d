import { describe } from 'vitest';
import { ladderTests } from './ladder.ts';
import { claude, claudeHooksOnly } from './rig/claude.ts';
import { codexV1 } from './rig/codex.ts';

describe.each([
  ['Claude Code with hooks alone', claudeHooksOnly, {}],
  ['the same in auto mode', claudeHooksOnly, { mode: 'auto' }],
  ['the same with background agents', claudeHooksOnly, { background: true }],
  ['the same in auto mode with background agents', claudeHooksOnly, { mode: 'auto', background: true }],
  ['Claude Code with the module, in auto mode with background agents', claude, { mode: 'auto', background: true }],
  ['Codex with its first agent tools', codexV1, {}],
])('%s', (_, client, options) => ladderTests(client, options));
