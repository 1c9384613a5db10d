// The side panel: open findings, and where the money went.
import { dollars } from '../../base/money.ts';
import { plural } from '../../base/text.ts';
import type { Board, Row } from '../board.ts';
import { clock, h } from './dom.ts';

type Task = Board['tasks'][number];

/** With no `task`, it is about all of them. */
export function panel({ tasks, totals }: Board, task: Task | undefined, rows: Row[]): (HTMLElement | false)[] {
  const shown = task ? [task] : tasks;
  const findings = shown.flatMap(({ open_findings, gap, task: key }) => [
    ...open_findings.map(({ id, file, summary, check }) =>
      h(
        'li',
        h('span.bad', id),
        summary && ` ${summary}`,
        h('div.faint', [!task && key, check, file].filter(Boolean).join(' · ')),
      ),
    ),
    gap && h('li', h('span.bad', 'gap'), ` ${gap}`),
  ]);
  const money = task ?? totals;
  const { spend_usd, unknown_costs } = money;
  const climbs = totals.climbs.filter((climb) => climb.task === (task?.task ?? climb.task));
  const section = (title: string, items: HTMLElement[]) =>
    items.length > 0 && h('div', h('h2', title), h('ul', ...items));
  const perTask = totals.cost_per_accepted_task_usd;

  return [
    h('h2', 'Open findings'),
    findings.some(Boolean) ? h('ul', ...findings) : h('p.faint', 'None.'),
    h('h2', 'Spend'),
    h(
      'p',
      h('b', dollars(spend_usd)),
      task && task.reserved_usd > 0 && `, ${dollars(task.reserved_usd)} reserved`,
      unknown_costs > 0 && `, and ${plural(unknown_costs, 'run')} of unknown cost`,
      !task && perTask !== null && `, ${dollars(perTask)} per accepted task`,
    ),
    chart(
      rows.filter(({ usd }) => usd > 0),
      spend_usd,
    ),
    section('By rung', bars(money.spend_by_rung)),
    section('By role', bars(money.spend_by_role)),
    !task && section('By model', bars(totals.spend_by_model)),
    !task &&
      section(
        'Pass rate',
        totals.pass_rates.map(({ rung, rate, passed, failed }) => bar(rung, rate, `${passed} of ${passed + failed}`)),
      ),
    section(
      'Climbs',
      climbs.map(({ from, to, why, at, task: key }) =>
        h('li', h('b', `${from} → ${to}`), ` ${why}`, h('div.faint', `${clock(at)}${task ? '' : ` · ${key}`}`)),
      ),
    ),
    !task &&
      section(
        'Mismatches',
        totals.mismatches.map(({ text }) => h('li', text)),
      ),
    !task &&
      section(
        'Enforce would have',
        Object.entries(totals.enforce_would_have).map(([what, count]) => h('li', `${count} × ${what}`)),
      ),
    !task && totals.reruns_refused > 0 && h('p.faint', `${plural(totals.reruns_refused, 'rerun')} refused.`),
  ];
}

function bars(amounts: Record<string, number>): HTMLElement[] {
  const most = Math.max(...Object.values(amounts));
  return Object.entries(amounts).map(([name, usd]) => bar(name, usd / most, dollars(usd)));
}

function bar(name: string, share: number, value: string): HTMLElement {
  const item = h('li.bar', h('span', name), h('i'), h('span', value));
  item.style.setProperty('--share', `${share * 100}%`);
  return item;
}

/** The running total, over the receipts that the page holds. */
function chart(costs: Row[], total: number): HTMLElement | false {
  const [first, last] = [costs[0], costs.at(-1)];
  if (!first || !last) return false;
  let sum = Math.max(
    0,
    costs.reduce((rest, { usd }) => rest - usd, total),
  );
  const top = costs.reduce((all, { usd }) => all + usd, sum);
  const span = Date.parse(last.at) - Date.parse(first.at) || 1;
  const y = () => 98 - (96 * sum) / top;
  const points = [`0,${y()}`];
  for (const { at, usd } of costs) {
    const x = 2 + (94 * (Date.parse(at) - Date.parse(first.at))) / span;
    points.push(`${x},${y()}`);
    sum += usd;
    points.push(`${x},${y()}`);
  }

  const shape = (tag: string, attributes: Record<string, string>) => {
    const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  };
  const svg = shape('svg', {
    viewBox: '0 0 100 100',
    preserveAspectRatio: 'none',
    role: 'img',
    'aria-label': `Running total of spend, up to ${dollars(top)}`,
  });
  svg.append(shape('polyline', { points: [...points, `100,${y()}`].join(' ') }));
  return h(
    'div',
    svg,
    h('div.axis', h('span', clock(first.at)), h('span', 'running total'), h('span', clock(last.at))),
  );
}
