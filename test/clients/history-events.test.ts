import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { history as claudeHistory } from '../../clients/claude/history.ts';
import { transcripts as claudeTranscripts } from '../../clients/claude/transcript.ts';
import { history as codexHistory } from '../../clients/codex/history.ts';
import { transcripts as codexTranscripts } from '../../clients/codex/transcript.ts';
import { makeWorld } from '../support/world.ts';
import { claude } from './rig/claude.ts';
import { codex, codexV1 } from './rig/codex.ts';
import { apiError, resume, say, sh, spawn, tool, until } from './rig/script.ts';

function readAll(history, world) {
  const skipped = [];
  const paths = history.conversations(world.env);
  const events = paths.flatMap((path) => [...history.events(path, (_, line, cause) => skipped.push([line, cause]))]);
  return { paths, events, skipped, told: events.map(tell), of: (kind) => events.filter((it) => it.kind === kind) };
}

/** An event in a few words. A sub-agent's are marked. */
function tell({ kind, agent, text, command, end, files, said, failed }) {
  const about = text ?? command ?? said?.trim() ?? files?.map((file) => file.split('/').at(-1)).join(' ');
  const how = end ? `= ${end.interrupted ? 'cut' : end.exit}` : failed && 'failed';
  return [agent && '>', kind, about, how].filter(Boolean).join(' ');
}

const fileOf = (world, agent) =>
  join(
    world.home,
    readdirSync(world.home, { recursive: true }).find((name) => name.endsWith(`${agent}.jsonl`)),
  );

