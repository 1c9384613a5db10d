// Arguments in, text out. Each command's code is loaded only when it runs.
import { Argument, Command, CommanderError, Option } from 'commander';
import { messageOf } from '../base/errors.ts';
import manifest from '../package.json' with { type: 'json' };
import { CLIENTS, MODES, SESSIONS } from '../table/names.ts';
import { note } from './output.ts';
import * as parse from './values.ts';

const RECEIPT_KINDS =
  'spawn link start stop cost claim run check class waive grant revoke reset use lift move session halt quota outage told'.split(
    ' ',
  );
const CLASSES = ['fail', 'pass', 'progress', 'stall', 'not_counted'];

const program = new Command('rungs')
  .description(manifest.description)
  .version(manifest.version)
  .enablePositionalOptions()
  .showSuggestionAfterError()
  .showHelpAfterError('Add --help to see what the command takes.')
  .exitOverride();

const command = (usage: string, description: string) => program.command(usage).description(description);
const onTask = (usage: string, description: string) =>
  command(usage, description).option('--task <key>', 'the task (default: RUNGS_TASK, else the branch)');

/** Letter case and stray spaces in a choice do not matter. */
function choosing<T extends Option | Argument>(it: T, values: readonly string[]): T {
  const check = it.choices(values).parseArg;
  it.argParser((value: string) => check?.(value.trim().toLowerCase(), undefined));
  return it;
}

const sessionOption = (note = '') =>
  choosing(new Option('--session <how>', `ladder runs the main agent on the job's rung too${note}`), SESSIONS);

const setup = (name: string, description: string) =>
  command(name, description)
    .addOption(choosing(new Option('--client <name>', 'only this client (default: each one found)'), CLIENTS))
    .addOption(
      choosing(new Option('--scope <scope>', 'for you (the default for install), or for this project only'), [
        'user',
        'project',
      ]),
    )
    .option('-y, --yes', 'do not ask')
    .option('--dry-run', 'show the change and write nothing');

command('demo', 'watch sub-agents and then a main agent get stuck, climb and come down, in a scratch folder').action(
  async () => (await import('./demo.ts')).demo(),
);

setup('install', "add Rungs' hooks to Claude Code and Codex")
  .addOption(choosing(new Option('--mode <mode>', 'the mode to start in'), MODES))
  .addOption(sessionOption())
  .option('--no-module', "leave out Claude Code's in-process module, or remove it")
  .action(async (options) => (await import('./install.ts')).install(options));

setup('uninstall', "take Rungs' hooks out again; the ledger and your table stay").action(async (options) =>
  (await import('./install.ts')).uninstall(options),
);

command('doctor', 'check that the gate is in force, and say how to mend what is not')
  .addOption(choosing(new Option('--client <name>', 'only this client (default: each one found)'), CLIENTS))
  .option('--json', 'as JSON')
  .action(async (options) => (await import('./doctor.ts')).doctor(options));

onTask('status [task]', 'where a task stands on the ladder')
  .addOption(new Option('--short', "one line, for Claude Code's status line").conflicts(['json', 'all']))
  .option('--all', "list this repository's tasks")
  .option('--json', 'as JSON')
  .action(async (task, options) => (await import('./status.ts')).status(task, options));

command('log', "this repository's rounds and decisions; with --kind, --class, --json or --csv, its receipts")
  .option('--task <key>', 'only this task')
  .option('--kind <kinds>', `only these: ${RECEIPT_KINDS.join(', ')}`, parse.someOf(RECEIPT_KINDS))
  .option('--class <classes>', `only these: ${CLASSES.join(', ')}`, parse.someOf(CLASSES))
  .option('--since <time>', 'only from 12h or 7d ago, or from a date', parse.since)
  .option('-n, --last <count>', 'only the last few', parse.whole)
  .option('-f, --follow', 'go on printing receipts as they come')
  .addOption(
    new Option('--history', "from the clients' own transcripts, for every project; needs no install").conflicts(
      'follow',
    ),
  )
  .option('--json', 'one JSON object a line')
  .addOption(new Option('--csv', 'for a spreadsheet').conflicts('json'))
  .action(async (options) => (await import('./log.ts')).log(options));

