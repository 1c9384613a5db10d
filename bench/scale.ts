// Every hook event in both clients, and the commands, on ledgers from ten receipts to a million.
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { placeOf } from '../base/repository.ts';
import { columns, print } from '../cli/output.ts';
import { claudeSamples } from '../clients/claude/samples.ts';
import { ledgerFile } from '../ledger/ledger.ts';
import { CLIENTS, type ClientName } from '../table/names.ts';
import { type Lab, ROUNDS, type Row } from './lab.ts';
import { fillLedger, RED, transcriptFor } from './ledgers.ts';

const SIZES = [
  [10, 1],
  [1e5, 1],
  [1e5, 1e4],
  [1e6, 1],
  [1e6, 1e4],
] as const;
const QUICK = [
  'status --short',
  'status',
  'mode',
  'tiers',
  'claim-fix',
  'guard -- true',
  'guard gate',
  'guard reconcile',
  'verify criteria.yaml',
  'explain --spawn',
  'install --client codex --dry-run',
];
/** Their job is the whole ledger. */
const WHOLE = ['status --all', 'log -n 20', 'report', 'report --html ../page.html', 'explain'];

type Jobs = Record<string, (round: number) => () => unknown>;

export function scale(lab: Lab): Row[] {
  const ratios = new Map<string, string[]>();
  const rows: Row[] = [];
  for (const [receipts, tasks] of SIZES) {
    const cwd = lab.repository(`scale-${receipts}-${tasks}`);
    lab.write(join(cwd, 'criteria.yaml'), '- { id: a, text: Reads well }');
    fillLedger(lab, cwd, receipts, tasks);
    const command = (line: string) => () => lab.run([lab.rungs, ...line.split(' ')], cwd);
    const cold = timed(command('status'));

    const commands = QUICK.map((line) => [
      line,
      (round: number) => (line.endsWith('true') ? command(`${line} ${round}`) : command(line)),
    ]);
    const jobs: Jobs = Object.assign(
      {},
      ...CLIENTS.map((client) => events(lab, client, cwd)),
      Object.fromEntries(commands),
    );
    const { node = 0, ...times } = lab.race(jobs, Math.min(ROUNDS, 9));
    const once = WHOLE.map((line) => [line, timed(command(line))] as const);
    for (const [name, ms] of [
      ...Object.entries(times),
      ...once,
      ['the first run after a cache is lost', cold] as const,
    ]) {
      ratios.set(name, [...(ratios.get(name) ?? []), (ms / node).toFixed(ms / node < 10 ? 2 : 0)]);
    }
    if (receipts === 1e6) rows.push(...spawnAtSize(lab, cwd, `1,000,000 receipts in ${tasks.toLocaleString('en')}`));
    rmSync(ledgerFile(lab.rungsHome, placeOf(cwd).repo));
  }
  const head = ['receipts / tasks', ...SIZES.map((size) => size.map((n) => n.toLocaleString('en')).join(' / '))];
  print(`\n${columns([head, ...[...ratios].map(([name, all]) => [name, ...all])])}`);
  return rows;
}

function timed(job: () => unknown): number {
  const start = performance.now();
  job();
  return performance.now() - start;
}

/** One attempt's events, in their order. */
function events(lab: Lab, client: ClientName, cwd: string): Jobs {
  const sample = claudeSamples(cwd, client);
  const own = client === 'codex' ? { model: 'gpt-6.2-sol', agent_type: 'default' } : {};
  const tool = (claude: string, codex: string) => ({ tool_name: client === 'codex' ? codex : claude });
  const job = (moment: string, make: (id: string) => object) => (round: number) => {
    const id = `${client}-${round}`;
    const input = JSON.stringify({ ...make(id), ...own, ...(client === 'claude' && transcriptFor(lab, id)) });
    return () => lab.run([lab.hook, client, moment], cwd, input);
  };
  const all = {
    'session start': job('session', () => sample.session('SessionStart')),
    spawn: job('spawn', (id) => ({ ...sample.spawn(id), ...tool('Agent', 'spawn_agent') })),
    'after a spawn': job('after', (id) => ({
      ...sample.spawned(id, id),
      ...tool('Agent', 'spawn_agent'),
      ...(client === 'codex' && { tool_response: JSON.stringify({ agent_id: id }) }),
    })),
    'agent start': job('start', (id) => sample.start(id)),
    'message to an agent': job('resume', (id) => ({
      ...sample.spawn(`to-${id}`, { to: id, target: id }),
      ...tool('SendMessage', 'followup_task'),
    })),
    'agent stop': job('stop', (id) => sample.stop(id, 'Done.', {})),
    'before a test': job('shell', (id) => sample.shell(`test-${id}`, 'pytest')),
    'after a test': job('ran', (id) => sample.ran(`test-${id}`, 'pytest', 0, RED.replace(/.*\n1 failed, /, ''))),
    'a launch line': job('shell', (id) => sample.shell(`launch-${id}`, 'claude --model opus -p x')),
    'an unrelated command': job('shell', (id) => sample.shell(`ls-${id}`, 'ls -la')),
    'word of background work': job('prompt', () =>
      client === 'claude'
        ? { ...sample.session('Stop'), hook_event_name: 'UserPromptSubmit', prompt: '<task-notification>' }
        : {},
    ),
    'end of a turn': job('session', () => sample.session('SessionEnd')),
  };
  const sent = Object.entries(all).filter(([name]) => client === 'claude' || name !== 'word of background work');
  return Object.fromEntries(sent.map(([name, run]) => [`${client}: ${name}`, run]));
}

function spawnAtSize(lab: Lab, cwd: string, size: string): Row[] {
  const sample = claudeSamples(cwd, 'at-size');
  const send = (moment: string, payload: object, ...before: string[]) =>
    lab.run([...before, lab.hook, 'claude', moment], cwd, JSON.stringify(payload));
  const spawn = (task: (round: number) => string) => (round: number) => {
    send('session', sample.session('Stop'));
    return () => send('spawn', sample.spawn(`${task(round)}-${round}`, { prompt: `[task:${task(round)}]` }));
  };
  const { node, same, other } = lab.race({
    same: spawn(() => 'main'),
    other: spawn((round) => `task-${round * 97 + 1}`),
  });

  const peak = lab.write(
    join(lab.root, 'peak.cjs'),
    "process.on('exit', () => console.log('\\n' + process.resourceUsage().maxRSS));",
  );
  const kib = send(
    'spawn',
    sample.spawn('memory', { prompt: '[task:task-5]' }),
    'env',
    `NODE_OPTIONS=--require ${peak}`,
  )
    .trim()
    .split('\n')
    .at(-1);
  mkdirSync(`${ledgerFile(lab.rungsHome, placeOf(cwd).repo)}.lock`);
  const waited = timed(() => send('spawn', sample.spawn('after-a-death')));
  return [
    { what: `spawn hook, ${size}`, ms: same, ratio: same / node, target: 1.5 },
    {
      what: `the same for a task not used lately, in ${Math.round(Number(kib) / 1024)} MB`,
      ms: other,
      ratio: other / node,
      target: 1.5,
    },
    {
      what: "the same just after a lock holder's death",
      ms: waited,
      ratio: waited / 1000,
      against: '(one second)',
      target: 4,
    },
  ];
}