describe('what the real clients write', () => {
  test('Claude Code: commands, edits, an agent that is resumed, and one that fails', async () => {
    const world = makeWorld({ files: { 'lib/keep': '' } });
    const script = {
      main: [
        sh('cd lib && echo one'),
        sh('cd ..'),
        sh('echo late; exit 4', { run_in_background: true }),
        until('exit code 4'),
        spawn('w', { model: 'haiku', effort: 'low', tag: 'task:sum' }),
        resume('w', 'again'),
        spawn('w', { type: 'unheard-of' }),
        spawn('broken'),
      ],
      w: [tool('Write', { file_path: join(world.cwd, 'new.txt'), content: 'a' }), sh('echo two; exit 3'), say('ok')],
      again: [sh('true')],
      broken: [apiError()],
    };
    await claude.run(world, script, { allow: ['Bash', 'Write'] });
    const { paths, events, told, of, skipped } = readAll(claudeHistory, world);

    expect([paths.length, skipped]).toEqual([1, []]);
    expect(told).toEqual([
      'prompt [[main]]',
      'ran cd lib && echo one = 0',
      'ran cd .. = 0',
      'ran echo late; exit 4 = 4',
      ...['spawn', 'spawned', '> start', '> edit new.txt', '> ran echo two; exit 3 = 3', '> stop (w has ended) ok'],
      ...['resume', '> start', '> ran true = 0', '> stop (again has ended)'],
      ...['spawn', 'spawned failed'],
      ...['spawn', 'spawned', '> start', '> stop failed'],
    ]);
    const parent = { model: 'claude-opus-5-6', effort: 'high' };
    const child = { model: 'claude-haiku-5-5', effort: 'low' };
    expect(of('ran').slice(0, 4)).toMatchObject([
      { cwd: world.cwd, acting: parent, branch: 'main' },
      { cwd: join(world.cwd, 'lib') },
      { end: { output: expect.stringContaining('late') } },
      { acting: child, end: { output: 'two' } },
    ]);
    expect(of('spawn')[0]).toMatchObject({ parent, asked: { model: 'haiku' }, tags: { task: 'sum' }, canAsk: true });
    expect(of('stop')[0].ran).toEqual(child);
    expect(events.filter((it) => 'transcript' in it || 'pid' in it)).toEqual([]);

    const { child: agent } = of('spawned')[0];
    expect(claudeHistory.work(fileOf(world, agent), agent)).toEqual({
      edited: [join(world.cwd, 'new.txt')],
      commands: ['echo two; exit 3', 'true'].map((line) => ({ line, cwd: world.cwd })),
      said: expect.stringContaining('(again has ended)'),
    });
    expect(claudeTranscripts.prompts(paths[0])).toBe('[[main]]');
    expect(claudeTranscripts.prompts(fileOf(world, agent))).toBe('[[w]]  [task:sum]');
  });

  test.each([
    ['a fork', { type: 'fork' }, { env: { CLAUDE_CODE_FORK_SUBAGENT: '1' } }],
    ['an agent that hands its report back', {}, { mode: 'auto' }],
  ])('Claude Code: %s', async (_, terms, options) => {
    const world = makeWorld();
    await claude.run(world, { main: [sh('echo a'), spawn('w', terms)], w: [sh('echo b'), say('ok')] }, options);
    const { told, of } = readAll(claudeHistory, world);
    expect(told.slice(2)).toEqual(['spawn', 'spawned', '> start', '> ran echo b = 0', '> stop (w has ended) ok']);
    const { agent } = of('stop')[0];
    expect(claudeHistory.work(fileOf(world, agent), agent)).toEqual({
      edited: [],
      commands: [{ line: 'echo b', cwd: world.cwd }],
      said: '(w has ended) ok',
    });
    expect(claudeTranscripts.prompts(fileOf(world, agent))).toBe('[[w]]');
  });

  test.each([
    ['v2 agents and cells', codex, {}, 'w'],
    ['v1 agents and direct calls', codexV1, { fork_context: true }, '[[w]]\n\n[[again]] Go on.'],
  ])('Codex: %s', async (_, client, terms, given) => {
    const world = makeWorld();
    const patch = "apply_patch <<'E'\n*** Begin Patch\n*** Add File: new.txt\n+a\n*** End Patch\nE";
    await client.run(world, {
      main: [sh('echo one; exit 3'), spawn('w', terms), resume('w', 'again')],
      w: [sh(patch), sh('sleep 1; echo late', { yieldMs: 250 }), sh('sleep 2'), say('ok')],
      again: [sh('sleep 60', { yieldMs: 250 })],
    });
    const { paths, told, of, skipped } = readAll(codexHistory, world);

    expect([paths.length, skipped]).toEqual([1, []]);
    expect(told.filter((it) => !/sleep 60|apply_patch/.test(it))).toEqual([
      'prompt [[main]]',
      'ran echo one; exit 3 = 3',
      ...['spawn', 'spawned', '> start', '> edit new.txt', '> ran sleep 1; echo late = 0', '> ran sleep 2 = 0'],
      ...['> stop (w has ended) ok', 'resume', '> stop (again has ended)'],
    ]);
    const [model, effort] = client.parent.split('/');
    const { child: agent } = of('spawned')[0];
    expect(of('ran')[0]).toMatchObject({
      call: expect.stringMatching(/^(item_1_0|exec-.+)$/),
      cwd: world.cwd,
      branch: 'main',
      acting: { model, effort },
    });
    expect(of('ran').find(({ command }) => command.includes('late')).end.output).toBe('late\n');
    expect(of('resume')[0].target).toBe(agent);
    expect(new Set(of('stop').map(({ turn }) => turn)).size).toBe(2);

    expect(codexHistory.work(fileOf(world, agent), agent)).toEqual({
      edited: [join(world.cwd, 'new.txt')],
      commands: [patch, 'sleep 1; echo late', 'sleep 2', 'sleep 60'].map((line) => ({ line, cwd: world.cwd })),
      said: expect.stringContaining('(again has ended)'),
    });
    expect(codexTranscripts.prompts(paths[0])).toBe('[[main]]');
    expect(codexTranscripts.prompts(fileOf(world, agent))).toBe(given);
  });
});

