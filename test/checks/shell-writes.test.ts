import { expect, it } from 'vitest';
import { writesIn } from '../../checks/shell/writes.ts';
import { tableWith } from './shell-table.ts';

const table = tableWith();

it.each([
  ['echo a > x; echo b >> y 2>&1; cat x &> z', 'x y z'],
  ['cd src && cat > ../a.txt <<E\nrm b\nE', 'a.txt'],
  ['{ echo a; cd lib; echo b; } > out', 'out'],
  ['> empty', 'empty'],
  ['env -C sub ls > list', 'list'],
  ['bash -c "cd a; ls > b" >c', 'c a/b'],
  ['npm test 2>&1 | tee -a /tmp/log', '/tmp/log'],
  ["sed -i 's/a/b/' x y", 'x y'],
  ["sed -i '' -e 's/a/b/' -e 's/c/d/' x", 'x'],
  ['sed -E -i.bak "s/$A/b/" x', 'x'],
  ["perl -0pi -e 's/a/b/' x", 'x'],
  ['cp -r a b; mv c d; rm -f -- -e; touch -d now f', 'b c d -e f'],
  ['git mv a b', 'a b'],
  ["cd p && apply_patch <<'E'\n*** Begin Patch\n*** Update File: a\n*** Move to: b\n*** End Patch\nE", 'p/a p/b'],
  ['git -C sub checkout main', '.'],
  ['git stash && npm test; git stash pop', '.'],
  ['patch -p1 < fix.diff', '.'],
  ["python3 - <<'E'\nopen('a', 'w').write('b')\nE", '.'],
  [`node -e "fs.writeFileSync('a', 'b')"`, '.'],
])('%s writes %s', (line, files) => {
  expect(writesIn(line, table)).toEqual({ files: files.split(' '), unsure: false });
});

it.each([
  'ls -la 2>/dev/null | head -3 >&2',
  "cd a && sed -n '1,9p' b | grep -i c < d",
  'git status && git add -A && git commit -m "rm a > b" && gh pr view',
  'git stash list; git checkout -b topic',
  'find . -name "*.ts" | xargs wc -l',
  'timeout 60 go test ./...',
  '',
])('%s writes nothing', (line) => {
  expect(writesIn(line, table)).toEqual({ files: [], unsure: false });
});

it.each([
  './generate.sh',
  'ls $(./generate.sh)',
  'echo a > "$OUT"',
  'rm *.log',
  'cd "$DIR" && touch a',
  'find . -delete',
  'find . -exec rm {} +',
  'sort -o a b',
  'git bisect start',
  'python3 tool.py',
  '$EDITOR a',
])('%s may write', (line) => {
  expect(writesIn(line, table)).toEqual({ files: [], unsure: true });
});

it('keeps what is sure beside what is not', () => {
  expect(writesIn('./generate.sh > a', table)).toEqual({ files: ['a'], unsure: true });
});
