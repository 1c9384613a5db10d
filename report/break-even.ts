// Whether starting low pays. A job that climbs is taken to be done again in full on the next model, so the lowest
// rung must finish a share of its jobs at least as large as its share of that model's price.
import { plural } from '../base/text.ts';
import { isClimb } from '../ladder/position.ts';
import type { Charge } from '../ladder/receipt.ts';
import { addUp, costOf, priceOfChoice } from '../ladder/spend.ts';
import { differs, locate, lowestRung, modelFor, rungName } from '../table/models.ts';
import { CLIENTS } from '../table/names.ts';
import type { Table } from '../table/schema.ts';
import type { Entry } from './entries.ts';

const FEWEST_JOBS = 10;
/** For 95% confidence. */
const Z = 1.96;

export type BreakEven = ReturnType<ReturnType<typeof breakEven>['result']>;

export function breakEven(table: Table) {
  const lowest = lowestRung(table);
  const rung = rungName(table, lowest);
  /** The jobs in which it has made a round. */
  const jobs = new Map<string, 'open' | 'passed' | 'climbed'>();
  let used: Charge[] = [];

  function add(entry: Entry): void {
    const { job, move } = entry;
    if (entry.kind === 'cost' && entry.rung === rung) used = addUp([...used, ...entry.models]);
    if (!job || jobs.get(job) === 'climbed' || !(jobs.has(job) || entry.author_rung === rung)) return;
    if (move && isClimb(move.rule)) jobs.set(job, 'climbed');
    else if (entry.round) jobs.set(job, entry.ends_job ? 'passed' : 'open');
  }

  function result() {
    const count = (outcome: string) => [...jobs.values()].filter((it) => it === outcome).length;
    const [passed, all] = [count('passed'), count('passed') + count('climbed')];
    const needed = priceShare(table, used);
    const [least, most] = wilson(passed, all);
    const isKnown = needed !== undefined && all >= FEWEST_JOBS && (least > needed || most < needed);
    const verdict = !isKnown ? 'too_few' : least > needed ? 'pays' : 'does_not_pay';
    return {
      rung,
      jobs: all,
      passed,
      pass_rate: all > 0 ? passed / all : null,
      break_even_rate: needed ?? null,
      verdict,
    } as const;
  }
  return { add, result };
}

/** What the lowest rung's tokens cost, over what they would have on the next model up. */
function priceShare(table: Table, used: Charge[]): number | undefined {
  let [low, high] = [0, 0];
  for (const client of CLIENTS) {
    const start = modelFor(table, client, 'write', lowestRung(table));
    const models = table.rungs.map((_, at) => modelFor(table, client, 'write', at).model);
    const next = models.slice(lowestRung(table)).find((model) => differs(table, client, { model }, start));
    const [cheap, dear] = [start.model, next].map((model = '') => priceOfChoice(table, client, model));
    for (const { tokens } of used.filter(({ model }) => locate(table, client, 'write', { model }, 0))) {
      if (!cheap || !dear) continue;
      low += costOf({ ...cheap, long: undefined }, tokens);
      high += costOf({ ...dear, long: undefined }, tokens);
    }
  }
  return high > 0 ? Number((low / high).toFixed(4)) : undefined;
}

/** The range in which the true rate lies. */
function wilson(passed: number, all: number): [number, number] {
  const spread = Z * Math.sqrt((passed * (all - passed)) / (all || 1) + Z ** 2 / 4);
  const middle = passed + Z ** 2 / 2;
  return [(middle - spread) / (all + Z ** 2), (middle + spread) / (all + Z ** 2)];
}

export function startingLow({ rung, jobs, passed, pass_rate, break_even_rate, verdict }: BreakEven): string {
  const percent = (rate: number) => `${Math.round(rate * 100)}%`;
  if (pass_rate === null)
    return `No job has yet passed or climbed on ${rung}, so it is too early to say whether starting there pays.`;
  const needed =
    break_even_rate === null
      ? 'the rate at which it breaks even is not known'
      : `it breaks even at ${percent(break_even_rate)}`;
  const outcome = {
    pays: 'Starting there pays.',
    does_not_pay: 'Starting there does not pay: consider a stronger lowest rung.',
    too_few: 'That is too few jobs to tell.',
  };
  return `${rung} finished ${passed} of ${plural(jobs, 'job')} (${percent(pass_rate)}) with no climb, and ${needed}. ${break_even_rate === null ? '' : outcome[verdict]}`.trim();
}
