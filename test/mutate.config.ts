import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    root: '.',
    // Only tests that run the source in their own process can see a mutant.
    include: (process.env.MUTATE_TESTS ?? 'test/ladder,test/unit')
      .split(',')
      .map((it) => (it.endsWith('.ts') ? it : `${it}/**/*.test.ts`)),
    // Shrinking a property's failure would take longer than all the rest.
    exclude: ['test/ladder/replay.test.ts'],
    isolate: false,
  },
});
