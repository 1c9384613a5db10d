// Which part of a line's output, and of its exit status, belongs to each of its checks.
import { HOLE } from '../base/shell-words.ts';
import type { Diagnosis } from './diagnostics/index.ts';
import { linesOf } from './lines.ts';
import { readAll, type Shown } from './outcome.ts';
import { combined, type Report } from './reports/index.ts';
import type { FoundCheck } from './shell/checks.ts';
import type { Command } from './shell/commands.ts';
import { isSifted, mayHideFailure, mayLoseStart, showsOldText, viewerOf } from './shell/displays.ts';
import type { Trust } from './shell/state.ts';

/** `unlisted` marks a command that is a check only if its output shows one. */
export type Candidate = Pick<FoundCheck, 'check' | 'command' | 'trust' | 'reads' | 'silent'> & { unlisted?: boolean };

export interface Share extends Shown {
  output: string;
  exit?: number;
  trust: Trust;
}

/** These sum up each package and never the whole run, so what is left of their output can look green. */
const NO_TOTAL = ['go', 'cargo'];
/** A package manager's echo of the script. */
const ECHO = /^($|[$>] )/;

export function attribute(
  runs: Candidate[],
  commands: Command[],
  { output, exit }: { output: string; exit?: number },
): Share[] {
  const shares = new Map<Candidate, Share>();
  for (const { raw, commands: there } of stretchesOf(output.trimEnd().split(/\r?\n/), commands)) {
    const present = runs.filter(({ command }) => there.includes(viewerOf(command, commands) ?? command));
    if (present.length === 0) continue;
    const lines = linesOf(raw.join('\n'));
    const hasOld = (logs: boolean) => there.some((it) => showsOldText(it, commands, logs));
    const own = hasOld(true) ? [] : lines;
    const owners = present.filter(({ unlisted }) => !unlisted || !hasOld(false));
    const { reports, diagnoses } = shareOut(own, owners, exit);
    for (const run of present) {
      const hidden = mayHideFailure(run.command, lines.length);
      const isCut = hidden || mayLoseStart(run.command, lines.length);
      const told = (reports.get(run) ?? [])
        .filter((it) => it.failed > 0 || !hidden || !NO_TOTAL.includes(it.tool))
        .map((it) => (hidden && it.failed > 0 && NO_TOTAL.includes(it.tool) ? { ...it, incomplete: true } : it));
      const isSilent =
        run.silent && !hidden && !isSifted(run.command) && exit === 0 && lines.every((line) => ECHO.test(line));
      const quiet = isSilent ? [{ tool: run.check.runner, errors: [], count: 0 }] : [];
      // What was cut may be another tool's errors.
      const said = (diagnoses.get(run) ?? [])
        .filter(({ count }) => count !== 0 || !hidden || run.reads)
        .map((it) => ((isCut && it.count === undefined) || isSifted(run.command) ? { ...it, incomplete: true } : it));
      const shown = { report: combined(told), diagnoses: [...said, ...quiet] };
      // A script exits as its last command did, whatever an earlier one found.
      const isDoubted = run.unlisted && !shown.report && said.some(({ errors }) => errors.length > 0);
      const trust = { ...run.trust, zero: run.trust.zero && !isDoubted };
      shares.set(run, { ...shown, output: own.join('\n'), exit, trust });
    }
  }

  const hasRun = (share?: Share) => share?.report || share?.diagnoses.length;
  const listed = runs.filter((run) => !run.unlisted || hasRun(shares.get(run)));
  return runs.map((run, at) => {
    const share = shares.get(run) as Share;
    // In `a && b`, any sign of b shows that a has passed.
    if (exit && run.trust.zero && !hasRun(share) && runs.slice(at + 1).some((later) => hasRun(shares.get(later))))
      return { ...share, exit: 0 };
    return { ...share, trust: { ...share.trust, nonzero: run.trust.nonzero && listed.length <= 1 } };
  });
}

