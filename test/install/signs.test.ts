// Which commands reach Node by their output, or because they have proved to be checks.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { learnedCommands } from '../../table/filter.ts';
import { signsPattern, viewersPattern } from '../../table/signs.ts';
import { keepFilter, watch } from '../../table/upkeep.ts';
import { shippedTable } from '../support/table.ts';
import { ROOT } from '../support/world.ts';
import { read, scriptWorld } from './support.ts';

const table = shippedTable();
const RED = 'not ok 1 - adds\n# fail 1\n';
const payload = (command, output) =>
  JSON.stringify({ cwd: '/a failed', tool_input: { command, description: 'See what failed' }, tool_response: output });

/** Captured runs that are neither red nor summed up: no test was found, or a tool had nothing to count against the code. */
const NO_RESULT = { reports: /-none\b|\.xml$/, diagnostics: /^(?!.*-red\b)/ };

test.each(Object.entries(NO_RESULT))('each captured result in %s has a sign, also behind a prefix', (name, skipped) => {
  const folder = join(ROOT, 'test/fixtures', name);
  const signs = new RegExp(signsPattern(table.output_signs));
  const files = readdirSync(folder).filter((file) => !skipped.test(file));
  const forms = (text) => [text, text.replace(/^/gm, '\x1b[36mweb:check: \x1b[0m'), text.replaceAll('\n', '\r\n')];
  const isMissed = (file) => forms(read(folder, file)).some((text) => !signs.test(payload('./x', text)));
  expect(files.filter(isMissed)).toEqual([]);
});

const SHOWN = [
  'cat red.log',
  'cd "a b" && /usr/bin/tail -n 50 red.log 2>&1 | grep -E "not ok|fail$" ; echo "exit $?"',
  "sed -n '1,20p;/a|b/p' red.log\n\tgrep a\\|b red.log",
  'GH_PAGER= gh run view 1 --log-failed | head',
  'git show HEAD:red.log || true',
  `# See what's wrong (again)\ngit commit -m "$(cat <<'EOF'\nMend "a" (\`b\`)\n\nEOL; c\nEOF\n)" && git push`,
  'for f in *.log; do cat "$f"; done',
  '(cat $(ls -t *.log | head -1)) | xargs echo é',
];
const RUN = [
  './check.sh',
  'catalogue --check',
  'cat a | ./check.sh',
  './check.sh 2>&1 | tail',
  'git stash && ./check.sh; git stash pop',
  'cat a\n./check.sh',
  'echo "$(./check.sh)"',
  'echo `./check.sh`',
  `git tag -m "$(cat <<'EOF'\na\nEOF\n)" && ./check.sh && git tag -m "$(cat <<'EOF'\nb\nEOF\n)"`,
  '# cat\n./check.sh',
  'cat <(./check.sh)',
  'echo "a\\"" & ./check.sh "b"',
  'out=$(./check.sh); echo $out',
  'for f in a b; do ./check.sh $f; done',
];

test('the module tells the same lines apart, and is quick to give up on a long one', () => {
  const viewers = new RegExp(viewersPattern(table.viewers));
  const long = `${SHOWN.join(' ; ')} ; `.repeat(100);
  expect([...SHOWN, ...RUN, `${long}./x`].filter((line) => viewers.test(payload(line, RED)))).toEqual(SHOWN);
});

describe.each(['/bin/sh', '/bin/bash'].filter(existsSync))('in %s', (shell) => {
  function filtered() {
    const world = scriptWorld(shell);
    keepFilter(world.rungsHome, table);
    const starts = async (command, output, moment = 'ran') =>
      (await world.given(moment, payload(command, output))) !== undefined;
    return { ...world, starts };
  }

  test('red output starts Node, unless it is only being shown', async () => {
    const { starts } = filtered();
    for (const line of [...SHOWN, ...RUN]) expect(await starts(line, RED), line).toBe(RUN.includes(line));
  });

  test('a sign counts only in the output, and within a line', async () => {
    const { starts } = filtered();
    expect(await starts('./deploy "1 failed"', 'Found it\nno error')).toBe(false);
    expect(await starts('./x', '\x1b[91merror\x1b[0m\x1b[90m TS2322: \x1b[0m')).toBe(true);
  });

  test('a failure, and a sign at the end of long output, reach Node byte for byte', async () => {
    const { given } = filtered();
    const failure = JSON.stringify({ tool_input: { command: './x' }, tool_use_id: 'a', error: `Exit code 1\n${RED}` });
    const long = [3000, 50_000].map((count) => payload('./x', `${'é $a `b` %s\\\n'.repeat(count)}${RED}`));
    for (const input of [failure, ...long]) expect((await given('ran', input)) === input).toBe(true);
  });

  test("projects' signs add up, and cannot run code", async () => {
    const { starts, rungsHome, cwd } = filtered();
    const odd = `'$(touch x)' "[é|\\`;
    keepFilter(rungsHome, shippedTable(JSON.stringify({ output_signs: [odd] })));
    keepFilter(rungsHome, table);
    expect([await starts('./x', odd), await starts('./x', RED), await starts('./x', 'é')]).toEqual([true, true, false]);
    expect(readdirSync(cwd)).toEqual([]);
  });

  test('a command that has proved to be a check reaches Node in silence, until 32 newer ones have', async () => {
    const { starts, rungsHome } = filtered();
    watch(rungsHome, ['check.sh', 'docker compose run', '*', '']);
    keepFilter(rungsHome, table);
    expect([await starts('./check.sh', ''), await starts('docker compose run web', '', 'shell')]).toEqual([true, true]);
    expect(await starts('docker compose up', '')).toBe(false);
    watch(rungsHome, ['check.sh', ...Array.from({ length: 31 }, (_, at) => `check-${at}`)]);
    expect([await starts('./check.sh', ''), await starts('docker compose run web', '')]).toEqual([true, false]);
    expect(learnedCommands(rungsHome)).toHaveLength(32);
  });

  test.each([
    ['signs.sh', /not ok(?=.*\n$)/],
    ['learned.sh', /check/],
  ])('while %s is damaged Node always runs, and upkeep mends it', async (name, part) => {
    const { starts, rungsHome, write } = filtered();
    watch(rungsHome, ['check.sh']);
    write({ [`~/.rungs/cache/${name}`]: read(rungsHome, 'cache', name).replace(part, 'x') });
    expect(await starts('ls', '')).toBe(true);
    keepFilter(rungsHome, table);
    expect([await starts('ls', ''), await starts('./check.sh', '')]).toEqual([false, true]);
  });
});
