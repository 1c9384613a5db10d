// Writers keep ending and no check is seen, so no job can climb. `status` and `doctor` both say so.
import { plural } from '../../base/text.ts';
import type { Repo } from '../../ladder/state.ts';
import type { Context } from '../../ledger/context.ts';
import { homeTable } from '../../table/layers.ts';

const BLIND_AFTER = 3;

export interface Blind {
  writers_ended: number;
  /** What those writers ran most that could be a check, as a pattern for the table. */
  command: string | null;
  runs: number;
  table_lines: string | null;
  table_file: string;
}

export async function blindness(context: Context, { unchecked }: Repo): Promise<Blind | undefined> {
  if (!unchecked || unchecked.ends < BLIND_AFTER) return undefined;
  const likely = await (await import('./likely-check.ts')).likelyCheck(context, unchecked.writers);
  // A layer's list replaces the one below it.
  const commands = likely && [...(context.table.checks.mine?.commands ?? []), likely.command].map(inYaml);
  return {
    writers_ended: unchecked.ends,
    command: likely?.command ?? null,
    runs: likely?.runs ?? 0,
    table_lines: commands ? linesFor(commands) : null,
    table_file: homeTable(context.home),
  };
}

const inYaml = (text: string) => (/^(?!(null|true|false)$)[a-z./][\w./ -]*$/.test(text) ? text : JSON.stringify(text));

const linesFor = (commands: string[]) => `checks: { mine: { commands: [${commands.join(', ')}] } }`;

/** The problem, and then what to do about it. */
export function blindLines({ rungs }: Context, { writers_ended, command, runs, table_lines, table_file }: Blind) {
  return [
    `The ladder is blind: writers have ended ${writers_ended} times with the code changed, and Rungs has seen no check since.`,
    command
      ? `They ran \`${command}\` ${plural(runs, 'time')}. If that is your check, list it:`
      : 'Rungs found no command of theirs that could be one. Have your agents run your check, and if it is a command of your own, list it:',
    `\`${table_lines ?? linesFor(['./run-checks'])}\``,
    `That goes in ${table_file}, or in this project's .rungs/tiers.yaml followed by \`${rungs} trust\`. If the file has \`checks\` already, put \`mine\` there.`,
  ];
}