const second = (at) => new Date(Date.UTC(2026, 0, 1, 0, 0, at)).toISOString();
const jsonl = (lines, common = {}) =>
  lines
    .flat(2)
    .map((line, at) =>
      typeof line === 'string' ? line : JSON.stringify({ timestamp: second(at), ...common, ...line }),
    )
    .join('\n');

function readFiles(history, files) {
  const world = makeWorld({ git: false, files });
  return readAll(history, world);
}

describe('older Claude Code', () => {
  const MAIN = '~/.claude/projects/p/s.jsonl';
  const file = (...lines) => jsonl(lines, { sessionId: 's', cwd: '/p' });
  const old = (...lines) => readFiles(claudeHistory, { [MAIN]: file(...lines) });
  const user = (content, more) => ({ type: 'user', message: { content }, ...more });
  const speaks = (block) => ({ type: 'assistant', message: { model: 'm', content: [block] } });
  const uses = (id, name, input) => speaks({ type: 'tool_use', id, name, input });
  const result = (id, content, toolUseResult, is_error) =>
    user([{ type: 'tool_result', tool_use_id: id, content, is_error }], { toolUseResult });
  const bash = (id, command, text = '', isError = false) => [
    uses(id, 'Bash', { command }),
    result(id, text, undefined, isError),
  ];
  const note = (id, rest) => `<task-notification>\n<task-id>${id}</task-id>${rest}</task-notification>`;
  const task = uses('t', 'Task', { description: 'Look', prompt: 'Find it.' });
  const done = result('t', 'Found.', { status: 'completed', agentId: 'a', content: [{ text: 'Found.' }] });
  const inner = [user('Find it.'), ...bash('b', 'ls')];
  const progress = inner.map((message) => ({
    type: 'progress',
    parentToolUseID: 't',
    data: { type: 'agent_progress', agentId: 'a', message },
  }));
  const chained = inner.map((line, at) => ({ ...line, isSidechain: true, uuid: `u${at}`, parentUuid: `u${at - 1}` }));
  const ownFile = file(inner.map((line) => ({ ...line, isSidechain: true, agentId: 'a' })));

  test.each([
    ['progress lines', { [MAIN]: file(task, progress, done) }],
    ['lines with no id', { [MAIN]: file(task, chained, result('t', 'Found.')) }],
    ['a file beside its parent', { [MAIN]: file(task, {}, {}, done), '~/.claude/projects/p/agent-a.jsonl': ownFile }],
    [
      'both a file and progress lines',
      { [MAIN]: file(task, progress, done), '~/.claude/projects/p/s/subagents/agent-a.jsonl': ownFile },
    ],
  ])("an agent's work is told once from %s", (_, files) => {
    expect(readFiles(claudeHistory, files).told).toEqual([
      'spawn',
      'spawned',
      '> start',
      '> ran ls = 0',
      '> stop Found.',
    ]);
  });

  test('an agent with no parent is a conversation', () => {
    const { told } = readFiles(claudeHistory, { '~/.claude/projects/p/s/subagents/agent-a.jsonl': ownFile });
    expect(told).toEqual(['prompt Find it.', 'ran ls = 0']);
  });

  test('background work ends when its notification is queued, or when a look finds it over', () => {
    const agentDone = note('a', '<status>completed</status><result>Found <b>.</result>');
    const { told, of } = old(
      [task, result('t', '', { status: 'async_launched', agentId: 'a' })],
      bash('b1', 'slow', 'Command running in background with ID: x1.'),
      bash('b2', 'server', 'Command running in background with ID: x2.'),
      { type: 'queue-operation', operation: 'enqueue', content: agentDone },
      user(note('x1', '<status>failed</status><summary>Background command "a" failed with exit code 2</summary>')),
      uses('o', 'TaskOutput', { task_id: 'x1' }),
      result('o', '<status>failed</status><exit_code>2</exit_code><output>\nit broke\n</output>'),
      [uses('k', 'KillShell', { shell_id: 'x2' }), result('k', '')],
      user(agentDone),
    );
    expect(told).toEqual(['spawn', 'spawned', '> start', '> stop Found <b>.', 'ran slow = 2', 'ran server = cut']);
    expect(of('ran')[0]).toMatchObject({ call: 'b1', end: { output: 'it broke' } });
  });

  test('a teammate stops when it idles after speaking, however late its parent hears', () => {
    const from = (body) => `<teammate-message teammate_id="ann">\n${body}\n</teammate-message>`;
    const idle = (at) => from(JSON.stringify({ type: 'idle_notification', timestamp: second(at) }));
    const { told, of } = old(
      [task, result('t', '', { status: 'teammate_spawned', agent_id: 'ann@team', name: 'ann' })],
      bash('b', 'ls'),
      user([idle(1), from('First.'), idle(2)].join('\n')),
      uses('m', 'SendMessage', { type: 'message', recipient: 'ann', content: 'More.' }),
      user([from('Second.'), idle(6)].join('\n')),
      uses('q', 'SendMessage', { type: 'shutdown_request', recipient: 'ann' }),
    );
    expect(told.slice(2)).toEqual(['> start', '> stop First.', 'ran ls = 0', 'resume', '> start', '> stop Second.']);
    expect(of('resume')[0].target).toBe('ann@team');
  });

  test('refused, interrupted and failed calls give no result and no edit', () => {
    const { told } = old(
      bash('b1', 'refused', 'A hook says no: 1 test failed', true),
      bash('b2', 'stopped', 'Exit code 1\n[Request interrupted by user for tool use]', true),
      uses('b3', 'Bash', { command: 'unanswered' }),
      [uses('e', 'Edit', { file_path: 'a' }), result('e', 'No match.', undefined, true)],
    );
    expect(told).toEqual(['ran stopped = cut']);
  });

  test('only what the person typed is a prompt', () => {
    const { paths, of } = old(
      user('First.'),
      user([{ text: '<ide_opened_file>a</ide_opened_file>' }, { text: 'Fix it.<system-reminder>b</system-reminder>' }]),
      user('<command-name>/review</command-name>\n<command-args>all</command-args>'),
      user('The text of the command.', { isMeta: true }),
      user('What came before.', { isCompactSummary: true }),
      user('<local-command-stdout>c</local-command-stdout>'),
      user('On a timer.', { origin: { kind: 'scheduled-trigger' } }),
      { type: 'attachment', attachment: { type: 'queued_command', prompt: 'And this.' } },
    );
    expect(of('prompt').map(({ text }) => text)).toEqual(['First.', 'Fix it.', '/review all', 'And this.']);
    expect(claudeTranscripts.prompts(paths[0])).toBe('Fix it.\n\n/review all\n\nAnd this.');
  });

  test('a file from Windows, with repeated and damaged lines', () => {
    const lines = [user('Go.', { uuid: 'u' }), uses('e', 'Edit', { file_path: 'src\\a.ts' }), result('e', '')];
    const text = jsonl([lines, ['plain text', '[1]', '{"type":"user",}'], lines, bash('b', 'ls'), '{"type":"progr'], {
      cwd: 'C:\\work',
    });
    const { told, of, skipped } = readFiles(claudeHistory, { [MAIN]: `\uFEFF${text.replaceAll('\n', '\r\n')}` });
    expect(told).toEqual(['prompt Go.', 'edit a.ts', 'ran ls = 0']);
    expect(of('edit')[0]).toMatchObject({ session: 's', cwd: 'C:/work', files: ['C:/work/src/a.ts'] });
    expect(skipped.map(([line]) => line)).toEqual([4, 5, 6, 12]);
  });
});

