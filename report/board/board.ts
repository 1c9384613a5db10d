// What the page asks for, by name. The live server and the page in one file both answer from here.
import { existsSync } from 'node:fs';
import { exactly } from '../../base/money.ts';
import { HOUR, localDay } from '../../base/time.ts';
import { windowName, windowsOf } from '../../ladder/quota.ts';
import { type Context, damageNotice, tableNotices } from '../../ledger/context.ts';
import { outgoing } from '../../ledger/secrets/mask.ts';
import { startingLow } from '../break-even.ts';
import { contextOf, repositoriesOf } from '../repositories.ts';
import { byline, type Moment, outcomeOf, priceOf } from '../story.ts';
import { summarise } from '../summary.ts';
import { tableRows } from '../table.ts';
import { outputOf, receiptsOf } from './evidence.ts';
import { type Job, openSource, type Source, type Task } from './source.ts';
import { type Standing, standingsOf } from './standing.ts';

export type Board = Awaited<ReturnType<typeof openBoard>>;
export type Answers = { [K in keyof Board['answers']]: NonNullable<Awaited<ReturnType<Board['answers'][K]>>> };

/** Each question is about a repository's task or one of its jobs, and `id` is a round's. */
export interface About {
  repository?: string;
  task?: string;
  job?: string;
  id?: string;
}

/** A task counts as being worked on for this long after its last receipt. */
const AT_WORK_MS = HOUR / 2;

export async function openBoard(here: Context, { since = '', all = false }) {
  const summary = summarise(here.table, since);
  const sources: Source[] = [];
  const { rungs, settings } = await tableRows(here);
  const mask = outgoing(here);

  /** Whether there was anything new. */
  async function update(): Promise<boolean> {
    for (const it of repositoriesOf(here).filter(({ isHere }) => all || isHere)) {
      if (sources.some(({ file }) => file === it.file)) continue;
      const counts = (entry: Parameters<typeof summary.add>[0]) => summary.add(entry, it.name, all);
      sources.push(await openSource(await contextOf(here, it), it, since, counts));
    }
    let isNew = false;
    for (const source of sources) isNew = (await source.update()) || isNew;
    return isNew;
  }

  async function overview() {
    const now = Date.now();
    const { total_by_task, total_by_job, spend_by_task, starting_low, ...figures } = summary.result();
    const readings = sources.flatMap(({ reader }) => windowsOf(reader.state.repo, now));
    const latest = readings.sort((a, b) => a.at.localeCompare(b.at)).map((it) => ({ ...it, name: windowName(it) }));
    return {
      notices: [...tableNotices(here), damageNotice(here, await here.ledger.read())].flatMap((it) =>
        it ? mask(it) : [],
      ),
      mode: here.table.mode,
      today_usd: figures.total_by_day[localDay(now)] ?? 0,
      quota: [...new Map(latest.map((it) => [`${it.client} ${it.name}`, it])).values()],
      tasks: sources
        .flatMap((source) => [...source.tasks].map(([key, task]) => listed(source, key, task, now)))
        .sort((a, b) => b.lastAt.localeCompare(a.lastAt)),
      figures,
      starting_low: startingLow(starting_low),
      table: { rungs, settings: settings.map((row) => row.map(mask)) },
    };
  }

  function find({ repository, task: key = '', job: id = '' }: About) {
    const source = sources.find(({ name }) => name === repository);
    const task = source?.tasks.get(key);
    return source && task && { source, key, task, job: task.jobs.get(id) };
  }

  const answers = {
    overview,
    task(about: About) {
      const found = find(about);
      if (!found) return undefined;
      const { source, key, task } = found;
      const standings = standingsOf(source, key, Date.now());
      const jobs = [...task.jobs.values()].sort((a, b) => b.lastAt.localeCompare(a.lastAt));
      const ladder = source.context.table.rungs.filter(({ review_only }) => !review_only).map(({ name }) => name);
      return { standings, ladder, figures: task.bill.result(), jobs: jobs.map((job) => headed(job, standings)) };
    },
    job: (about: About) => find(about)?.job?.moments.map(told),
    output(about: About) {
      const { source, job } = find(about) ?? {};
      const round = job?.moments.find(({ id, kind }) => id === about.id && kind === 'round');
      return source && round?.kind === 'round' ? outputOf(source, round) : undefined;
    },
    receipts(about: About) {
      const found = find(about);
      return found?.job && receiptsOf(found.source, found.key, found.job);
    },
  };
  return { update, answers, sources };
}

function listed(source: Source, key: string, { lastAt, bill, jobs }: Task, now: number) {
  const idle = now - Date.parse(lastAt);
  const isRecent = idle < source.context.table.idle_hours * HOUR || source.reader.state.tasks.get(key)?.waiting;
  // Nobody can go on with the work of a repository that is gone.
  const standings = isRecent && existsSync(source.context.place.worktree) ? standingsOf(source, key, now) : [];
  const standing = standings.find(({ waits }) => waits) ?? standings.find(({ stuck }) => stuck) ?? standings[0];
  const passed = !standing?.open && [...jobs.values()].findLast(hasRounds)?.passed;
  const atWork = standing?.live || (idle < AT_WORK_MS && !passed);
  const state = standing?.waits
    ? 'waiting'
    : standing?.stuck
      ? 'stuck'
      : atWork
        ? 'working'
        : passed
          ? 'passed'
          : 'idle';
  return {
    ...{ repository: source.name, task: key, lastAt, ...bill.figures() },
    state: state as typeof state,
    standing: state === 'passed' || state === 'idle' ? undefined : standing,
  };
}

const hasRounds = ({ moments }: Job) => moments.some(({ kind }) => kind === 'round');

function headed({ id, began, lastAt, usd, passed, moments }: Job, standings: Standing[]) {
  const rounds = moments.filter((it) => it.kind === 'round');
  const failed = rounds.flatMap(({ results }) => results.flatMap(({ findings }) => findings[0] ?? []))[0];
  return {
    ...{ id, began, lastAt, passed, rounds: rounds.length, usd: exactly(usd) },
    isOpen: standings.some((it) => it.job === id && it.open !== ''),
    about: failed?.summary || failed?.id,
    /** What no round accounts for. */
    rest_usd: Math.max(0, exactly(rounds.reduce((rest, it) => rest - it.usd, usd))),
  };
}

function told(it: Moment) {
  const { id, at, tone } = it;
  if (it.kind === 'decision') return { kind: it.kind, id, at, tone, text: it.text, trace: it.trace };
  return {
    kind: it.kind,
    id,
    at,
    tone,
    number: it.number,
    byline: byline(it),
    price: priceOf(it),
    text: outcomeOf(it),
  };
}
