// A throwaway home with the packed package installed, and a way to time commands against each other.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { packageRoot } from '../base/home.ts';

export type Lab = ReturnType<typeof openLab>;

export interface Row {
  what: string;
  ms: number;
  ratio: number;
  /** What the ratio is to, if not to an empty Node script. */
  against?: string;
  target?: number;
}

export const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 31);

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

export function openLab() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'rungs-bench-')));
  process.once('exit', () => rmSync(root, { recursive: true, force: true }));
  const home = join(root, 'home');
  const env = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, HOME: home, TMPDIR: root };

  function write(path: string, text: string): string {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    return path;
  }
  function run([program = '', ...args]: string[], cwd = root, input = ''): string {
    const { status, stdout, stderr } = spawnSync(program, args, {
      cwd,
      env,
      input,
      encoding: 'utf8',
      maxBuffer: 1 << 30,
    });
    if (status !== 0) throw new Error(`${program} ${args.join(' ')} exited with ${status}: ${stderr}`);
    return stdout;
  }
  function repository(name: string, files = 20): string {
    const cwd = join(root, name);
    for (let n = 0; n < files; n++) write(join(cwd, `src/part-${n >> 5}/file-${n}.js`), `export const n = ${n};\n`);
    for (const args of ['init -qb main', 'add -A', 'commit -qm start']) run(['git', ...args.split(' ')], cwd);
    // Git looks inside every file that is no older than its index.
    run(['sh', '-c', 'sleep 1; git status'], cwd);
    return cwd;
  }

  write(join(home, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n');
  const tarball = execFileSync('npm', ['pack', '--silent', '--pack-destination', root], {
    cwd: packageRoot,
    encoding: 'utf8',
  });
  run(['tar', 'xzf', tarball.trim().split('\n').at(-1) ?? '']);
  for (const client of ['claude', 'codex']) {
    run([
      process.execPath,
      join(root, 'package/dist/rungs.cjs'),
      'install',
      '--client',
      client,
      '--mode',
      'enforce',
      '--yes',
    ]);
  }
  const rungsHome = join(home, '.rungs');
  const empty = [process.execPath, write(join(root, 'empty.js'), '')];

  /** The median time of each job. They take turns, so that all meet the same noise. A job's own set-up is not timed. */
  function race<K extends string>(
    jobs: Record<K, (round: number) => () => unknown>,
    rounds = ROUNDS,
  ): Record<K | 'node', number> {
    const all = Object.entries({ node: (_: number) => () => run(empty), ...jobs }).map(([name, job]) => ({
      name,
      job,
      times: [] as number[],
    }));
    for (let round = 0; round < rounds + 2; round++) {
      for (const { job, times } of all) {
        const timed = job(round);
        const start = performance.now();
        timed();
        if (round >= 2) times.push(performance.now() - start);
      }
    }
    return Object.fromEntries(all.map(({ name, times }) => [name, median(times)])) as Record<K | 'node', number>;
  }

  return {
    root,
    home,
    env,
    rungsHome,
    rungs: join(rungsHome, 'bin/rungs'),
    hook: join(rungsHome, 'bin/hook'),
    empty,
    write,
    run,
    repository,
    race,
  };
}
