// Parts that keep what the reader has done with them when the page is drawn again.
import { dollars } from '../../base/money.ts';
import { plural } from '../../base/text.ts';
import type { figuresOf } from '../../ladder/bill.ts';
import type { Standing } from '../board/standing.ts';
import { type Child, fill, h, section } from './dom.ts';

const opened = new Map<string, boolean>();
const lengths = new Map<string, number>();
const PAGE = 200;

/** A row that opens. What is inside is asked for only then. */
export async function fold(
  key: string,
  name: string,
  head: Child[],
  inside: () => Promise<Child[]> | Child[],
  atFirst = false,
): Promise<HTMLElement> {
  const body = h('div.inside');
  const summary = Object.assign(h('summary', ...head), { id: key });
  const element = h(`details.${name}`, summary, body) as HTMLDetailsElement;
  const load = async () => void fill(body, ...(await inside()));
  element.open = opened.get(key) ?? atFirst;
  if (element.open) await load();
  summary.onclick = () => {
    opened.set(key, !element.open);
    if (!element.open) load().catch(() => fill(body, h('p.faint', 'The server did not answer.')));
  };
  return element;
}

/** The start or the end of a long list, and a button for more. Nothing is left out unsaid. */
export async function list<T>(
  key: string,
  items: T[],
  draw: (item: T) => Child | Promise<Child>,
  first = 10,
  fromEnd = false,
): Promise<HTMLElement | false> {
  const element = h('div.list');
  async function show(): Promise<HTMLElement> {
    const length = lengths.get(key) ?? first;
    const left = items.length - length;
    const more = left > 0 && h('button', left > PAGE ? `Show ${PAGE} more of ${left}` : `Show ${left} more`);
    if (more) more.onclick = () => lengths.set(key, length + PAGE) && show();
    const shown = await Promise.all((fromEnd ? items.slice(-length) : items.slice(0, length)).map(draw));
    return fill(element, fromEnd && more, ...shown, !fromEnd && more);
  }
  return items.length > 0 && show();
}

export function bar(name: Child, share: number, value: string, tone = ''): HTMLElement {
  const item = h(`div.bar.${tone}`, h('span', name), h('b', value), h('i'));
  item.style.setProperty('--share', `${Math.min(1, share) * 100}%`);
  return item;
}

export async function sums(key: string, title: string, amounts: Record<string, number>): Promise<Child> {
  const all = Object.entries(amounts);
  const most = all.reduce((top, [, usd]) => Math.max(top, usd), 0);
  return section(title, await list(key + title, all, ([name, usd]) => bar(name, usd / most, dollars(usd)), 7));
}

export const unpriced = ({ unknown_costs, estimated_usd }: ReturnType<typeof figuresOf>): Child =>
  unknown_costs > 0 &&
  h(
    'p.faint',
    `Not in that: ${plural(unknown_costs, 'run')} of unknown cost${estimated_usd > 0 ? `, an estimated ${dollars(estimated_usd)}` : ''}.`,
  );

const fact = (label: string, ...value: Child[]) =>
  value.some(Boolean) && h('div.fact', h('dt', label), h('dd', ...value));

/** The reason for the rung comes first, at any width. */
export const standing = ({ rung, model, why, held, open, next, live, waits }: Standing): HTMLElement =>
  h(
    'dl',
    fact('Rung', h('b', rung), ` (${model}): ${why}.`, held && ` You hold the task on ${held}.`),
    waits &&
      fact('Waits', h('span.person', waits.text), ' Run ', h('code', waits.command), ' in ', h('code', waits.folder)),
    fact('Open', open && h('span.bad', open)),
    fact('Next', next),
    fact('Live', live > 0 && plural(live, 'sub-agent')),
  );
