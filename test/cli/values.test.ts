import { expect, onTestFinished, test, vi } from 'vitest';
import { since } from '../../cli/values.ts';

test('--since takes days by the local clock, and refuses what could mean two things', () => {
  vi.stubEnv('TZ', 'Asia/Kolkata');
  vi.useFakeTimers({ now: Date.UTC(2027, 2, 1, 20) });
  onTestFinished(() => void vi.useRealTimers().unstubAllEnvs());
  expect([' Today', 'yesterday', '2027-01-31', '2027-01-31T00:00Z', '2h'].map((it) => since(it).slice(0, 16))).toEqual([
    '2027-03-01T18:30',
    '2027-02-28T18:30',
    '2027-01-30T18:30',
    '2027-01-31T00:00',
    '2027-03-01T18:00',
  ]);
  for (const text of ['7', '2027-02-30', '2027-13-01', 'soon']) expect(() => since(text), text).toThrow(/such as 12h/);
});