/** Agents part the outputs of a line with `echo`, which then shows where each begins. */
function stretchesOf(lines: string[], commands: Command[]) {
  const stretches = [{ start: 0, commands: [] as Command[] }];
  for (const command of commands) {
    const last = stretches.at(-1) as (typeof stretches)[number];
    const { program, words, outputs, piped } = command;
    const isMark = program === 'echo' && !outputs && !piped?.length;
    const [mark = '', ...rest] = isMark
      ? words
          .slice(1)
          .map(({ text }) => text)
          .join(' ')
          .trim()
          .split(HOLE)
      : [];
    const fits = (line: string) => (rest.length > 0 ? line.startsWith(mark) : line === mark);
    const at = mark.length < 3 ? -1 : lines.findIndex((line, at) => at >= last.start && fits(line));
    if (at < 0) last.commands.push(command);
    else stretches.push({ start: at + 1, commands: [] });
  }
  return stretches.map(({ start, commands }, at) => ({
    commands,
    raw: lines.slice(start, (stretches[at + 1]?.start ?? Infinity) - 1),
  }));
}

function shareOut(lines: string[], runs: Candidate[], exit: number | undefined) {
  const reports = new Map<Candidate, (Report & { tool: string })[]>();
  const diagnoses = new Map<Candidate, Diagnosis[]>();
  const read = readAll(
    runs.length > 0 ? lines : [],
    runs.length === 1 && !runs[0]?.check.kind ? runs[0]?.reads : undefined,
  );
  const listed = runs.filter(({ unlisted }) => !unlisted);
  const [tests, others] = [listed.filter(({ check }) => !check.kind), listed.filter(({ check }) => check.kind)];
  const reading = (tool: string) => (it: Candidate) => it.reads?.includes(tool);
  const isOpen = ({ reads }: Candidate) => !reads;
  const script = runs.filter(({ unlisted }) => unlisted).slice(-1);
  const firstOf = (...choices: Candidate[][]) => choices.find((it) => it.length > 0) ?? [];

  for (const report of read.reports) {
    const owners = firstOf(
      tests.filter(reading(report.tool)),
      tests.filter(isOpen),
      script,
      others.filter(isOpen),
      tests,
    );
    const shared = owners.length > 1 ? { ...report, uncounted: true, incomplete: report.failed > 0 } : report;
    const sure = owners.filter(({ command }) => !exit && !mayHideFailure(command, lines.length));
    for (const owner of owners.length === 1 ? owners : report.failed > 0 ? likeliest(owners, report) : sure)
      reports.set(owner, [...(reports.get(owner) ?? []), shared]);
  }
  for (const diagnosis of read.diagnoses) {
    // A test runner compiles its tests too, but only when it has nothing else to say are the errors its own.
    const unreported = tests.filter((it) => !it.reads || !reports.has(it));
    const [owner] = firstOf(
      others.filter(reading(diagnosis.tool)),
      unreported.filter(reading(diagnosis.tool)),
      others.filter((it) => isOpen(it) && it.check.kind === KINDS[diagnosis.tool]),
      others.filter(isOpen),
      script,
      unreported.filter(isOpen),
      runs.length === 1 ? unreported : [],
    );
    if (owner) diagnoses.set(owner, [...(diagnoses.get(owner) ?? []), diagnosis]);
  }
  return { reports, diagnoses };
}

const KINDS: Record<string, string> = {
  ...{ tsc: 'types', mypy: 'types', pyright: 'types' },
  ...{ eslint: 'lint', biome: 'lint', ruff: 'lint', golangci: 'lint', shellcheck: 'lint' },
};

/** Of several runs of one tool, the one that names the failing file, or else the last that ran everything. */
function likeliest(runs: Candidate[], { failures }: Report): Candidate[] {
  const names = ({ check }: Candidate) =>
    check.selection.some((part) =>
      failures.some(({ file, name }) => (file ?? name).includes(part.replace(/\/\*\.go$/, ''))),
    );
  const isWhole = ({ check }: Candidate) => check.selection.length + check.filters.length === 0;
  return [runs.find(names) ?? runs.findLast(isWhole) ?? runs.at(-1) ?? []].flat();
}
