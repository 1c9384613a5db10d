// The page's script: four zones, drawn from one board.
import { plural } from '../../base/text.ts';
import type { Board, Row } from '../board.ts';
import { enableDivider } from './divider.ts';
import { clock, fill, h, part, remembered } from './dom.ts';
import { panel } from './panel.ts';

const MAX_ROWS = 5000;
const ALL = '';

const first: { board: Board; live: boolean } = JSON.parse(part('data').textContent ?? '');
const [picker, filter, table] = [
  part<HTMLSelectElement>('task'),
  part<HTMLInputElement>('filter'),
  part<HTMLDetailsElement>('table'),
];
const [stream, latest] = [part('stream'), part('latest')];
let { board } = first;
let { rows } = board;
let following = true;
let picked = remembered('task') ?? (first.live ? board.current : ALL);

const matches = (text: string) => text.toLowerCase().includes(filter.value.trim().toLowerCase());
const isPicked = ({ task }: Row) => picked === ALL || task === picked;
const isShown = (row: Row) => isPicked(row) && matches(`${row.task} ${row.kind} ${row.text}`);
const atBottom = () => stream.scrollHeight - stream.scrollTop - stream.clientHeight < 8;
const toBottom = () => stream.scrollTo({ top: stream.scrollHeight });

function drawBar(): void {
  if (!board.tasks.some(({ task }) => task === picked)) picked = ALL;
  const options = board.tasks
    .filter(({ task }) => task === picked || matches(task))
    .map(
      ({ task, rung, needs_approval }) =>
        new Option(`${task} · ${rung}${needs_approval ? ' · needs a person' : ''}`, task),
    );
  const all = [new Option('All tasks', ALL), ...options];
  // Replacing the options would close the list under a reader who has it open.
  if (all.map(({ text }) => text).join() !== [...picker.options].map(({ text }) => text).join()) fill(picker, ...all);
  picker.value = picked;
  document.title = part('title').textContent = `Rungs · ${board.repository}`;
}

function drawTask(): void {
  const chosen = board.tasks.find(({ task }) => task === picked);
  const task = chosen ?? board.tasks[0];
  const at = board.ladder.findIndex(({ name }) => name === task?.rung);
  const rungs = board.ladder.map(({ name, model, review_only, needs_grant }, index) => {
    const use = [model, review_only && 'reviews only', needs_grant && 'needs a grant'].filter(Boolean).join(', ');
    const item = h(
      `li.${index < at ? 'passed' : ''}.${review_only ? 'reviews' : ''}.${needs_grant ? 'granted' : ''}`,
      h('b', review_only ? `(${name})` : name, needs_grant && '*'),
      h('small', ` ${model}`),
    );
    item.title = use;
    if (index !== at || !task) return item;
    item.ariaCurrent = 'step';
    item.style.setProperty('--used', `${(100 * task.failures_at_rung) / task.failures_to_climb}%`);
    return item;
  });
  fill(part('rail'), ...rungs);
  if (task) {
    const waiting =
      task.needs_approval &&
      h('span.person', `Waiting for a person (${task.waiting_for.join(', ')}): `, h('code', task.approve));
    fill(
      part('standing'),
      h('b', task.task),
      ` is on ${task.rung}, in ${task.mode} mode${task.live_agents > 0 ? `, with ${plural(task.live_agents, 'live agent')}` : ''}. `,
      waiting || task.next_failure,
    );
  }
  fill(part('errors'), ...board.errors.map((error) => h('li', error)));
  fill(part('panel'), ...panel(board, chosen, rows.filter(isPicked)));
}

function drawTable(): void {
  const grid = ([head = [], ...body]: string[][]) =>
    h(
      'table',
      h('tr', ...head.map((cell) => h('th', cell))),
      ...body.map((row) => h('tr', ...row.map((cell) => Object.assign(h('td', cell), { title: cell })))),
    );
  fill(part('rows'), grid(board.table.rungs), grid(board.table.settings));
}

function rowElement({ at, task, kind, tone, text, steps }: Row): HTMLElement {
  const cells = [
    Object.assign(h('time', clock(at)), { title: at }),
    h('span.kind', kind),
    h(`span.text.${tone}`, picked === ALL && h('b', `${task} `), text),
  ];
  return steps.length > 0
    ? h('details.row', h('summary', ...cells), h('ol', ...steps.map((step) => h('li', step))))
    : h('div.row', h('div', ...cells));
}

function drawAll(follow = true): void {
  const top = stream.scrollTop;
  drawBar();
  drawTask();
  fill(stream, ...rows.filter(isShown).map(rowElement));
  if (follow) toBottom();
  else stream.scrollTop = top;
}

/** The stream follows only a reader who is at its end. */
function receive({ fresh, ...news }: Board & { fresh?: boolean }): void {
  const follow = atBottom();
  const same =
    fresh && news.rows.at(-1)?.id === rows.at(-1)?.id && JSON.stringify(news.table) === JSON.stringify(board.table);
  board = news;
  if (fresh && !same) {
    rows = news.rows;
    drawTable();
    drawAll(follow);
    return;
  }
  const added = fresh ? [] : news.rows;
  rows = [...rows, ...added].slice(-MAX_ROWS);
  drawBar();
  drawTask();
  stream.append(...added.filter(isShown).map(rowElement));
  if (!follow) latest.hidden &&= !added.some(isShown);
  while (follow && stream.childElementCount > MAX_ROWS) stream.firstElementChild?.remove();
  if (follow) toBottom();
}

picker.onchange = () => {
  picked = remembered('task', picker.value) ?? ALL;
  drawAll();
};
filter.oninput = () => drawAll();
table.open = remembered('table') === 'true';
table.ontoggle = () => remembered('table', String(table.open));
latest.onclick = toBottom;
stream.onscroll = () => {
  following = atBottom();
  latest.hidden ||= following;
};
new ResizeObserver(() => following && toBottom()).observe(stream);
enableDivider();
drawTable();
drawAll();

const state = part('state');
state.textContent = first.live ? 'connecting' : 'a snapshot';
if (first.live) {
  const events = new EventSource('events');
  events.onmessage = ({ data }) => {
    fill(state, 'live');
    receive(JSON.parse(data));
  };
  events.onerror = () => fill(state, h('span.bad', 'not connected'));
}
