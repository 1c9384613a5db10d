// Builds dist/. What a process has to load decides how fast it starts, so each kind of run gets a bundle of its own.

import { createHash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import writeFileAtomic from 'write-file-atomic';
import { shippedText } from '../table/shipped.ts';
import { noticesFor } from './notices.ts';
import { buildPlugin } from './plugin.ts';

/** Replaced by a hash of the whole build, which names the caches that it writes. */
const BUILD_ID = 'BUILD-ID-HERE';

/** Rarely needed and large. As files of their own, they cost the other runs nothing. */
const APART = {
  otlp: 'report/otlp.ts',
  escalate: 'guard/escalate.ts',
  compile: 'table/compile.ts',
  receipt: 'ladder/receipt.ts',
  verdict: 'checks/verdict.ts',
  workflow: 'clients/claude/workflow.ts',
  'live-thread': 'clients/codex/live-thread.ts',
  'open-threads': 'clients/codex/open-threads.ts',
  'listed-price': 'ledger/listed-price.ts',
};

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
  define: { 'import.meta.dirname': '__dirname', 'process.env.BUILD_ID': JSON.stringify(BUILD_ID) },
  // Lazy imports become calls to `require`, which a script run through `vm` can make.
  supported: { 'dynamic-import': false },
  // proper-lockfile loads graceful-fs, whose patching of `fs` costs more than a whole decision.
  alias: { 'graceful-fs': 'node:fs' },
} satisfies BuildOptions;

/** `leavesOut` picks more lazy imports that this bundle seldom or never reaches. */
const lean = (leavesOut?: (name: string, importer: string) => boolean): Plugin => ({
  name: 'lean',
  setup(esbuild) {
    esbuild.onResolve({ filter: /^signal-exit$/ }, ({ importer }) =>
      importer.includes('proper-lockfile') ? { path: resolve('build/no-signal-exit.cts') } : undefined,
    );
    esbuild.onResolve({ filter: /\.ts$/ }, ({ path, kind, importer }) => {
      const name = basename(path, '.ts');
      return kind === 'dynamic-import' && (name in APART || leavesOut?.(name, importer))
        ? { path: `./${name}.cjs`, external: true }
        : undefined;
    });
  },
});

/** The launcher runs these through `vm`. */
const launched = { ...common, banner: { js: '(function (require, __dirname, __filename) {' }, footer: { js: '})' } };

const results = await Promise.all([
  build({
    ...common,
    entryPoints: {
      ...APART,
      rungs: 'cli/launch.ts',
      atomic: 'write-file-atomic',
      'sandbox-stdio': 'guard/sandbox-stdio.ts',
    },
  }),
  build({
    ...launched,
    plugins: [lean()],
    entryPoints: { hook: 'hooks/main.ts', cli: 'cli/main.ts', short: 'cli/short.ts' },
  }),
  build({
    ...launched,
    plugins: [lean((name) => name === 'command' || name === 'work')],
    entryPoints: { spawn: 'hooks/main.ts' },
  }),
  build({
    bundle: true,
    minify: true,
    write: false,
    metafile: true,
    outdir: 'dist',
    loader: { '.html': 'copy' },
    entryPoints: ['ts', 'css', 'html'].map((type) => `report/page/page.${type}`),
  }),
  // Claude Code reads the module's source to see what it calls, so that stays as it was written.
  build({
    ...common,
    format: 'esm',
    minify: true,
    outExtension: {},
    entryPoints: { module: 'clients/claude/module.ts' },
  }),
  build({
    ...common,
    loader: { '.sh': 'copy' },
    entryPoints: { hook: 'hooks/hook.sh', 'find-node': 'install/find-node.sh' },
  }),
  build({
    ...common,
    plugins: [lean()],
    entryPoints: { command: 'hooks/command.ts', 'past-worker': 'report/past-worker.ts' },
  }),
  ...['guard', 'status'].map((name) =>
    build({
      ...launched,
      plugins: [lean((other, importer) => importer === resolve('cli/main.ts') && other !== name)],
      entryPoints: { [name]: 'cli/main.ts' },
    }),
  ),
]);

const files = results.flatMap(({ outputFiles }) => outputFiles);
const id = files
  .reduce((hash, { contents }) => hash.update(contents), createHash('sha256').update(shippedText()))
  .digest('hex')
  .slice(0, 12);
mkdirSync('dist', { recursive: true });
for (const { path, text } of files) {
  writeFileAtomic.sync(path, asAscii(text.replaceAll(BUILD_ID, id)), { mode: text.startsWith('#!') ? 0o755 : 0o644 });
}
writeFileAtomic.sync(
  'dist/THIRD-PARTY-NOTICES.txt',
  noticesFor(results.flatMap(({ metafile }) => Object.keys(metafile.inputs))),
);
buildPlugin();

/** esbuild leaves regular expressions as written, and one wide character makes V8 decode the whole file the slow way. */
function asAscii(code: string): string {
  return code.replace(/[\u0080-\uffff]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
