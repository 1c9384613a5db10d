// Showing the table, and the two ways a person changes what is in force.
import { rmSync } from 'node:fs';
import { Refusal } from '../base/errors.ts';
import { writePrivate } from '../base/files.ts';
import { clip } from '../base/text.ts';
import { tableRows, useOf } from '../report/table.ts';
import { explainTable, projectTable } from '../table/layers.ts';
import { type Modes, setModes } from '../table/mode.ts';
import { familyOf, locate, rungName } from '../table/models.ts';
import { CLIENTS } from '../table/names.ts';
import type { Table } from '../table/schema.ts';
import { here } from './here.ts';
import { mindServers } from './minder.ts';
import { columns, print, printJson } from './output.ts';
import { confirm, requirePerson } from './person.ts';

export async function tiers(
  model: string | undefined,
  effort: string | undefined,
  options: { json?: boolean; all?: boolean },
): Promise<void> {
  const context = await here({ strict: true });
  if (model) return print(lookUp(context.table, model, effort));
  const { json, rungs, settings } = await tableRows(context, options.all);
  if (options.json) return printJson(json, 2);
  print(
    `${columns(rungs)}\n\n${columns(settings.map((row) => row.map((cell, at) => (at === 1 && !options.all ? clip(cell, 60) : cell))))}`,
  );
  if (!options.all) print('\n--all adds the long shipped lists, and shows values in full.');
}

function lookUp(table: Table, model: string, effort?: string): string {
  if (effort && !table.efforts.includes(effort.trim().toLowerCase())) {
    throw new Refusal(`"${effort}" is not an effort. Use one of ${table.efforts.join(', ')}.`);
  }
  for (const client of CLIENTS) {
    const spot = locate(table, client, 'write', { model, effort }, 0);
    const rung = spot && table.rungs[spot.rung];
    if (!spot || !rung) continue;
    const where =
      spot.offset === 0
        ? `${rung.name} (${useOf(rung)})`
        : `${spot.offset < 0 ? 'cheaper than' : 'above'} ${rungName(table, spot.rung)}`;
    return `${[model, effort].filter(Boolean).join('/')} is ${where}, in ${client}'s ${familyOf(table, client, model)} family.`;
  }
  process.exitCode = 1;
  return `The table does not know ${model}. A spawn that names it runs on the task's rung. To place it, add a family under \`models\`.`;
}

export async function mode(mode: Modes['mode'], { session }: Modes): Promise<void> {
  if (mode === 'warn' || session) requirePerson(session ? 'mode --session' : 'mode warn');
  if (mode || session) await setModes((await here()).home, { mode, session });
  const context = await here();
  const { table } = context;
  if (mode || session) await mindServers(context);
  print(session ? `${table.mode}, with session: ${table.session}` : table.mode);
  for (const [key, wanted] of [
    ['mode', mode],
    ['session', session],
  ] as const) {
    if (!wanted || table[key] === wanted) continue;
    const { origins } = await explainTable(context, projectTable(context.home, context.place).trusted);
    throw new Refusal(
      `Your own table now says ${wanted}, but here the ${key} comes from ${origins[key]}. Change it there.`,
    );
  }
}

export async function trust(): Promise<void> {
  requirePerson('trust');
  const context = await here();
  const { file, copy, text, changed } = projectTable(context.home, context.place);
  if (!changed) return print(text === undefined ? `There is no ${file}.` : `${file} is already accepted.`);
  const fault = (await explainTable(context, text)).errors.find((error) => error.startsWith(file));
  if (fault) throw new Refusal(fault);

  print(text === undefined ? `${file} is gone.` : `${file}:\n\n${text.replace(/^\uFEFF|\r/g, '')}`);
  if (
    !(await confirm(text === undefined ? 'Stop using the accepted copy?' : 'Accept this table for the repository?'))
  ) {
    process.exitCode = 1;
    return print('Nothing has changed.');
  }
  if (text === undefined) rmSync(copy);
  else await writePrivate(copy, text);
  print('Accepted.');
}
