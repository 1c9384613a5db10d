// `report --history` on 1 GB of transcripts in Claude Code's shape, beside ccusage on the same files.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { Lab, Row } from './lab.ts';

const [FILES, TURNS] = [1000, 100];

export function history(lab: Lab): Row[] {
  const result = 'export function example(line) { return "a line of a file that the agent read"; }\n'.repeat(108);
  for (let file = 0; file < FILES; file++) {
    const agentId = `a${file}`;
    const common = {
      isSidechain: true,
      agentId,
      sessionId: `s${file >> 4}`,
      cwd: '/project',
      version: '2.1.358',
      timestamp: new Date(Date.now() - file * 6e5).toISOString(),
    };
    const lines = Array.from({ length: TURNS }, (_, turn) => {
      const usage = {
        input_tokens: 1000,
        cache_creation_input_tokens: 300,
        cache_read_input_tokens: 5000,
        output_tokens: 200,
      };
      const message = {
        id: `msg_${file}_${turn}`,
        role: 'assistant',
        model: file % 2 ? 'claude-opus-5-6' : 'claude-sonnet-5-6',
        content: [{ type: 'text', text: 'Reading.' }],
        usage,
      };
      const reply = { ...common, type: 'assistant', requestId: `req_${file}_${turn}`, effort: 'medium', message };
      return [
        reply,
        reply,
        { ...common, type: 'user', message: { role: 'user', content: [{ type: 'tool_result', content: result }] } },
      ];
    });
    lab.write(
      join(lab.home, `.claude/projects/-project/${common.sessionId}/subagents/agent-${agentId}.jsonl`),
      lines
        .flat()
        .map((line) => `${JSON.stringify(line)}\n`)
        .join(''),
    );
  }

  const peak = lab.write(
    join(lab.root, 'peak.cjs'),
    "process.on('exit', () => console.log(process.resourceUsage().maxRSS));",
  );
  const ours = [
    process.execPath,
    '-r',
    peak,
    join(lab.rungsHome, 'runtime/dist/rungs.cjs'),
    'report',
    '--history',
    '--json',
  ];
  const [, json = '', kib] = /^(.*)\n(\d+)\n$/s.exec(lab.run(ours)) ?? [];
  execFileSync('npm', ['install', '--silent', '--prefix', join(lab.root, 'peer'), 'ccusage@20.0.24'], {
    cwd: lab.root,
  });
  const peer = join(lab.root, 'peer/node_modules/.bin/ccusage');

  const theirs = [peer, 'daily', '--offline', '--json'];
  if (JSON.parse(lab.run(theirs)).totals.outputTokens !== FILES * TURNS * 200)
    throw new Error('ccusage did not count the same requests.');

  const times = lab.race({ ours: () => () => lab.run(ours), peer: () => () => lab.run(theirs) }, 3);
  const size = `${(JSON.parse(json).bytes / 1e9).toFixed(2)} GB`;
  return [
    {
      what: `report --history, ${size}, in ${Math.round(Number(kib) / 1024)} MB of memory`,
      ms: times.ours,
      ratio: times.ours / times.peer,
      against: '(ccusage)',
    },
    { what: `${lab.run([peer, '--version']).trim()}, daily --offline`, ms: times.peer, ratio: 1, against: '(ccusage)' },
  ];
}
