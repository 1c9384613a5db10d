import { defineConfig } from 'vitest/config';

const IN_PROCESS = [
  'test/ladder',
  'test/table',
  'test/base',
  'test/ledger/{append,checkpoint,inbox}.test.ts',
  'test/checks/{outcome,verdict}*.test.ts',
  'test/guard/admission.test.ts',
];

export default defineConfig({
  test: {
    root: '.',
    // Only tests that run the source in their own process can see a mutant.
    include: (process.env.MUTATE_TESTS?.split(',') ?? IN_PROCESS).map((it) =>
      it.endsWith('.ts') ? it : `${it}/**/*.test.ts`,
    ),
    // Shrinking a property's failure would take longer than all the rest.
    exclude: ['test/ladder/{replay,promises}.test.ts'],
    isolate: false,
  },
});
