// Makes the resident process fail at a chosen moment, from inside, and lists every such process that a client starts.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const FAULTS = {
  killed: "process.kill(process.pid, 'SIGKILL')",
  stopped: "process.kill(process.pid, 'SIGSTOP')",
  throwing: "throw new TypeError('planted')",
};

/** Each picks a request, and says whether the fault comes as it is read, in place of its answer, or after that. */
export const MOMENTS = {
  'a greeting': ['!it.hook_event_name && it.cwd', 'read'],
  'a spawn': ["it.hook_event_name === 'PreToolUse'", 'read'],
  'a spawn that it has recorded': ["it.hook_event_name === 'PreToolUse'", 'answer'],
  'a start': ["it.hook_event_name === 'SubagentStart'", 'read'],
  'a start that it has answered': ["it.hook_event_name === 'SubagentStart'", 'after'],
  "an agent's first tool call": ['Object.keys(it).length === 0', 'read'],
  'a stop': ["it.hook_event_name === 'SubagentStop'", 'read'],
  'the recorded stop of an agent that called no tool': ['/\\(b has ended/.test(it.last_assistant_message)', 'answer'],
  "a spawn's result": ["it.hook_event_name === 'PostToolUse'", 'read'],
};

/** `fault` is a statement. It strikes the first process, or `all` of them. */
export function plant(world, fault, [picks, when], { all = false } = {}) {
  const [script, pids, struck] = ['fault.cjs', 'pids', 'struck'].map((name) => join(world.root, name));
  world.write({
    [pids]: '',
    [struck]: '',
    [script]: `
const fs = require('node:fs');
if (process.argv.includes('serve') && require('node:worker_threads').isMainThread) {
  const isFirst = fs.readFileSync('${pids}', 'utf8') === '';
  fs.appendFileSync('${pids}', process.pid + ' ');
  let due = false;
  const strike = (when) => {
    if (!due || when !== '${when}') return;
    due = false;
    fs.appendFileSync('${struck}', '.');
    ${fault};
  };
  const { parse } = JSON;
  JSON.parse = (text) => {
    const it = parse(text);
    if (!(isFirst || ${all}) || !(it?.session_id || /^{("cwd":"[^"]*")?}$/.test(text)) || !(${picks})) return it;
    due = true;
    return new Proxy(it, { get: (_, key) => (strike('read'), it[key]) });
  };
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = (text) => (strike('answer'), write(text), strike('after'));
}`,
  });
  return {
    env: { NODE_OPTIONS: `--require ${script}` },
    pids: () => readFileSync(pids, 'utf8').split(' ').filter(Boolean),
    strikes: () => readFileSync(struck, 'utf8').length,
  };
}
