// Builds dist/: the launcher, one bundle each for the hooks and the command line, and their licence notices.
import { createHash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { type BuildOptions, build } from 'esbuild';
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

const bundles = await build({
  ...common,
  entryPoints: { hook: 'hooks/main.ts', cli: 'cli/main.ts' },
  banner: { js: '(function (require, __dirname, __filename, BUILD_ID) {' },
  define: { ...common.define, 'process.env.BUILD_ID': 'BUILD_ID' },
  footer: { js: '})' },
});

const id = createHash('sha256');
for (const { contents } of bundles.outputFiles) id.update(contents);

const launcher = await build({
  ...common,
  entryPoints: { rungs: 'cli/launch.ts', atomic: 'write-file-atomic' },
  define: { ...common.define, 'process.env.BUILD_ID': JSON.stringify(id.digest('hex').slice(0, 12)) },
});

mkdirSync('dist', { recursive: true });
for (const { path, text } of [...bundles.outputFiles, ...launcher.outputFiles]) {
  writeFileAtomic.sync(path, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
}
const inputs = [bundles, launcher].flatMap(({ metafile }) => Object.keys(metafile.inputs));
writeFileAtomic.sync('dist/THIRD-PARTY-NOTICES.txt', noticesFor(inputs));
