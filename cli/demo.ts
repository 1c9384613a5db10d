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
test('a century is a leap year only every 400 years', () => assert.equal(isLeap(1900), false));
`;

const ATTEMPTS = [
  { code: 'year % 4 === 0', said: 'Fixed: every fourth year is a leap year.' },
  { code: 'year % 4 === 0 && year % 1000 !== 0', said: 'Fixed for centuries. All tests pass.' },
  { code: 'year % 400 === 0 || (year % 4 === 0 && year % 100 !== 0)', said: 'Added the 400-year rule.' },
];

const NEXT_TEST = `import assert from 'node:assert';
import test from 'node:test';
import { daysIn } from './days.mjs';
test('a leap year has one more day', () => assert.equal(daysIn(2000), 366));
`;

const OWN_EDITS = ['365', '(isLeap(year) ? 365 : 366)', '365 + Number(!isLeap(year))'];

interface Answer {
  systemMessage?: string;
  hookSpecificOutput?: { updatedInput?: Choice; additionalContext?: string; permissionDecisionReason?: string };
}

export function demo(): void {
  const root = mkdtempSync(join(tmpdir(), 'rungs-demo-'));
  // With a listener, Ctrl-C ends the running step instead of this process, and the folder is still removed.
  process.on('SIGINT', () => {});
  try {
    const scene = stage(root);
    subAgents(scene);
    mainAgent(scene);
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
  function hook(payload: object) {
    const answer: Answer = JSON.parse(rungs(['hook', 'claude'], JSON.stringify(payload)).stdout || '{}');
    return { ...answer.hookSpecificOutput, toPerson: answer.systemMessage };
  }
  const write = (name: string, text: string) => writeFileSync(join(cwd, name), text);
  return { run, rungs, hook, write, sample: claudeSamples(cwd, 'demo') };
}

type Scene = ReturnType<typeof stage>;

const show = (label: string, text = '') =>
  print(`  ${label.padEnd(9)}${text.trim().replace(/\n+/g, `\n${' '.repeat(11)}`)}`);

function showLadder({ rungs }: Scene): void {
  const now: Status = JSON.parse(rungs(['status', '--json']).stdout);
  show('ladder', `${now.rung}, failures there: ${now.failures_at_rung}, climbs: ${now.climbs}`);
}

/** One writer, from its spawn to its last words. */
function writer(
  { hook, write, sample }: Scene,
  name: string,
  file: string,
  code: string,
  said: string,
  briefed: boolean,
) {
  const choice = hook(sample.spawn(name)).updatedInput ?? {};
  show('spawn', `names no model, and runs on ${showChoice(choice)}`);
  const briefing = hook(sample.start(name)).additionalContext;
  if (briefed) show('briefing', briefing?.split('\n\n').at(-1));
  write(file, code);
  hook(sample.stop(name, said, choice));
  hook(sample.spawned(name, name));
  show('writer', `"${said}"`);
}

function runTests({ run, hook, sample }: Scene, call: string) {
  const { status, stdout } = run(process.execPath, ['--test']);
  show('tests', `node --test exits ${status}`);
  return hook(sample.ran(call, 'node --test', status, stdout));
}

function subAgents(scene: Scene): void {
  const { run, rungs, hook, write, sample } = scene;
  run('git', ['init', '-q']);
  run('git', ['symbolic-ref', 'HEAD', 'refs/heads/calendar']);
  write('leap.test.mjs', TEST);
  write('leap.mjs', 'export const isLeap = () => true;\n');
  rungs(['mode', 'enforce']);
  print(
    'The agents are scripted; the hook, guard and tests are real.\n\n1. A parent on opus/high hands a bug to sub-agents.',
  );

  for (const [at, { code, said }] of ATTEMPTS.entries()) {
    const last = at === ATTEMPTS.length - 1;
    print(`\nAttempt ${at + 1}`);
    writer(scene, `leap-${at}`, 'leap.mjs', `export const isLeap = (year) => ${code};\n`, said, last);
    if (last) {
      const { status } = rungs(['guard', '--', process.execPath, '--test']);
      show('tests', `rungs guard -- node --test exits ${status}`);
    }
    const word = last
      ? hook(sample.ran('guard', 'rungs guard -- node --test', 0, ''))
      : runTests(scene, `leap-test-${at}`);
    if (word.additionalContext) show('parent', word.additionalContext);
    showLadder(scene);
  }
}

function mainAgent(scene: Scene): void {
  const { hook, write, sample } = scene;
  const days = (code: string) => `import { isLeap } from './leap.mjs';\nexport const daysIn = (year) => ${code};\n`;
  print('\n2. The same parent writes the next test, and tries to make it pass by itself.');
  write('days.test.mjs', NEXT_TEST);
  for (const [at, code] of OWN_EDITS.entries()) {
    print(`\nEdit ${at + 1}`);
    write('days.mjs', days(code));
    const { additionalContext, toPerson } = runTests(scene, `days-test-${at}`);
    if (toPerson) show('person', toPerson);
    if (additionalContext) show('parent', additionalContext);
    showLadder(scene);
  }

  print('\nIt hands the failure over');
  writer(scene, 'days', 'days.mjs', days('(isLeap(year) ? 366 : 365)'), 'The two cases were swapped.', true);
  runTests(scene, 'days-test');
  showLadder(scene);

  print('\n3. A spawn asks for the top model');
  show('dialog', hook(sample.spawn('call-top', { model: 'fable' })).permissionDecisionReason);
}
