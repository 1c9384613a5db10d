// Whether the gate is in force here, and what stands in its way.

import { messageOf } from '../../base/errors.ts';
import { clip } from '../../base/text.ts';
import { type Finding, failure, warning } from '../../clients/doctor.ts';
import type { Host } from '../../clients/settings.ts';
import { DOCTORS, SETTINGS } from '../../clients/setup.ts';
import { type Context, damageNotice } from '../../ledger/context.ts';
import type { ClientName } from '../../table/names.ts';
import { momentOf } from '../entries.ts';
import { blindLines, blindness } from './blind.ts';
import { type Examined, installsIn } from './installs.ts';

export async function examine(context: Context, host: Host, names: ClientName[]) {
  const clients = await Promise.all(names.map((name) => examineClient({ name, doctor: DOCTORS[name], context, host })));
  const installs = clients.flatMap((it) => it.installs);
  // A person may have chosen to leave one of their clients out.
  const absent = installs.length > 0 ? warning : failure;
  const notInstalled = (where: string, flag = '') =>
    absent('not-installed', `Rungs is not installed${where}.`, `Run \`${context.rungs} install${flag}\`.`);
  const findings: Finding[] = [
    ...(names.length === 0 ? [notInstalled(', and neither Claude Code nor Codex was found')] : []),
    ...clients.flatMap(({ name, installs, findings }) =>
      (installs.length > 0
        ? findings
        : [notInstalled(` in ${SETTINGS[name].title}`, ` --client ${name}`), ...findings.filter(hidesPlugin).map(eased)]
      ).map((it) => ({ ...it, client: name })),
    ),
    ...tableFindings(context),
    ...(await ledgerFindings(context)),
  ];
  return { in_force: !findings.some(isFailure), mode: context.table.mode, installs, findings };
}

async function examineClient(examined: Examined) {
  const { name, doctor, context, host } = examined;
  const survey = await doctor.survey(context, (line) => Boolean(momentOf({ client: SETTINGS[name], host }, line)));
  const installs = installsIn(examined, survey.plugins);
  const faults = installs.map(({ file, held, findings }) => [...findings, ...((held && survey.skips?.(file)) || [])]);
  // One sound install is a gate, whatever ails another.
  const sound = installs.some(({ held }, at) => held && !faults[at]?.some(isFailure));
  const findings = [...survey.findings, ...faults.flat().map((it) => (sound ? eased(it) : it))];

  if (context.table.session === 'ladder' && SETTINGS[name].selfLoading && !installs.some(({ module }) => module)) {
    const problem = `\`session\` is ladder, but ${SETTINGS[name].title} lacks Rungs' module, so its main agent is only watched.`;
    findings.push(
      warning('session-watch', problem, `Run \`${context.rungs} install --client ${name}\`, without --no-module.`),
    );
  }
  if (installs.length > 1) {
    const ways = installs.map(({ kind }) =>
      kind === 'plugin'
        ? `\`${name} plugin remove rungs@rungs\``
        : `\`${context.rungs} uninstall --client ${name} --scope ${kind}\``,
    );
    const problem = `Rungs is installed more than once: ${installs.map(({ file }) => file).join(', ')}.`;
    findings.push(warning('double-install', problem, `Keep one. Run ${ways.join(' or ')}.`));
  }
  for (const { file, matcher, line } of survey.others) {
    if (!doctor.spawnTools.some((tool) => covers(matcher, tool))) continue;
    const problem = `The hook \`${clip(line, 80)}\` in ${file} also runs on spawns. If it rewrites them, the slower hook wins.`;
    findings.push(warning('other-hook', problem, 'If it returns `updatedInput`, narrow its matcher or remove it.'));
  }
  const distinct = new Map(findings.map((it) => [it.problem, it]));
  return {
    name,
    installs: installs.map(({ kind, file, held }) => ({ client: name, kind, file, held })),
    findings: [...distinct.values()],
  };
}

/** In both clients, plain words are whole names and anything else is a regular expression. */
function covers(matcher: string | undefined, tool: string): boolean {
  if (!matcher || matcher === '*') return true;
  if (/^[\w|, ]+$/.test(matcher)) return matcher.split(/[|, ]+/).includes(tool);
  try {
    return new RegExp(matcher).test(tool);
  } catch {
    return false;
  }
}

function tableFindings({ errors, untrusted, table, rungs }: Context): Finding[] {
  const findings = errors.map((error) => failure('bad-table', error, `Mend it, and check with \`${rungs} tiers\`.`));
  if (untrusted)
    findings.push(warning('untrusted-table', untrusted, 'Read the file, then accept it or undo the change.'));
  if (table.mode === 'warn') {
    findings.push(warning('warn-mode', 'The mode is warn, so no spawn is changed.', `Run \`${rungs} mode enforce\`.`));
  }
  return findings;
}

async function ledgerFindings(context: Context): Promise<Finding[]> {
  try {
    const view = await context.ledger.read();
    const damage = damageNotice(context, view);
    const blind = await blindness(context, view.state.repo);
    const [problem, ...steps] = blind ? blindLines(context, blind) : [];
    const fix = 'If a newer Rungs wrote them, upgrade. Otherwise mend or delete those lines while no agent runs.';
    return [
      ...(damage ? [warning('damaged-ledger', damage, fix)] : []),
      ...(problem ? [warning('blind', problem, steps.join(' '))] : []),
    ];
  } catch (error) {
    const problem = `${context.ledger.file} cannot be read (${messageOf(error)}).`;
    return [failure('damaged-ledger', problem, 'Make it a file that you can read and write.')];
  }
}

const isFailure = ({ level }: Finding) => level === 'failure';
const eased = (finding: Finding): Finding => ({ ...finding, level: 'warning' });
const hidesPlugin = ({ id }: Finding) => id === 'hooks-disabled' || id === 'client-silent';
