import { defineConfig } from 'vitest/config';

/** `npm test` runs these with the real clients, and leaves the other days and set-ups to `npm run test:full`. */
const CORE = 'ladder|guide|declined|secrets|history|history-events|repricing|subcommands';
const LONG = [
  'test/clients/ladder-modes.test.ts',
  'test/clients/*/**/*.test.ts',
  `test/clients/!(${CORE}).test.ts`,
  'test/ledger/faults.test.ts',
  'test/hooks/bad-input.test.ts',
  'test/install/package.test.ts',
];
const NO_TESTS = ['**/node_modules/**', 'test/fixtures/**'];

export default defineConfig({
  test: {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    projects: [
      { extends: true, test: { name: 'quick', include: ['test/**/*.test.ts'], exclude: [...NO_TESTS, ...LONG] } },
      { extends: true, test: { name: 'long', include: LONG, exclude: NO_TESTS } },
    ],
  },
});
