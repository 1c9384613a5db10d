// Inside the real Claude Code: how much later the mock API sees the next request with Rungs installed than without.
import { execFile } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { packageRoot } from '../base/home.ts';
import { type Lab, median, type Row } from './lab.ts';

const [CALLS, SESSIONS] = [25, 5];

/** The part of the tests' rig that is used here. */
interface Rig {
  claude: { mock(world: object, script: object): Promise<{ env: object; requests: { who?: string; at: number }[] }> };
  PINNED: string;
  sh(command: string): object;
  spawn(name: string, asked: object): object;
}

export async function claude(lab: Lab): Promise<Row[]> {
  const load = (name: string) => import(join(packageRoot, 'test/clients/rig', name));
  const rig: Rig = { ...(await load('claude.ts')), ...(await load('script.ts')) };
  const cwd = lab.repository('claude');
  const homeWith = (name: string, flags: string, table?: string) => {
    const home = join(lab.root, name);
    const rungs = [process.execPath, join(lab.root, 'package/dist/rungs.cjs')];
    if (table) lab.write(join(home, '.rungs/tiers.yaml'), table);
    lab.run(['env', `HOME=${home}`, ...rungs, ...`install --client claude --mode enforce ${flags}`.split(' ')]);
    return home;
  };
  const homes = {
    bare: join(lab.root, 'bare'),
    module: lab.home,
    hooks: homeWith('hooks-only', '--no-module'),
    ladder: homeWith('ladder', '--session ladder'),
    limited: homeWith('limited', '--yes', 'limits: { max_day_usd: 1000 }'),
  };
  mkdirSync(homes.bare);

  async function session(HOME: string) {
    const steps = (step: object) => Array.from({ length: CALLS }, () => step);
    // The client is slower to start an agent on a model other than its parent's, so every run does that.
    const asked = HOME === homes.bare ? { model: 'sonnet', effort: 'medium' } : {};
    const closers: (() => void)[] = [];
    const world = { env: lab.env, write() {}, defer: (close: () => void) => closers.push(close) };
    const { env, requests } = await rig.claude.mock(world, {
      main: [...steps(rig.sh('ls src')), ...steps(rig.spawn('w', asked))],
      w: [],
    });
    const running = promisify(execFile)(join(rig.PINNED, 'claude'), ['-p', '[[main]]', '--model', 'opus'], {
      cwd,
      env: { ...lab.env, ...env, HOME },
    });
    running.child.stdin?.end();
    await running.finally(() => closers.map((close) => close()));
    const gaps = requests.slice(1).map(({ who, at }, index) => ({ who, ms: at - (requests[index]?.at ?? 0) }));
    return {
      shell: gaps.slice(0, CALLS).map(({ ms }) => ms),
      spawn: gaps.filter(({ who }) => who === 'w').map(({ ms }) => ms),
    };
  }

  const runs: (Awaited<ReturnType<typeof session>> & { name: string })[] = [];
  const empty: number[] = [];
  for (let round = 0; round < SESSIONS; round++) {
    for (const [name, home] of Object.entries(homes)) runs.push({ name, ...(await session(home)) });
    empty.push(lab.race({}, 5).node);
  }
  const time = (name: string, kind: 'shell' | 'spawn') =>
    median(runs.flatMap((run) => (run.name === name ? run[kind] : [])));
  const row = (what: string, name: string, kind: 'shell' | 'spawn', target?: number): Row => {
    const ms = time(name, kind) - time('bare', kind);
    return { what, ms, ratio: ms / median(empty), target };
  };
  return [
    row('delay to a spawn', 'module', 'spawn', 0.5),
    row('delay to an unrelated shell command', 'module', 'shell', 0.17),
    row('the same with session: ladder', 'ladder', 'shell'),
    row('the same with max_day_usd', 'limited', 'shell'),
    row('delay to a spawn, without the module', 'hooks', 'spawn'),
    row('delay to an unrelated command, without the module', 'hooks', 'shell'),
  ];
}
