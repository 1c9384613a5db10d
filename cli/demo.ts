// The real hook, guard and test runs in a scratch repository and home. Only the agents are scripted.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Refusal } from '../base/errors.ts';
import { packageRoot } from '../base/home.ts';
import { claudeSamples } from '../clients/claude/samples.ts';
import type { Status } from '../report/status.ts';
import { type Choice, showChoice } from '../table/models.ts';
import { print } from './output.ts';

const TEST = `import assert from 'node:assert';
import test from 'node:test';
import { isLeap } from './leap.mjs';
test('a century is a leap year only every 400 years', () => assert.deepEqual([1900, 2000].map(isLeap), [false, true]));
`;

const ATTEMPTS = [
  { code: 'year % 4 === 0', said: 'Fixed: every fourth year is a leap year.' },
  { code: 'year % 4 === 0 && year % 100 !== 0', said: 'Fixed for centuries. All tests pass.' },
  { code: 'year % 400 === 0 || (year % 4 === 0 && year % 100 !== 0)', said: 'Added the 400-year rule.' },
];

interface Answer {
  hookSpecificOutput?: { updatedInput?: Choice; additionalContext?: string; permissionDecisionReason?: string };
}

export function demo(): void {
  const root = mkdtempSync(join(tmpdir(), 'rungs-demo-'));
  // With a listener, Ctrl-C ends the running step instead of this process, and the folder is still removed.
  process.on('SIGINT', () => {});
  try {
    play(stage(root));
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
  print('\nThe scratch folder is gone. To use Rungs for real: rungs install (from a clone: npm start -- install)');
}

function stage(root: string) {
  const [home, cwd] = [join(root, 'home'), join(root, 'project')];
  for (const folder of [home, cwd]) mkdirSync(folder);
  const { PATH, SystemRoot } = process.env;
  const env = { PATH, SystemRoot, HOME: home, USERPROFILE: home, TMPDIR: root };

  function run(program: string, args: string[], input = '') {
    const { status, stdout, stderr, error } = spawnSync(program, args, { cwd, env, input, encoding: 'utf8' });
    if (status === null)
      throw new Refusal(
        error ? `The demo could not run ${program}: ${error.message}. Is it installed?` : 'The demo was stopped.',
      );
    return { status, stdout, stderr };
  }
  const rungs = (args: string[], input?: string) =>
    run(process.execPath, [join(packageRoot, 'dist', 'rungs.cjs'), ...args], input);
  const hook = (payload: object) =>
    (JSON.parse(rungs(['hook', 'claude'], JSON.stringify(payload)).stdout || '{}') as Answer).hookSpecificOutput;
  const write = (name: string, text: string) => writeFileSync(join(cwd, name), text);
  return { run, rungs, hook, write, sample: claudeSamples(cwd, 'demo') };
}

function play({ run, rungs, hook, write, sample }: ReturnType<typeof stage>): void {
  const show = (label: string, text = '') =>
    print(`  ${label.padEnd(9)}${text.trim().replace(/\n+/g, `\n${' '.repeat(11)}`)}`);
  run('git', ['init', '-q']);
  run('git', ['symbolic-ref', 'HEAD', 'refs/heads/leap-years']);
  write('leap.test.mjs', TEST);
  write('leap.mjs', 'export const isLeap = () => true;\n');
  rungs(['mode', 'enforce']);
  print(
    'A parent on opus/high hands a bug to sub-agents. The agents are scripted; the hook, guard and tests are real.',
  );

  for (const [at, { code, said }] of ATTEMPTS.entries()) {
    const [call, agent] = [`call-${at}`, `agent-${at}`];
    print(`\nAttempt ${at + 1}`);
    const choice = hook(sample.spawn(call))?.updatedInput ?? {};
    show('spawn', `names no model, and runs on ${showChoice(choice)}`);
    const briefing = hook(sample.start(agent))?.additionalContext;
    const last = at === ATTEMPTS.length - 1;
    if (last) show('briefing', briefing?.split('\n\n').at(-1));
    write('leap.mjs', `export const isLeap = (year) => ${code};\n`);
    hook(sample.stop(agent, said, choice));
    hook(sample.spawned(call, agent));
    show('writer', `"${said}"`);

    if (last) {
      const { status } = rungs(['guard', '--', process.execPath, '--test']);
      show('tests', `rungs guard -- node --test exits ${status}`);
    } else {
      const { status, stdout } = run(process.execPath, ['--test']);
      show('tests', `node --test exits ${status}`);
      const word = hook(sample.ran(`test-${at}`, 'node --test', status, stdout))?.additionalContext;
      if (word) show('parent', word);
    }
    const now: Status = JSON.parse(rungs(['status', '--json']).stdout);
    show('ladder', `${now.rung}, failures there: ${now.failures_at_rung}, climbs: ${now.climbs}`);
  }

  print('\nA spawn asks for the top model');
  show('dialog', hook(sample.spawn('call-top', { model: 'fable' }))?.permissionDecisionReason);
}
