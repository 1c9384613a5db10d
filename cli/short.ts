// `rungs status --short`. A status line runs it all the time, so it has a bundle of its own, without the option parser.
import { writeSync } from 'node:fs';
import { messageOf } from '../base/errors.ts';
import { openContext, stepOf, whichTask } from '../ledger/context.ts';
import { shortLine, statusOf } from '../report/status.ts';
import { oneLine } from './output.ts';

async function line(): Promise<string> {
  const context = await openContext(process.cwd(), process.env);
  const view = await context.ledger.read();
  return (
    shortLine(statusOf(stepOf(context, view, whichTask(context, view)))) +
    (context.errors.length > 0 ? ' · bad table' : '')
  );
}

line()
  .catch((error) => `rungs: ${messageOf(error)}`)
  .then((text) => writeSync(1, `${oneLine(text)}\n`));