command('report', 'where the money went in this repository, and what the ladder did')
  .option('--since <time>', 'only from 12h or 7d ago, or from a date', parse.since)
  .option('--json', 'as JSON')
  .addOption(new Option('--all', 'for every repository').conflicts('history'))
  .option('--html <file>', 'as a page in one file')
  .addOption(
    new Option('--history', "your last 30 days, from the clients' own transcripts; needs no install").conflicts('html'),
  )
  .action(async (options) => (await import('./report.ts')).report(options));

command('dashboard', 'a live, read-only page for every repository, on loopback')
  .option('--since <time>', 'only from 12h or 7d ago, or from a date', parse.since)
  .option('--port <port>', 'a fixed port (default: the last one, or any that is free)', parse.whole)
  .action(async (options) => (await import('./dashboard.ts')).dashboard(options));

command('export', "send every repository's new receipts to a collector")
  .requiredOption('--otlp', 'as OpenTelemetry traces, by the OTEL_EXPORTER_OTLP_* variables')
  .action(async () => (await import('./export.ts')).exportCommand());

command('explain [what...]', 'why a decision was taken, or what a spawn or a shell line would get, step by step')
  .usage(
    "[RECEIPT]               a past decision (default: the last)\n       rungs explain --spawn [options]\n       rungs explain -- 'SHELL LINE'",
  )
  .option('--spawn', 'a spawn that has not happened; implied by the options below')
  .option('--model <model>', 'the model that it names')
  .option('--effort <effort>', 'the effort that it names')
  .option('--type <type>', 'its agent type or task name')
  .option('--prompt <text>', 'its prompt, for the tags')
  .addOption(choosing(new Option('--client <name>', 'its client (default: from the model, else claude)'), CLIENTS))
  .option('--task <key>', 'the task')
  .action(async (what, options) => (await import('./explain.ts')).explain(what, options));

onTask('guard', 'run a command unless that is pointless, and record its result')
  .usage(
    '[options] -- COMMAND...\n       rungs guard gate        say whether a full run may start\n       rungs guard reconcile   close the runs whose process is gone',
  )
  .argument('<command...>', 'what to run, with no shell')
  .passThroughOptions()
  .option('--repeat <reason>', 'run once more, although an identical run has finished', parse.reason)
  .option('--reuse', 'exit 0 without running if an identical run was green')
  .option('--full', 'an expensive run: it needs a green focused run or an accepted review of this code')
  .option('--reason <text>', 'why a full run should go ahead without either', parse.reason)
  .option('--timeout <time>', 'end the command and all that it started after 90, 90s, 5m or 1h', parse.duration)
  .option('--junit <file>', 'read the failing tests from the JUnit XML that the command writes')
  .option('--label <text>', 'a name for the receipt; the arguments are never stored', parse.reason)
  .option('--review', "read the command's output as a verdict")
  .option('--budget <usd>', "what the review reserves (default: its rung's review_usd)", parse.usd)
  .action(async (argv, options) => (await import('./guard.ts')).guardCommand(argv, options));

onTask('verify <file>', 'run a YAML list of acceptance criteria through the guard')
  .option('--timeout <time>', 'for each command', parse.duration)
  .option('--reuse', 'take the result of an identical run in place of running again')
  .option('--json', 'as JSON')
  .action(async (file, options) => (await import('./verify.ts')).verifyCommand(file, options));

const launching = (usage: string, description: string, client: string) =>
  onTask(usage, description)
    .addOption(choosing(new Option('--client <name>', client), CLIENTS))
    .option('--timeout <time>', 'for each launch and each check (default: 30m)', parse.duration);

const reviewerOption = () =>
  choosing(new Option('--reviewer <name>', 'the reviewer (default: the --client, or else not the writer)'), CLIENTS);

