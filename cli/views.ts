import { once } from 'node:events';
import { showFinding } from '../ladder/findings.ts';
import { approveCommand, spendLine, standingLine } from '../ladder/words.ts';
import { damageNotice, stepOf, whichTask } from '../ledger/context.ts';
import { describe } from '../report/describe.ts';
import { entries } from '../report/history.ts';
import { statusOf } from '../report/status.ts';
import { here } from './here.ts';
import { note, print, printable, printJson } from './output.ts';

async function look() {
  const context = await here();
  const view = await context.ledger.read();
  const damage = damageNotice(context, view);
  if (damage) note(damage);
  return { context, view };
}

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

export async function log(options: { json?: boolean; task?: string }): Promise<void> {
  const { context } = await look();
  for await (const chunk of entries(context)) {
    const lines = chunk
      .filter(({ task }) => task === (options.task ?? task))
      .map((entry) =>
        options.json
          ? JSON.stringify(entry)
          : printable(`${entry.at}  ${entry.task}  ${entry.kind.padEnd(6)} ${describe(entry)}`.replaceAll('\n', ' ')),
      );
    if (lines.length > 0 && !process.stdout.write(`${lines.join('\n')}\n`)) await once(process.stdout, 'drain');
  }
}
