// `report --history` beside ccusage, on the same transcripts: a folder's, or 100 MB of made-up ones.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { totalTokens } from '../ladder/spend.ts';
import type { PastSummary } from '../report/past-summary.ts';
import { type Lab, median, type Row } from './lab.ts';
import { copyInto } from './transcripts.ts';

const [ROUNDS, COPIES, MAX_MB] = [3, 10, 300];

export function history(lab: Lab, folder = madeUp(lab)): Row[] {
  copyInto(folder, lab.home, 0);
  execFileSync('npm', ['install', '--silent', '--prefix', join(lab.root, 'peer'), 'ccusage@20.0.24'], {
    cwd: lab.root,
  });
  const peer = join(lab.root, 'peer/node_modules/.bin/ccusage');
  const peak = lab.write(
    join(lab.root, 'peak.cjs'),
    "if (require('worker_threads').isMainThread) process.on('exit', () => console.log(process.resourceUsage().maxRSS));",
  );

  /** The shell's `times` ends with the user and system time of all that it started. */
  function timed(argv: string[]) {
    const start = performance.now();
    const lines = lab
      .run(['sh', '-c', '"$@" && times', 'sh', ...argv])
      .trimEnd()
      .split('\n');
    const ms = performance.now() - start;
    const used = [...(lines.at(-1) ?? '').matchAll(/(\d+)m([\d.]+)s/g)];
    const cpu = used.reduce((sum, [, minutes, seconds]) => sum + 60_000 * Number(minutes) + 1000 * Number(seconds), 0);
    return { ms, cpu, lines: lines.slice(0, -2) };
  }
  function theirs() {
    const { lines, ...times } = timed([peer, 'daily', '--offline', '--json']);
    return { ...times, tokens: Number(JSON.parse(lines.join('')).totals.totalTokens) };
  }
  function next() {
    const rungs = [process.execPath, '-r', peak, join(lab.rungsHome, 'runtime/dist/rungs.cjs')];
    const { lines, ...times } = timed([...rungs, 'report', '--history', '--json', '--since', '2020-01-01']);
    const mb = Math.round(Number(lines.pop()) / 1024);
    const past: PastSummary & { bytes: number } = JSON.parse(lines.join(''));
    const tokens = past.total_by_model.reduce((sum, it) => sum + totalTokens(it.tokens), 0);
    return { ...times, mb, tokens, size: `${Math.round(past.bytes / 1e6)} MB, ${tokens} tokens` };
  }
  function first() {
    rmSync(join(lab.rungsHome, 'cache/history'), { recursive: true, force: true });
    return next();
  }

  // They take turns, so that all meet the same noise.
  const round = () => ({ peer: theirs(), first: first(), next: next() });
  const rounds = Array.from({ length: ROUNDS }, round);
  for (let copy = 1; copy < COPIES; copy++) copyInto(folder, lab.home, copy);
  const large = round();

  const row = (what: string, who: keyof typeof large, target?: number, all = rounds): Row[] =>
    (['ms', 'cpu'] as const).map((clock) => {
      const of = (name: typeof who) => median(all.map((it) => it[name][clock]));
      const times = { ms: of(who), ratio: of(who) / of('peer'), against: '(ccusage)' };
      return clock === 'ms' ? { what, ...times, target } : { what: '  its CPU time', ...times };
    });
  const memory = (mb: number) => `in ${mb} MB of memory (target ${MAX_MB}: ${mb < MAX_MB ? 'met' : 'MISSED'})`;
  return [
    ...row(`${lab.run([peer, '--version']).trim()}, daily --offline: ${rounds[0]?.peer.tokens} tokens`, 'peer'),
    ...row(`report --history, first run: ${rounds[0]?.first.size}`, 'first', 4),
    ...row('the next run', 'next', 0.5),
    ...row(`first run on ${large.first.size}, ${memory(large.first.mb)}`, 'first', undefined, [large]),
    ...row(`the next run, ${memory(large.next.mb)}`, 'next', undefined, [large]),
  ];
}

const [FILES, TURNS] = [100, 100];

/** Sub-agents in Claude Code's shape that only read files, which is far less work than a real conversation. */
function madeUp(lab: Lab): string {
  const folder = join(lab.root, 'made-up');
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
      join(folder, `${common.sessionId}/subagents/agent-${agentId}.jsonl`),
      lines
        .flat()
        .map((line) => `${JSON.stringify(line)}\n`)
        .join(''),
    );
  }
  return folder;
}
