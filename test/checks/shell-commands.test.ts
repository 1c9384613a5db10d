import fc from 'fast-check';
import { expect, it } from 'vitest';
import { commandOf, commandsIn } from '../../checks/shell/commands.ts';
import { tableWith } from './shell-table.ts';

const table = tableWith();
const tools = (line: string) => commandsIn(line, table).filter(({ program }) => program === 'tool');

it.each([
  'tool -x 1',
  'a; b && tool -x 1 | c',
  '(a; { tool -x 1; } > out) &',
  'for f in a b; do tool -x 1; done',
  'while a; do cd b; tool -x 1; done',
  'if a; then b; elif c; then tool -x 1; fi',
  'case $a in b) tool -x 1;; esac',
  'f() { tool -x 1; f; }; f',
  'echo "$(tool -x 1)"',
  'a=`tool -x 1`',
  'diff <(tool -x 1) b',
  '[[ -n $(tool -x 1) ]]',
  'cat <<E\n$(tool -x 1)\nE',
  'bash -lc "tool -x 1"',
  `bash -euo pipefail -c 'sh -c "tool -x 1"'`,
  'bash -c "echo $(tool -x 1)"',
  'eval "tool -x" 1',
  "bash <<'E'\ntool -x 1\nE",
  'sh <<< "tool -x 1"',
  "cat <<'E' | sh\ntool -x 1\nE",
  'echo tool -x 1 | bash',
  "trap 'tool -x 1' EXIT",
  'env -u A B=1 timeout -s KILL 5m nice -n 5 nohup sudo -u me tool -x 1',
  'env -S "tool -x" 1',
  'time -p command exec tool -x 1',
  'find . -exec tool -x 1 \\;',
  'npx -y -p other tool -x 1',
  'npx -c "tool -x 1"',
  'npm exec -- tool -x 1',
  'pnpm dlx tool -x 1',
  'yarn tool -x 1',
  'uv run --with a python3.12 -u -m tool -x 1',
  'cross-env A=1 c8 -r text tool -x 1',
  'rungs guard --repeat flaky --full -- tool -x 1',
  'a\r\ntool -x 1\r\n',
  't"oo"l \\-x $\'1\'',
])('finds the one command in %j', (line) => {
  expect(tools(line).map(({ argv }) => argv)).toEqual([['tool', '-x', '1']]);
});

it.each([
  'echo tool',
  'git commit -m "tool -x"',
  "echo '$(tool)'",
  'ls # tool',
  "cat <<'E'\n$(tool)\nE",
  'cat <<E\ntool\nE',
  'bash script.sh <<E\ntool\nE',
  'bash -n -c tool',
  'command -v tool',
  'pnpm add tool',
  'python eval.py -m tool',
  'f() { tool; }',
  '$tool',
])('finds none in %j', (line) => expect(tools(line)).toEqual([]));

it.each([
  ['tool $A "b$C" *.js {a,b} ~/d "*"', [undefined, undefined, undefined, undefined, undefined, '*']],
  [`sh -c "tool '$A' b"`, [undefined, 'b']],
  ['ls | xargs -n1 tool a', ['a', undefined]],
  ['ls | xargs -I{} tool {} a', [undefined, 'a']],
  ['find . -exec tool {} +', [undefined]],
])('does not guess a word in %j', (line, args) => expect(tools(line)[0]?.argv.slice(1)).toEqual(args));

it.each([
  ['npx -y @openai/codex@latest exec', '@openai/codex'],
  ['"$HOME/bin/claude" -p', 'claude'],
  ["'C:\\bin\\codex.CMD'", 'codex'],
  ['node_modules/@a/b/run', 'run'],
  ['$RUN x', undefined],
])('names the program of %j', (line, program) => expect(commandsIn(line, table)[0]?.program).toBe(program));

it.each([
  ['A=1 env B=$X tool', { A: '1', B: undefined }],
  ['export A=1; A=2; B=3; C=4 other; tool', { A: '2' }],
  ['(export A=1); tool', {}],
  ['a && export A=1; tool', { A: undefined }],
  ['A=1 sh -c tool', { A: '1' }],
  ['unset A; env -u B tool', { A: '', B: '' }],
])('knows the environment in %j', (line, env) => expect(tools(line)[0]?.env).toStrictEqual(env));

it.each([
  ['tool', '.'],
  ['cd a/ && cd ../b; tool', 'b'],
  ['cd /a; cd b; tool', '/a/b'],
  ['(cd a); cd b | cat; sh -c "cd c"; tool', '.'],
  ['pushd a; pushd b; popd; tool', 'a'],
  ['cd a; cd -; tool', '.'],
  ['cd a || exit 1; tool', 'a'],
  ['build && cd a && tool', 'a'],
  ['env -C a tool', 'a'],
  ['cd $A; cd /b; tool', '/b'],
  ['cd; tool', undefined],
  ['cd "$A"; cd b; tool', undefined],
  ['build && cd a; tool', undefined],
  ['build && cd a || tool', undefined],
  ['if a; then cd b; fi; tool', undefined],
  ['for a in 1 2; do tool; cd b; done', undefined],
  ['pnpm --filter a exec tool', undefined],
])('knows the folder in %j', (line, folder) => expect(tools(line).map((tool) => tool.folder)).toEqual([folder]));

it('reads an argv with no shell', () => {
  expect(commandOf(['timeout', '5', 'npx', 'tool', '$A', '; b'], table)).toMatchObject([
    { argv: ['tool', '$A', '; b'], wrappers: ['timeout', 'npx'] },
  ]);
  expect(commandOf(['sh', '-c', 'a && b'], table).map(({ program }) => program)).toEqual(['a', 'b']);
});

it('leaves an unknown command where it cannot follow', () => {
  const doubling = Array.from({ length: 30 }, (_, i) => `f${i}() { f${i + 1}; f${i + 1}; }`).join('; ');
  for (const line of [`${'env '.repeat(500)}tool`, `${'eval '.repeat(500)}tool`, `${doubling}; f0`]) {
    expect(commandsIn(line, table).some(({ program }) => program === undefined)).toBe(true);
  }
});

it('never throws', () => {
  const piece = fc.constantFrom(
    ...'sh -c eval env cd xargs ( ) { } $( ` " \' <<E \n ; && | if do f() \\ ${ a='.split(' '),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => Array.isArray(commandsIn(pieces.join(' '), table))),
    { numRuns: 1000 },
  );
});
