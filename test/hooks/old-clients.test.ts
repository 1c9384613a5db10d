// Older clients, as they were seen to behave: what they send to a hook, and what they do with its answer.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { claudeSamples } from '../../clients/claude/samples.ts';
import { codexSamples } from '../../clients/codex/samples.ts';
import { hooksOf } from '../support/hooks.ts';
import { failTimes } from '../support/project.ts';
import { makeWorld } from '../support/world.ts';

const enforcing = (more = '') => makeWorld({ files: { '~/.rungs/tiers.yaml': `mode: enforce\n${more}` } });
const lines = (...all) => all.map((line) => `${JSON.stringify(line)}\n`).join('');

describe('Codex', () => {
  /** The start of each one's catalogue, and whether a fork of the whole history may name a model. */
  const VERSIONS = {
    '0.140.0': { models: ['gpt-5.5', 'gpt-5.4', 'gpt-5.4-mini'], forks: false },
    '0.144.0': { models: ['gpt-5.6-sol', 'gpt-5.6-terra', 'gpt-5.5'], forks: false },
    '0.160.0': { models: ['gpt-6.1-sol', 'gpt-6-astra', 'gpt-5.6-terra'], forks: true },
    '0.165.0': { models: ['gpt-6.1-sol', 'gpt-6.1-terra'], forks: true },
  };

  function codexAt(version, world, parent = VERSIONS[version].models[0]) {
    const { models, forks } = VERSIONS[version];
    const transcript_path = join(world.root, 'rollout.jsonl');
    world.write({
      [transcript_path]: lines(
        { type: 'session_meta', payload: { cli_version: version, model_provider: 'openai' } },
        { type: 'turn_context', payload: { model: parent, effort: 'high' } },
      ),
    });
    const told = [];
    let serial = 0;
    /** What the spawn runs on, or why it does not run. */
    async function spawn(input) {
      const sample = codexSamples(world.cwd, 'session').spawn(`call-${serial++}`);
      const payload = { ...sample, transcript_path, model: parent, tool_input: { message: 'Fix it.', ...input } };
      const { stdout } = await world.rungs(['hook', 'codex'], { input: JSON.stringify(payload) });
      const { hookSpecificOutput: reply = {}, systemMessage = [] } = JSON.parse(stdout || '{}');
      told.push(...[systemMessage].flat());
      const {
        model,
        fork_context,
        task_name,
        fork_turns = task_name && 'all',
      } = reply.updatedInput ?? payload.tool_input;
      if (reply.permissionDecision === 'deny') return reply.permissionDecisionReason;
      if (model && !forks && (fork_context || fork_turns === 'all')) return 'a fork must inherit its model';
      return model && !models.includes(model) ? `unknown model ${model}` : (model ?? parent);
    }
    return { spawn, told };
  }

  test.each(['0.140.0', '0.144.0', '0.160.0'])(
    '%s: spawns run on their parent, and the person hears once',
    async (version) => {
      const { spawn, told } = codexAt(version, enforcing());
      const [parent] = VERSIONS[version].models;
      for (const input of [{}, { fork_context: true }, { task_name: 'fix' }]) expect(await spawn(input)).toBe(parent);
      expect(told).toEqual([expect.stringMatching(`Codex ${version} is older than that model.*doctor`)]);
    },
  );

  test('0.140.0: with a table that it knows, only a fork of the whole history is left alone', async () => {
    const { spawn } = codexAt('0.140.0', enforcing('rungs: { R0: { codex: gpt-5.4-mini }, R1: { codex: gpt-5.5 } }'));
    const inputs = [{}, { task_name: 'fix', fork_turns: 'none' }, { fork_context: true }, { task_name: 'fix' }];
    expect(await Promise.all(inputs.map(spawn))).toEqual(['gpt-5.4-mini', 'gpt-5.4-mini', 'gpt-5.5', 'gpt-5.5']);
  });

  test('0.165.0: the rungs that it knows are used, and a climb past them stops nothing', async () => {
    const world = enforcing();
    const { spawn } = codexAt('0.165.0', world);
    expect(await spawn({})).toBe('gpt-6.1-terra');
    await failTimes(world, 2);
    expect([await spawn({}), await spawn({ model: 'gpt-6.1-terra' })]).toEqual(['gpt-6.1-sol', 'gpt-6.1-terra']);
  });

  test('0.160.0: a parent that needs a grant is not inherited without one', async () => {
    expect(await codexAt('0.160.0', enforcing(), 'gpt-6-astra').spawn({})).toMatch(/needs-grant.*approve-top/);
  });
});

describe('Claude Code 2.1.285', () => {
  /** Its Agent tool drops `effort`, and only its transcript names the parent's model. */
  function claudeAt(world, permission_mode) {
    const { send } = hooksOf(world, { env: { AI_AGENT: 'claude-code_2-1-285_harness' } });
    const transcript_path = join(world.root, 'session.jsonl');
    let serial = 0;
    return ({ effort: _, ...asked }) => {
      const id = `toolu_${serial++}`;
      const message = { model: 'claude-opus-5-5', content: [{ type: 'tool_use', id, name: 'Agent' }] };
      world.write({ [transcript_path]: lines({ type: 'assistant', message }) });
      const sample = claudeSamples(world.cwd, 'session').spawn(id, asked);
      return send({ ...sample, model: undefined, transcript_path, permission_mode });
    };
  }

  test.each([0, 4])('in auto mode, after %i failures, the retry that a denial asks for runs', async (failures) => {
    const world = enforcing();
    await failTimes(world, failures);
    const spawn = claudeAt(world, 'auto');
    const denied = await spawn({ model: failures ? 'sonnet' : 'opus' });
    const [, model, effort] = /again with model "(\w+)"(?: and effort "(\w+)")?/.exec(denied.permissionDecisionReason);
    const retried = await spawn({ model, effort });

    expect([retried.permissionDecision, model, effort]).toEqual([undefined, failures ? 'opus' : 'sonnet', undefined]);
    expect(denied.systemMessage).toMatch(/sets only the model.*doctor/);
    expect(retried.systemMessage ?? '').not.toContain('sets only the model');
  });

  test("a spawn that names no model is lowered from its parent's, and is given no effort", async () => {
    const { updatedInput } = await claudeAt(enforcing(), 'default')({});
    expect(updatedInput).toEqual({ description: 'Fix the bug', prompt: 'Fix the bug.', model: 'sonnet' });
  });
});
