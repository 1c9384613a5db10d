import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { changedFiles, readTree } from '../../guard/tree/fingerprint.ts';
import { shippedTable } from '../support/table.ts';
import { makeWorld } from '../support/world.ts';

const PAST = new Date('2020-01-01');

// A small worktree is read in full; in a larger one git says what changed. Every case must hold for both.
describe.each([0, 200])('beside %i other files', (padding) => {
  function setUp(files: Record<string, string | Buffer> = {}, layer = '') {
    const padded = Array.from({ length: padding }, (_, at) => [`pad/${at}.txt`, `${at}\n`]);
    const world = makeWorld({
      files: { 'a.txt': 'one\n', 'src/b.txt': 'two\n', ...Object.fromEntries(padded), ...files },
    });
    const table = shippedTable(layer);
    let settled = 1000;
    const path = (name: string) => join(world.cwd, name);
    async function read(top = world.cwd, env = {}) {
      const tree = await readTree(top, table, { ...world.env, ...env }, { withInputs: true });
      if (!tree) throw new Error('no tree');
      return tree;
    }
    async function changes(edit: () => unknown) {
      const before = await read();
      edit();
      const after = await read();
      expect(after.id === before.id).toBe(changedFiles(before, after).length === 0);
      return changedFiles(before, after);
    }
    /** Makes git trust its index for a file, as it does once the file is older than the index. */
    function settle(name: string) {
      fs.utimesSync(path(name), PAST, ++settled);
      world.commit();
    }
    const edit = (all: Record<string, string | Buffer>) => changes(() => world.write(all));
    return { ...world, path, read, changes, edit, settle };
  }

  test('every edit counts, at the same size and in the same second', async () => {
    const { edit, read, write } = setUp();
    const first = await read();
    for (const text of ['1st\n', '2nd\n', '3rd\n']) expect(await edit({ 'a.txt': text })).toEqual(['a.txt']);
    write({ 'a.txt': 'one\n' });
    expect((await read()).id).toBe(first.id);
  });

  test('staging, committing and touching do not count', async () => {
    const { changes, write, git, commit, path } = setUp();
    write({ 'a.txt': 'new\n', 'src.txt': 'x', 'src/a': 'y', zz: '' });
    fs.rmSync(path('src/b.txt'));
    fs.symlinkSync('a.txt', path('link'));
    expect(await changes(() => git('add', '-N', 'zz'))).toEqual([]);
    expect(await changes(() => git('add', '-A'))).toEqual([]);
    expect(await changes(commit)).toEqual([]);
    expect(await changes(() => fs.utimesSync(path('a.txt'), PAST, PAST))).toEqual([]);
    expect(await changes(() => git('rm', '--cached', 'a.txt'))).toEqual([]);
  });

  test('renames, deletions, modes and links count', async () => {
    const { changes, path, git, edit } = setUp();
    git('config', 'core.fileMode', 'false');
    expect(await changes(() => fs.chmodSync(path('a.txt'), 0o755))).toEqual(['a.txt']);
    expect(await changes(() => git('mv', 'a.txt', 'c.txt'))).toEqual(['a.txt', 'c.txt']);
    expect(await changes(() => fs.rmSync(path('src'), { recursive: true }))).toEqual(['src/b.txt']);
    expect(await edit({ src: 'now a file' })).toEqual(['src']);
    fs.rmSync(path('c.txt'));
    expect(await edit({ 'c.txt/inner': 'now a folder' })).toEqual(['c.txt/inner']);
    for (const target of ['nowhere', 'elsewhere']) {
      expect(await changes(() => execFileSync('ln', ['-sf', target, path('link')]))).toEqual(['link']);
    }
  });

  test('a FIFO is not read', async () => {
    const { changes, path } = setUp();
    fs.rmSync(path('a.txt'));
    expect(await changes(() => execFileSync('mkfifo', [path('a.txt'), path('other')]))).toEqual(['a.txt']);
  });

  test('odd names are followed', async () => {
    const { edit, changes, commit } = setUp();
    const names = [' space ', '-dash', 'line\nbreak', 'quote"*', 'tab\there', 'ünï/日本'];
    for (const text of ['1', '2']) {
      expect(await edit(Object.fromEntries(names.map((name) => [name, text])))).toEqual(names);
      expect(await changes(commit)).toEqual([]);
    }
  });

  test.runIf(process.platform === 'linux')('a name need not be UTF-8', async () => {
    const { changes, commit, path } = setUp();
    for (const text of ['1', '2']) {
      expect(await changes(() => fs.writeFileSync(Buffer.from(path('caf\xe9'), 'latin1'), text))).toEqual([
        'caf\ufffd',
      ]);
      expect(await changes(commit)).toEqual([]);
    }
  });

  test('ignored files never count, and litter only when tracked', async () => {
    const { edit } = setUp({ '.gitignore': 'out\n', 'docs/a.md': '', 'kept.pyc': '' }, 'guard: { ignore: [docs] }');
    expect(await edit({ 'out/x': '1', 'docs/a.md': '1', 'docs/new.md': '1', 'src/__pycache__/b.pyc': '1' })).toEqual(
      [],
    );
    expect(await edit({ 'kept.pyc': '1' })).toEqual(['kept.pyc']);
  });

  test('the code leaves out test files', async () => {
    const { read, write } = setUp();
    const before = await read();
    write({ 'src/b.test.ts': '1' });
    expect((await read()).code()).toBe(before.code());
    write({ 'src/b.ts': '1' });
    expect((await read()).code()).not.toBe(before.code());
  });

  test.each([
    ['.env', true],
    ['src/.env.local', true],
    ['untracked/.env', true],
    ['node_modules/.package-lock.json', true],
    ['src/node_modules/.modules.yaml', true],
    ['node_modules/dep/.env', false],
    ['node_modules/dep/node_modules/.package-lock.json', false],
    ['.env/lib/site.py', false],
  ])('whether %s is an input: %s', async (name, counts) => {
    const { read, write } = setUp({ '.gitignore': '.env*\nnode_modules/\n' });
    write({ [name]: '1' });
    const before = await read();
    write({ [name]: '2' });
    const after = await read();
    expect([after.id, after.inputs !== before.inputs]).toEqual([before.id, counts]);
  });

  test.each(['out', 'out/', 'out/**/*.json', '/out/deep/a.json', '**/out/*/a.json', '{out,lib}/deep/*'])(
    'the input %s reaches into an ignored folder',
    async (glob) => {
      const { read, write } = setUp({ '.gitignore': 'out\n' }, `guard: { inputs: ["${glob}"] }`);
      const before = await read();
      write({ 'out/deep/a.json': '1' });
      expect((await read()).inputs).not.toBe(before.inputs);
    },
  );

  test.each(['--assume-unchanged', '--skip-worktree'])('%s hides no edit', async (flag) => {
    const { changes, git, edit } = setUp();
    expect(await changes(() => git('update-index', flag, 'a.txt'))).toEqual([]);
    expect(await edit({ 'a.txt': 'new\n' })).toEqual(['a.txt']);
  });

  test('a sparse checkout holds only what is on disk', async () => {
    const { changes, git } = setUp();
    expect(await changes(() => git('sparse-checkout', 'set', '--sparse-index', 'pad'))).toEqual(['src/b.txt']);
  });

  test('a conflict is its text', async () => {
    const { git, write, commit, edit, changes } = setUp();
    git('branch', 'other');
    for (const branch of ['other', 'main']) {
      git('switch', branch);
      write({ 'a.txt': branch });
      commit();
    }
    expect(() => git('merge', 'other')).toThrow();
    expect(await edit({ 'a.txt': 'resolved' })).toEqual(['a.txt']);
    expect(await changes(commit)).toEqual([]);
  });

  test('worktrees with the same content agree, whatever git variables are inherited', async () => {
    const { git, read, root, cwd } = setUp();
    git('worktree', 'add', '../linked');
    const other = makeWorld({ files: { other: '' } });
    const env = { GIT_DIR: join(other.cwd, '.git'), GIT_INDEX_FILE: join(root, 'none'), GIT_WORK_TREE: other.cwd };
    expect((await read(join(root, 'linked'), env)).id).toBe((await read(cwd)).id);
  });

  test('submodules and nested repositories count by their files', async () => {
    const { git, edit, changes, commit } = setUp();
    git('-c', 'protocol.file.allow=always', 'submodule', 'add', makeWorld({ files: { 'in.txt': '' } }).cwd, 'sub');
    commit();
    git('init', 'nested');
    for (const text of ['1', '2']) {
      const files = { 'nested/n': text, 'sub/in.txt': text, 'sub/new': text };
      expect(await edit(files)).toEqual(Object.keys(files));
    }
    expect(await changes(() => git('-C', 'sub', 'commit', '-am', 'work'))).toEqual([]);
    expect(await changes(() => git('submodule', 'deinit', '-f', 'sub'))).toEqual(['sub/in.txt', 'sub/new']);
  });

  test.each(['sha1', 'sha256'])('a %s repository needs no commit', async (format) => {
    const { git, path, edit, changes, commit } = setUp();
    fs.rmSync(path('.git'), { recursive: true });
    git('init', `--object-format=${format}`);
    expect(await edit({ 'a.txt': 'new' })).toEqual(['a.txt']);
    expect(await changes(commit)).toEqual([]);
    expect(await changes(() => fs.utimesSync(path('a.txt'), PAST, PAST))).toEqual([]);
  });

  test.each([
    { '~/.config/git/config': '[core]\nautocrlf = input\n' },
    { '.gitattributes': '* text=auto\n' },
    { 'src/.gitattributes': '*.txt eol=lf\n' },
    { '.git/info/attributes': '* text\n' },
  ] as Record<string, string>[])('line endings count under %j', async (files) => {
    const { edit, changes, settle } = setUp(files);
    for (const text of ['a\nb\n', 'a\r\nb\n', 'a\nb\r\n', 'a\nb\n']) {
      expect(await edit({ 'src/b.txt': text })).toEqual(['src/b.txt']);
      expect(await changes(() => settle('src/b.txt'))).toEqual([]);
    }
  });

  test('what a filter strips counts, the filter is never run, and .git is left as it was', async () => {
    const { git, edit, changes, settle, path, read } = setUp({ '.gitattributes': 'src/*.txt filter=strip\n' });
    git('config', 'filter.strip.clean', 'echo >> .git/ran; tr -d 0-9');
    git('config', 'filter.strip.required', 'true');
    for (const text of ['two1', 'two2']) {
      expect(await edit({ 'src/b.txt': text })).toEqual(['src/b.txt']);
      expect(await changes(() => settle('src/b.txt'))).toEqual([]);
    }
    // An index no newer than a file makes git compare that file's content.
    fs.utimesSync(path('.git/index'), PAST, PAST);
    const times = () =>
      ['', ...fs.readdirSync(path('.git'), { recursive: true })].map(
        (name) => fs.statSync(path(`.git/${name}`)).ctimeMs,
      );
    const before = times();
    await read();
    expect(times()).toEqual(before);
  });

  test('a large LFS file counts by its bytes, and differs from its pointer', async () => {
    const { git, edit, changes, settle, path, write } = setUp({ '.gitattributes': '*.bin filter=lfs -text\n' });
    git('config', 'filter.lfs.clean', 'cat > /dev/null; cat ../pointer');
    let pointer = '';
    for (const bytes of [Buffer.alloc(3e6, 1), Buffer.alloc(3e6, 2)]) {
      const oid = createHash('sha256').update(bytes).digest('hex');
      pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize ${bytes.length}\n`;
      write({ '../pointer': pointer });
      expect(await edit({ 'src/big.bin': bytes })).toEqual(['src/big.bin']);
      expect(await changes(() => settle('src/big.bin'))).toEqual([]);
      expect(await changes(() => fs.utimesSync(path('src/big.bin'), 1, 1))).toEqual([]);
    }
    expect(await edit({ 'src/big.bin': pointer })).toEqual(['src/big.bin']);
  });
});

test('a file that is staged while the tree is read still counts', async () => {
  const files = Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`${at}.txt`, '']));
  const { cwd, root, env, write } = makeWorld({ files });
  const before = await readTree(cwd, shippedTable(), env);
  write({
    '0.txt': 'new',
    '../bin/git': `#!/bin/sh\nPATH='${env.PATH}'\ncase "$*" in *status*) mkdir ../once && git add -A ;; esac\nexec git "$@"\n`,
  });
  fs.chmodSync(join(root, 'bin/git'), 0o755);
  const after = await readTree(cwd, shippedTable(), { ...env, PATH: `${root}/bin:${env.PATH}` });
  expect(before && after && changedFiles(before, after)).toEqual(['0.txt']);
});

test('there is no tree outside git, and a refusal without git or with a damaged index', async () => {
  const table = shippedTable();
  const plain = makeWorld({ git: false });
  expect(await readTree(plain.cwd, table, plain.env)).toBeUndefined();
  const { cwd, env, write } = makeWorld({ files: { a: '' } });
  await expect(readTree(cwd, table, { ...env, PATH: plain.cwd })).rejects.toThrow('Install git');
  write({ '.git/index': 'damaged'.repeat(10_000) });
  await expect(readTree(cwd, table, env)).rejects.toThrow('index file corrupt');
});
