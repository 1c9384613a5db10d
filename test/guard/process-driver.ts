// Runs one command in a process of its own, so that tests can signal it, read it slowly or close its output.
import { writeFileSync } from 'node:fs';
import { runProcess } from '../../guard/process/run.ts';
import { openLog } from '../../ledger/logs.ts';

const log = openLog('logs', 'run', { logs: { max_mb: 4, max_total_mb: 200, max_days: 14 } });
runProcess({ argv: process.argv.slice(2), cwd: process.cwd(), env: process.env, log }).then((ending) => {
  const text = log.close();
  writeFileSync('result.json', JSON.stringify({ ending, text, peakMb: process.resourceUsage().maxRSS / 1024 }));
});
