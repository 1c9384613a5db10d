// What needs attention in all repositories, then every task, then the bill.
import { dollars } from '../../base/money.ts';
import { plural } from '../../base/text.ts';
import type { Answers } from '../board/board.ts';
import { linkTo } from './ask.ts';
import { type Child, clock, fill, h, link, section } from './dom.ts';
import { bar, fold, list, standing, sums, unpriced } from './parts.ts';

type Overview = Answers['overview'];
type Task = Overview['tasks'][number];

const STATES = { waiting: 'Waits for you', stuck: 'Stuck', working: 'Active', passed: 'Passed', idle: 'Idle' };

const filter = Object.assign(document.createElement('input'), {
  ...{ id: 'filter', type: 'search', placeholder: 'Find a task or a repository', ariaLabel: 'Find a task' },
});

export async function overview(it: Overview): Promise<Child[]> {
  const { tasks, figures } = it;
  const group = async (state: Task['state']) => {
    const found = tasks.filter((task) => task.state === state);
    const title = `${state === 'waiting' ? 'Waiting for you' : STATES[state]} (${found.length})`;
    return section(title, await list(state, found, card, state === 'waiting' ? found.length : 4));
  };
  const groups = [await group('waiting'), await group('stuck')];
  const calm = tasks.length > 0 ? 'Nobody waits for you, and nothing is stuck.' : EMPTY;
  return [
    h('div.tiles', ...tiles(it)),
    h('div.cards', ...groups, !groups.some(Boolean) && h('p.calm', calm)),
    tasks.length > 0 && section(`All tasks (${tasks.length})`, filter, await taskList(tasks)),
    h(
      'div.columns',
      await sums('', 'Spend by model', figures.total_by_model),
      await sums('', 'Spend by role', figures.total_by_role),
      await sums('', 'Spend by day', figures.total_by_day),
      await sums('', 'Spend by repository', figures.total_by_repository),
    ),
    ...(tasks.length > 0 ? await ladder(it) : []),
    await fold('table', 'plain', ['The table in force here'], () => [grid(it.table.rungs), grid(it.table.settings)]),
  ];
}

const EMPTY = 'There are no receipts yet. Work in Claude Code or Codex as usual, and each task will show here.';

function tiles({ today_usd, figures, quota }: Overview): Child[] {
  const tile = (title: string, ...children: Child[]) => h('div.tile', h('h2', title), ...children);
  return [
    tile('Spent today', h('b.figure.today', dollars(today_usd))),
    tile(
      figures.since ? 'In this period' : 'In all',
      h('b.figure.total', dollars(figures.total_usd)),
      unpriced(figures),
    ),
    quota.length > 0 &&
      h(
        'div.tile.quota',
        h('h2', 'Quota used'),
        ...quota.map(({ client, name, percent, resets }) =>
          bar(
            h('span', `${client}, ${name}`, resets && h('small.faint', ' until ', clock(resets))),
            percent / 100,
            `${percent}%`,
          ),
        ),
      ),
  ];
}

const title = ({ repository, task }: Task) => h('span.name', h('b', task), ' ', h('span.faint', repository));

const card = (it: Task) =>
  h(
    `article.card.${it.state}`,
    link(
      `${linkTo({ repository: it.repository, task: it.task })}&card`,
      title(it),
      h('span.price', dollars(it.total_usd)),
    ),
    it.standing && standing(it.standing),
  );

async function taskList(tasks: Task[]): Promise<HTMLElement> {
  const element = h('div.tasks');
  const row = (it: Task) =>
    link(
      linkTo({ repository: it.repository, task: it.task }),
      title(it),
      h(`span.state.${it.state}`, STATES[it.state], it.standing && ` on ${it.standing.rung}`),
      clock(it.lastAt),
      h('span.price', dollars(it.total_usd), it.unknown_costs > 0 && ' +?'),
    );
  async function show(): Promise<HTMLElement> {
    const wanted = filter.value.toLowerCase().split(/[\s:]+/);
    const found = tasks.filter((it) =>
      wanted.every((word) => `${it.task} ${it.repository} ${STATES[it.state]}`.toLowerCase().includes(word)),
    );
    return fill(element, (await list('tasks', found, row, 15)) || h('p.faint', 'No task has that in its name.'));
  }
  filter.oninput = show;
  return show();
}

async function ladder({ figures, starting_low }: Overview): Promise<Child[]> {
  const { pass_rates, climbs, mismatches, enforce_would_have, reruns_refused } = figures;
  const note = ({ at, task }: { at: string; task: string }, text: string) =>
    h('p.note', clock(at), h('span', h('b', task), ` ${text}`));
  return [
    h(
      'div.columns',
      section(
        'Does starting low pay?',
        h('p', starting_low),
        reruns_refused > 0 && h('p', `The guard refused ${plural(reruns_refused, 'rerun')}.`),
      ),
      section(
        'Attempts that passed',
        ...pass_rates.map(({ rung, rate, passed, failed }) => bar(rung, rate, `${passed} of ${passed + failed}`)),
      ),
    ),
    section(
      `Climbs (${climbs.length})`,
      await list('climbs', climbs.toReversed(), (it) => note(it, `to ${it.to}: ${it.why}.`), 5),
    ),
    section(
      'On another model than was decided',
      await list('others', mismatches.toReversed(), (it) => note(it, it.text), 5),
    ),
    section(
      'What enforce mode would have done',
      await list('would', Object.entries(enforce_would_have), ([what, count]) => h('p', `${count} × ${what}`)),
    ),
  ];
}

const grid = ([head = [], ...body]: string[][]) =>
  Object.assign(
    h(
      'div.scroll',
      h(
        'table',
        h('tr', ...head.map((cell) => h('th', cell))),
        ...body.map((row) => h('tr', ...row.map((cell) => h('td', cell)))),
      ),
    ),
    { tabIndex: 0 },
  );
