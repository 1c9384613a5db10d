import { SETTINGS } from '../clients/setup.ts';
import { examine } from '../install/doctor/examine.ts';
import { thisHost } from '../install/scripts.ts';
import { installedClients } from '../install/sites.ts';
import { openContext } from '../ledger/context.ts';
import type { ClientName } from '../table/names.ts';
import { print, printJson } from './output.ts';

export async function doctor({ client, json }: { client?: ClientName; json?: boolean }): Promise<void> {
  const context = await openContext(process.cwd(), process.env);
  const report = await examine(context, thisHost(context.home), client ? [client] : installedClients(context.env));
  if (!report.in_force) process.exitCode = 1;
  if (json) return printJson(report, 2);

  for (const { client, file } of report.installs.filter(({ held }) => held)) {
    print(`ok       ${SETTINGS[client].title}: the hook in ${file} answers a sample spawn.`);
  }
  for (const { id, level, client, problem, fix } of report.findings) {
    print(`${level}  ${client ? `${SETTINGS[client].title}: ` : ''}${problem} [${id}]\n         Fix: ${fix}`);
  }
  print(report.in_force ? `\nThe gate is in force, in ${report.mode} mode.` : '\nThe gate is not in force.');
}
