import { describe } from 'vitest';
import { ladderTests } from './ladder.ts';
import { claude } from './rig/claude.ts';
import { codex } from './rig/codex.ts';

describe('Claude Code', () => ladderTests(claude));
describe('Codex', () => ladderTests(codex));
