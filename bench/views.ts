// What people look at, on a long ledger.
import { type Lab, ROUNDS, type Row } from './lab.ts';
import { fillLedger } from './ledgers.ts';

export function views(lab: Lab): Row[] {
  const cwd = lab.repository('views');
  fillLedger(lab, cwd, 100_000, 100);
  const run =
    (...args: string[]) =>
    () =>
    () =>
      lab.run([lab.rungs, ...args], cwd);
  const quick = lab.race({ short: run('status', '--short') });
  const slow = lab.race({ report: run('report') }, Math.min(ROUNDS, 5));
  return [
    { what: 'status --short, 100,000 receipts', ms: quick.short, ratio: quick.short / quick.node, target: 1.5 },
    { what: 'report, 100,000 receipts', ms: slow.report, ratio: slow.report / quick.node, target: 40 },
  ];
}
