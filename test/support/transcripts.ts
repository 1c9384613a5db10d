// Small made-up transcripts, and their repricing.
import { openContext } from '../../ledger/context.ts';
import { conversationsIn } from '../../report/history.ts';
import { repricer } from '../../report/repricing.ts';
import { makeWorld } from './world.ts';

const TEST = 'pytest tests/test_sum.py';
const output = (green) =>
  green ? '1 passed in 0.01s' : 'FAILED tests/test_sum.py::test_sum - assert 1 == 2\n1 failed in 0.01s';

/** Lines a second apart. */
function journal() {
  const lines = [];
  let now = Date.UTC(2027, 0, 1);
  return {
    lines,
    add(line) {
      now += 1000;
      lines.push({ timestamp: new Date(now).toISOString(), ...line });
    },
    wait(minutes) {
      now += minutes * 60_000;
    },
  };
}

/** Runs `write` on the methods, each of which returns them all. */
function written(lines, write, methods) {
  const it = {};
  for (const [name, method] of Object.entries(methods))
    it[name] = (...args) => {
      method(...args);
      return it;
    };
  write(it);
  return lines.map((line) => `${JSON.stringify(line)}\n`).join('');
}

export function claudeLines(write) {
  const { lines, add, wait } = journal();
  let message = { model: 'claude-opus-5-6' };
  const line = (type, message, more) =>
    add({ type, uuid: `u${lines.length}`, sessionId: 's', cwd: '/project', message, ...more });
  const answer = (...content) => line('assistant', { ...message, content });
  function tool(name, input = {}, content = 'ok', is_error = false) {
    const id = `call_${lines.length}`;
    answer({ type: 'tool_use', id, name, input });
    line('user', { content: [{ type: 'tool_result', tool_use_id: id, content, is_error }] });
  }
  return written(lines, write, {
    wait,
    tool,
    on: (model) => Object.assign(message, { model }),
    prompt: (more) => line('user', { content: 'Go on.' }, more),
    request(read, write = 0, output = 0) {
      const usage = {
        cache_read_input_tokens: read,
        cache_creation_input_tokens: write,
        cache_creation: { ephemeral_1h_input_tokens: write },
      };
      const id = `msg_${lines.length}`;
      for (const output_tokens of [0, output]) {
        message = { ...message, id, usage: { ...usage, output_tokens } };
        answer({ type: 'text', text: 'Working.' });
      }
    },
    edit: () => tool('Edit', { file_path: '/project/sum.py' }),
    test: (green) => tool('Bash', { command: TEST }, `${green ? '' : 'Exit code 1\n'}${output(green)}`, !green),
    compact: (tokens) => line('user', { content: 'word'.repeat(tokens) }, { isCompactSummary: true }),
  });
}

/** As in a real rollout, a request's tokens follow the calls that it made. */
export function codexLines(write) {
  const { lines, add, wait } = journal();
  const options = { records: false, thread: 'a' };
  let total = 0;
  const event = (type, more) => add({ type: 'event_msg', payload: { type, ...more } });
  const item = (type, more) => add({ type: 'response_item', payload: { type, ...more } });
  const model = 'gpt-6.2-sol';
  add({ type: 'session_meta', payload: { id: 'a', cwd: '/project' } });
  return written(lines, write, {
    with: (more) => Object.assign(options, more),
    fork(id) {
      options.thread = id;
      const timestamp = lines.at(-1).timestamp;
      lines.unshift({
        timestamp,
        type: 'session_meta',
        payload: { id, timestamp, forked_from_id: 'a', cwd: '/project' },
      });
      wait(1);
    },
    prompt() {
      event('task_started', { turn_id: `${options.thread}${lines.length}` });
      add({ type: 'turn_context', payload: { model, effort: 'medium', cwd: '/project' } });
      event('user_message', { message: 'Go on.' });
    },
    request(input, read = 0, output = 0) {
      const usage = { input_tokens: input + read, cached_input_tokens: read, output_tokens: output };
      total += input + read + output;
      if (options.records) add({ type: 'token_usage_record', payload: { response_id: `r${total}`, model, usage } });
      const info = { total_token_usage: { total_tokens: total }, last_token_usage: usage };
      for (let n = 0; n < 2; n++) event('token_count', { info });
    },
    edit: () => event('patch_apply_end', { call_id: `e${lines.length}`, success: true, changes: { 'sum.py': {} } }),
    test(green) {
      const call_id = `c${lines.length}`;
      item('function_call', { call_id, name: 'exec_command', arguments: JSON.stringify({ cmd: TEST }) });
      const head = `Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code ${green ? 0 : 1}\nOutput:\n`;
      item('function_call_output', { call_id, output: head + output(green) });
    },
  });
}

export const reprice = (files, terms) => repriceIn(makeWorld({ git: false, files }), terms);

/** The conversations that have requests. Anything that cannot be read is an error. */
export async function repriceIn({ cwd, env }, terms = {}) {
  const skipped = [];
  const skip = (...what) => skipped.push(what);
  const one = repricer(await openContext(cwd, env), terms, skip);
  const all = [];
  for (const conversation of conversationsIn(env, 0, skip, true)) all.push(await one(conversation));
  if (skipped.length > 0) throw new Error(skipped.join('\n'));
  return all.filter(Boolean);
}
