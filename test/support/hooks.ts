// The real hook process, fed payloads with no client.
import { claudeSamples } from '../../clients/claude/samples.ts';

let serial = 0;

export function hooksOf(world, { cwd = world.cwd, session = 'session', env } = {}) {
  const sample = claudeSamples(cwd, session);
  async function send(payload, ...args) {
    const input = typeof payload === 'string' ? payload : JSON.stringify(payload);
    const { stdout, stderr, code } = await world.rungs(['hook', 'claude', ...args], { input, env });
    if (code !== 0) throw new Error(stderr);
    const { hookSpecificOutput, systemMessage } = JSON.parse(stdout || '{}');
    return { ...hookSpecificOutput, systemMessage };
  }
  return {
    sample,
    send,
    spawn: (asked, parent) => send({ ...sample.spawn(`call-${++serial}`, asked), ...parent }),
    /** The payloads of one failed attempt, with the edit made at the right moment. */
    async fail({ each = send, prompt = 'Fix it' } = {}) {
      const id = ++serial;
      await each(sample.spawn(`call-${id}`, { prompt }));
      await each(sample.spawned(`call-${id}`, `agent-${id}`));
      await each(sample.start(`agent-${id}`));
      world.write({ [`${cwd}/code.js`]: String(id) });
      await each(sample.stop(`agent-${id}`, 'Done.', { model: 'claude-sonnet-5-6', effort: 'medium' }));
      await each(sample.ran(`test-${id}`, 'pytest -q', 1, 'FAILED test_a.py::test_one - assert 0\n1 failed in 0.01s'));
    },
  };
}
