import { once } from 'node:events';
import { describe } from '../report/describe.ts';
import { entries } from '../report/history.ts';
import { look } from './here.ts';
import { printable } from './output.ts';

export async function log(options: { json?: boolean; task?: string }): Promise<void> {
  const { context } = await look();
  for await (const chunk of entries(context)) {
    const lines = chunk
      .filter(({ task }) => task === (options.task ?? task))
      .map((entry) =>
        options.json
          ? JSON.stringify(entry)
          : printable(
              `${entry.at}  ${entry.id.slice(0, 8)}  ${entry.task}  ${entry.kind.padEnd(6)} ${describe(entry)}`.replaceAll(
                '\n',
                ' ',
              ),
            ),
      );
    if (lines.length > 0 && !process.stdout.write(`${lines.join('\n')}\n`)) await once(process.stdout, 'drain');
  }
}