launching(
  'review',
  "have the task's change reviewed, one rung above its author",
  "the reviewer (default: not the author's)",
)
  .option('--base <ref>', 'where the change begins (default: where the branch left the default branch)')
  .option('--budget <usd>', "what it reserves (default: its rung's review_usd)", parse.usd)
  .option('--repeat <reason>', 'review the same code once more', parse.reason)
  .option('--json', 'as JSON')
  .action(async (options) => (await import('./review.ts')).reviewCommand(options));

launching(
  'rescue [goal]',
  "send one fresh, briefed writer on the task's rung, then run the failing checks",
  "the writer (default: not the last one's)",
)
  .addOption(reviewerOption())
  .action(async (goal, options) => (await import('./rescue.ts')).rescueCommand(goal, options));

launching(
  'solve [goal]',
  'write, verify, review and climb, until it passes or needs you',
  'the writer (default: the first one installed)',
)
  .addOption(reviewerOption())
  .option('--criteria <file>', "acceptance criteria, as for verify (default: the project's tests)")
  .option('--class <name>', 'trivial, simple, standard or critical; inquiry, task or debug (default: a guess)')
  .addOption(
    choosing(new Option('--isolate <where>', 'work in a throwaway worktree, and leave a branch or a patch'), [
      'worktree',
      'none',
    ]),
  )
  .option(
    '--issue <ref>',
    'take the goal from a GitHub issue, through gh; repeat it for a backlog',
    (ref, refs: string[] = []) => [...refs, ref],
  )
  .option('--deliver', 'open a pull request, through gh')
  .option('-y, --yes', 'deliver without asking')
  .option('--dry-run', 'show the plan, and launch nothing')
  .option('--json', 'the report as JSON')
  .action(async (goal, options) => (await import('./solve.ts')).solveCommand(goal, options));

onTask('claim-fix', 'say that this code should fix the task, so that the next check counts').action(async (options) =>
  (await import('./findings.ts')).claimFix(options),
);

onTask('waive <finding>', 'set a failing test aside for this repository until it passes')
  .requiredOption('--reason <text>', 'why it has nothing to do with the work', parse.reason)
  .action(async (name, options) => (await import('./findings.ts')).waive(name, options));

command('tiers [model] [effort]', "the table in force and where each setting came from, or one model's rung")
  .option('--all', 'every setting, in full')
  .option('--json', 'as JSON')
  .action(async (model, effort, options) => (await import('./table.ts')).tiers(model, effort, options));

command('mode', "show or set the mode (warn is a person's decision)")
  .addArgument(choosing(new Argument('[mode]', 'the mode to switch to'), MODES))
  .addOption(sessionOption(" (a person's decision)"))
  .action(async (mode, options) => (await import('./table.ts')).mode(mode, options));

command('trust', "accept this project's .rungs/tiers.yaml (a person's decision)").action(async () =>
  (await import('./table.ts')).trust(),
);

onTask('approve-top [task]', "grant a task the rung or the fresh limit that it waits for (a person's decision)")
  .option('--revoke', "end the task's grants")
  .action(async (task, options) => (await import('./grants.ts')).approveTop(task, options));

onTask('use <rung> [task]', "hold a task on a rung or a model, or let go with auto (a person's decision)").action(
  async (rung, task, options) => (await import('./use.ts')).use(rung, task, options),
);

onTask('reset [task]', "put a task back on the lowest rung; history and spend stay (a person's decision)")
  .option('--to <rung>', 'another rung')
  .action(async (task, options) => (await import('./grants.ts')).reset(task, options));

// The launcher sends this command to a smaller bundle. It is listed here for the help.
command('hook <client>', `what ${CLIENTS.join(' and ')} run: a payload on standard input, a reply on standard output`);

// A reader such as `head` may leave early. The guard sees to that itself, as its command must run on.
if (process.argv[2] !== 'guard') process.stdout.on('error', () => process.exit());

program.parseAsync().catch((error) => {
  if (!(error instanceof CommanderError)) note(messageOf(error));
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
});
