import { showFinding } from '../ladder/findings.ts';
import { approveCommand, spendLine, standingLine } from '../ladder/words.ts';
import { stepOf, whichTask } from '../ledger/context.ts';
import { statusOf } from '../report/status.ts';
import { look } from './here.ts';
import { print, printJson } from './output.ts';

export async function status(flag: string | undefined, options: { json?: boolean; task?: string }): Promise<void> {
  const { context, view } = await look();
  const step = stepOf(context, view, whichTask(context, view, { flag: flag ?? options.task }).task);
  const now = statusOf(step);
  if (options.json) return printJson({ ...now, damaged_lines: view.damaged.length }, 2);
  print(`${standingLine(step)} Mode: ${now.mode}. ${spendLine(step)}.`);
  for (const finding of now.open_findings) print(`  open: ${showFinding(finding)}`);
  if (now.gap) print(`  gap: ${now.gap}`);
  if (now.needs_approval)
    print(`Waiting for a person (${now.waiting_for.join(', ')}): ${approveCommand(context.rungs, now.task)}`);
}