describe('older Codex', () => {
  const line = (type, payload) => ({ type, payload });
  const head = (meta, cwd = '/p') => [
    line('session_meta', { cwd, ...meta }),
    line('turn_context', { cwd, model: 'm' }),
  ];
  const old = (...lines) =>
    readFiles(codexHistory, { '~/.codex/sessions/a.jsonl': jsonl([head({ id: 's' }), lines.flat()]) });
  const answer = (call_id, output) => line('response_item', { type: 'function_call_output', call_id, output });
  const call = (call_id, name, input, output) => [
    line('response_item', { type: 'function_call', call_id, name, arguments: JSON.stringify(input) }),
    answer(call_id, output),
  ];
  const printed = (...texts) =>
    ['Script completed\nWall time 1 seconds\nOutput:\n', ...texts].map((text) => ({ text }));
  const cell = (call_id, input, output) => [
    line('response_item', { type: 'custom_tool_call', call_id, name: 'exec', input }),
    answer(call_id, output),
  ];
  const chunk = (state, output) => `Chunk ID: 1\nWall time: 1 seconds\nProcess ${state}\nOutput:\n${output}`;
  const ends = ({ of }) => of('ran').map(({ call, command, end }) => [call, command, end.exit, end.output]);

  test('a polled command keeps the id of the call that began it', () => {
    const first = call(
      'a',
      'exec_command',
      { cmd: 'slow', workdir: 'lib' },
      chunk('running with session ID 7', 'one '),
    );
    const read = old(
      first,
      call('b', 'shell', { command: ['bash', '-lc', 'ls'] }, '{"output":"x","metadata":{"exit_code":0}}'),
      call('c', 'write_stdin', { session_id: 7 }, chunk('exited with code 1', 'two')),
      call('d', 'exec_command', { cmd: 'refused' }, 'exec_command failed: not allowed'),
      call('e', 'exec_command', { cmd: 'stopped' }, 'aborted by user'),
      first,
    );
    expect(read.told).toEqual(['ran ls = 0', 'ran slow = 1', 'ran stopped = cut']);
    expect(read.of('ran')[1]).toMatchObject({ call: 'a', cwd: '/p/lib', end: { output: 'one two' } });
  });

  test("a shortened record of a command's end serves only if no answer follows", () => {
    const aggregated_output = 'a…9 chars truncated…z';
    const record = (call_id) =>
      line('event_msg', { type: 'exec_command_end', call_id, exit_code: 1, aggregated_output });
    const [begun, answered] = call('a', 'exec_command', { cmd: 'one' }, chunk('exited with code 1', 'a to z'));
    const unpolled = call('b', 'exec_command', { cmd: 'two' }, chunk('running with session ID 7', ''));
    expect(ends(old(begun, record('a'), answered, unpolled, record('b')))).toEqual([
      ['a', 'one', 1, 'a to z'],
      ['b', 'two', 1, aggregated_output],
    ]);
  });

  test('cells are read for their commands, whatever they print', () => {
    const two = `const cmd = 'a' + 'b'; (await Promise.all([tools.exec_command({cmd}), tools.exec_command({cmd: \`c \${cmd}\`})])).forEach(text)`;
    const read = old(
      cell('x', two, printed('{"exit_code":0,"output":"1"}', '{"session_id":9,"output":"2"}')),
      cell('y', 'text(await tools.write_stdin({session_id: 9}))', 'Script running with cell ID 4\nOutput:\n'),
      call('w', 'wait', { cell_id: '4' }, printed('{"exit_code":5}', '3')),
      cell('z', 'text((await tools.exec_command({cmd: "bare"})).output)', printed('4')),
      cell('n', 'const r = await tools.exec_command({cmd: "noted"}); text(r.output)', printed('5', 'EXIT=2')),
      cell('u', 'text((await tools.exec_command({cmd: "unfinished", yield_time_ms: 500})).output)', printed('6')),
      cell('s', 'tools.exec_command({cmd: "unparsed"', 'Script failed\nOutput:\n'),
    );
    expect(ends(read).slice(0, 4)).toEqual([
      ['x', 'ab', 0, '1'],
      ['x/1', 'c ab', 5, '23'],
      ['z', 'bare', undefined, '4'],
      ['n', 'noted', 2, '5'],
    ]);
    expect(read.told.slice(4)).toEqual(['ran unfinished = cut']);
  });

  test('a patch is one edit, if it applies', () => {
    const success = 'Exit code: 0\nOutput:\nSuccess. Updated the following files:\nM src\\a.ts\nA b.ts\n';
    const [begun, answered] = call('b', 'apply_patch', {}, success);
    const record = line('event_msg', {
      type: 'patch_apply_end',
      call_id: 'b',
      success: true,
      changes: { 'D:\\c': {} },
    });
    const lines = [call('a', 'apply_patch', {}, success), begun, record, answered, call('c', 'apply_patch', {}, 'No.')];
    const { of } = readFiles(codexHistory, { '~/.codex/sessions/a.jsonl': jsonl([head({ id: 's' }, 'C:\\w'), lines]) });
    expect(of('edit').map(({ files }) => files)).toEqual([['C:/w/src/a.ts', 'C:/w/b.ts'], ['D:/c']]);
  });

  test('an agent with no rollout stops where its parent hears of it', () => {
    const status = '{"status":{"k":{"completed":"Done."}}}';
    const { told } = old(
      cell('a', 'text(await tools.multi_agent_v1__spawn_agent({message: "Look."}))', printed('{"agent_id":"k"}')),
      call('b', 'wait_agent', {}, status),
      call('c', 'send_input', { target: 'k' }, '{}'),
      call('d', 'wait_agent', {}, status),
      call('e', 'close_agent', { target: 'k' }, '{"previous_status":{"completed":"Done."}}'),
      call('f', 'spawn_agent', { message: 'More.' }, 'Too many agents.'),
    );
    expect(told.join()).toBe('spawn,spawned,> start,> stop Done.,resume,> stop Done.,spawn,spawned failed');
  });

  test("a fork's copy of its parent is told only if the parent is gone", () => {
    const id = (time) => `0190000${time}-0000-7000-8000-000000000000`;
    const turn = (time) => line('event_msg', { type: 'task_started', turn_id: id(time) });
    const ran = (cmd) => call(cmd, 'exec_command', { cmd }, chunk('exited with code 0', ''));
    const shared = [head({ id: id(1) }), turn(2), ran('before')];
    const source = { subagent: { thread_spawn: { parent_thread_id: id(1) } } };
    const meta = line('session_meta', { id: id(3), forked_from_id: id(1), source });
    const stop = line('event_msg', { type: 'task_complete', turn_id: id(4), last_agent_message: 'Done.' });
    const fork = { '~/.codex/sessions/b.jsonl': jsonl([meta, shared, turn(4), ran('after'), stop]) };
    const parent = jsonl([shared, call('s', 'spawn_agent', { message: 'Go.' }, `{"agent_id":"${id(3)}"}`)]);

    expect(readFiles(codexHistory, fork).told).toEqual(['ran before = 0', 'ran after = 0']);
    expect(readFiles(codexHistory, { ...fork, '~/.codex/archived_sessions/a.jsonl': parent }).told.join()).toBe(
      'ran before = 0,spawn,spawned,> start,> ran after = 0,> stop Done.',
    );
  });
});

test.each([
  ['Claude Code', claudeHistory, claudeTranscripts],
  ['Codex', codexHistory, codexTranscripts],
])('%s: a transcript that is missing, or is a folder, is reported and throws nothing', (_, history, transcripts) => {
  const world = makeWorld({ git: false });
  expect(history.conversations(world.env)).toEqual([]);
  for (const path of [join(world.cwd, 'gone.jsonl'), world.cwd]) {
    const skipped = [];
    expect([...history.events(path, (...args) => skipped.push(args))]).toEqual([]);
    expect(skipped).toEqual([[path, undefined, expect.any(String)]]);
    expect([history.work(path, 'a'), transcripts.prompts(path)]).toEqual([undefined, '']);
  }
});
