// What people look at, on a long ledger.
import { join } from 'node:path';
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
  const slow = lab.race(
    { report: run('report'), log: run('log', '-n', '20'), page: run('report', '--html', join(lab.root, 'page.html')) },
    Math.min(ROUNDS, 5),
  );
  return [
    { what: 'status --short, 100,000 receipts', ms: quick.short, ratio: quick.short / quick.node, target: 1.5 },
    { what: 'report, 100,000 receipts', ms: slow.report, ratio: slow.report / quick.node, target: 40 },
    { what: 'log -n 20, 100,000 receipts', ms: slow.log, ratio: slow.log / quick.node },
    { what: 'report --html, 100,000 receipts', ms: slow.page, ratio: slow.page / quick.node },
  ];
}
