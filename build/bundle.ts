// Builds dist/: the launcher, one bundle each for the hooks and the command line, and their licence notices.
import { createHash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import writeFileAtomic from 'write-file-atomic';
import { noticesFor } from './notices.ts';

const common = {
  bundle: true,
  platform: 'node',
  target: 'node20.17',
  format: 'cjs',
  mainFields: ['module', 'main'],
  minify: true,
  legalComments: 'none',
  write: false,
  metafile: true,
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  define: { 'import.meta.dirname': '__dirname' },
  // Lazy imports become calls to `require`, which a script run through `vm` can make.
  supported: { 'dynamic-import': false },
  // proper-lockfile loads graceful-fs, whose patching of `fs` costs more than a whole decision.
  alias: { 'graceful-fs': 'node:fs' },
} satisfies BuildOptions;

/** Rarely needed and large. As files of their own, they cost the other runs nothing. */
const APART = { compile: 'ladder/compile.ts', receipt: 'ledger/receipt.ts' };

const lean: Plugin = {
  name: 'lean',
  setup(esbuild) {
    esbuild.onResolve({ filter: /^signal-exit$/ }, ({ importer }) =>
      importer.includes('proper-lockfile') ? { path: resolve('build/no-signal-exit.cts') } : undefined,
    );
    esbuild.onResolve({ filter: new RegExp(`/(${Object.keys(APART).join('|')})\\.ts$`) }, ({ path, kind }) =>
      kind === 'dynamic-import' ? { path: `./${basename(path, '.ts')}.cjs`, external: true } : undefined,
    );
  },
};

const apart = await build({
  ...common,
  entryPoints: { ...APART, atomic: 'write-file-atomic', 'sandbox-stdio': 'guard/sandbox-stdio.ts' },
});

const bundles = await build({
  ...common,
  plugins: [lean],
  entryPoints: { hook: 'hooks/main.ts', cli: 'cli/main.ts' },
  banner: { js: '(function (require, __dirname, __filename, BUILD_ID) {' },
  define: { ...common.define, 'process.env.BUILD_ID': 'BUILD_ID' },
  footer: { js: '})' },
});

const id = createHash('sha256');
for (const { contents } of [...apart.outputFiles, ...bundles.outputFiles]) id.update(contents);

const launcher = await build({
  ...common,
  entryPoints: { rungs: 'cli/launch.ts' },
  define: { ...common.define, 'process.env.BUILD_ID': JSON.stringify(id.digest('hex').slice(0, 12)) },
});

mkdirSync('dist', { recursive: true });
for (const { path, text } of [apart, bundles, launcher].flatMap(({ outputFiles }) => outputFiles)) {
  writeFileAtomic.sync(path, asAscii(text), { mode: text.startsWith('#!') ? 0o755 : 0o644 });
}
const inputs = [apart, bundles, launcher].flatMap(({ metafile }) => Object.keys(metafile.inputs));
writeFileAtomic.sync('dist/THIRD-PARTY-NOTICES.txt', noticesFor(inputs));

/** esbuild leaves regular expressions as written, and one wide character makes V8 decode the whole file the slow way. */
function asAscii(code: string): string {
  return code.replace(/[\u0080-\uffff]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
