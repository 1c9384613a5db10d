import { clip } from '../base/text.ts';
import { loadCriteria, type Verified, verify } from '../guard/verify.ts';
import { moveLine } from '../ladder/gate/news.ts';
import { here } from './here.ts';
import { columns, note, print, printJson } from './output.ts';

export async function verifyCommand(
  file: string,
  options: { json?: boolean; task?: string; timeout?: number; reuse?: boolean },
): Promise<void> {
  const criteria = loadCriteria(file);
  const { results, runs, failed, unrun } = await verify(await here(), criteria, {
    task: options.task,
    timeoutMs: options.timeout,
    reuse: options.reuse,
  });
  if (options.json) printJson({ failed, unrun, criteria: results }, 2);
  else print(criteriaTable(results));
  for (const problem of new Set(runs.map(({ problem }) => problem))) if (problem) note(problem);
  for (const { final, effect } of runs) if (effect.move) note(moveLine(final.task, effect.move));
  process.exitCode = runs.find(({ final }) => final.reason === 'SIGNAL')?.final.exit ?? (failed ? 1 : unrun ? 3 : 0);
}

export function criteriaTable(results: Verified[]): string {
  const rows = results.map(({ status, id, priority, text, reason }) =>
    [status, id, priority, clip(text, 50), reason].map((cell) => cell.replace(/\s+/g, ' ')),
  );
  const logs = results.flatMap(({ status, id, log }) => (status === 'FAILED' && log ? `Output of ${id}: ${log}` : []));
  return [columns([['result', 'id', 'priority', 'text', 'reason'], ...rows]), ...logs].join('\n');
}
