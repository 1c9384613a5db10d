// One task: where it stands, what it has cost, and each job as a timeline of rounds.
import { dollars } from '../../base/money.ts';
import { plural } from '../../base/text.ts';
import type { About, Answers } from '../board/board.ts';
import { ask, linkTo } from './ask.ts';
import { type Child, clock, h, link, section } from './dom.ts';
import { fold, list, standing, sums, unpriced } from './parts.ts';
import { question } from './question.ts';

const LEFT_OUT = 'This file holds that only for the latest jobs. `rungs dashboard` has it for all.';

export async function task(about: About): Promise<Child[]> {
  const it = await ask('task', about);
  const head = [h('p', link(linkTo(), '← All tasks')), h('h1', about.task, ' ', h('span.faint', about.repository))];
  if (!it) return [...head, h('p', 'There is no such task in this period.')];
  const { standings, ladder, figures, jobs } = it;
  const key = question('task', about);
  const rail = (at: string) => h('ol.rail', ...ladder.map((name) => h(`li.${name === at ? 'here' : ''}`, name)));
  return [
    ...head,
    ...standings.map((it) =>
      h(`article.card.${it.waits ? 'waiting' : it.stuck ? 'stuck' : ''}`, standing(it), rail(it.rung)),
    ),
    h(
      'div.split',
      section(
        `Jobs (${jobs.length})`,
        await list(key, jobs, (each) => job({ ...about, job: each.id }, each, each.isOpen || each === jobs[0])),
      ),
      h(
        'aside',
        section('Spent', h('b.figure.total', dollars(figures.total_usd)), unpriced(figures)),
        await sums(key, 'By model', figures.total_by_model),
        await sums(key, 'By role', figures.total_by_role),
      ),
    ),
  ];
}

function job(about: About, it: Answers['task']['jobs'][number], isShown: boolean): Promise<HTMLElement> {
  const key = question('job', about);
  const state = it.isOpen ? h('span.state.stuck', 'Open') : it.passed && h('span.state.passed', 'Passed');
  const head = [
    h('span.name', h('b', it.about ?? (it.passed ? 'Work with no failure' : 'Work so far'))),
    h('span.price', dollars(it.usd)),
    h('span.under', state, clock(it.began), h('span', plural(it.rounds, 'round')), h('span', `job ${it.id}`)),
  ];
  async function inside(): Promise<Child[]> {
    const moments = (await ask('job', about)) ?? [];
    const timeline = await list(key, moments, (each) => moment(about, each), 40, true);
    return [
      h('div.timeline', timeline),
      it.rest_usd > 0 && h('p.faint', `${dollars(it.rest_usd)} was spent outside its rounds.`),
      await fold(`${key} receipts`, 'plain', ['Receipts'], () => receipts(about)),
    ];
  }
  return fold(key, 'job', head, inside, isShown);
}

function moment(about: About, it: Answers['job'][number]): Child | Promise<Child> {
  const key = `${it.kind} ${it.id}`;
  if (it.kind === 'round') {
    const head = [
      h('span.name', h('b', `Round ${it.number}`), ` ${it.byline}`),
      h('span.price', it.price),
      h('span.under', h(`span.text.${it.tone}`, it.text), clock(it.at)),
    ];
    return fold(key, `round.${it.tone}`, head, () => output({ ...about, id: it.id }));
  }
  const { trace = [] } = it;
  const head = [h(`span.text.${it.tone}`, it.text), clock(it.at)];
  if (trace.length === 0) return h('p.decision', ...head);
  return fold(key, 'decision', head, () => [h('ol', ...trace.map((step) => h('li', step)))]);
}

const quoted = (text: string) => Object.assign(h('pre', text), { tabIndex: 0 });

async function output(about: About): Promise<Child[]> {
  const it = await ask('output', about);
  if (!it) return [h('p.faint', LEFT_OUT)];
  const results = it.results.map(async ({ text, reported, log, path, isCut }, at) => [
    it.results.length > 1 && h('h3', text),
    reported && quoted(reported),
    log
      ? await fold(`log ${about.id} ${at}`, 'plain', [isCut ? 'The end of its log' : 'Its log'], () => [
          quoted(log),
          h('p.faint', h('code', path)),
        ])
      : path && h('p.faint', 'Its log was empty, or is no longer kept.'),
  ]);
  return [
    ...(await Promise.all(results)).flat(),
    ...(it.said ? [h('h3', 'What its author said'), quoted(it.said)] : []),
    !it.said && results.length === 0 && h('p.faint', 'Nothing more is known of it.'),
  ];
}

async function receipts(about: About): Promise<Child[]> {
  const all = await ask('receipts', about);
  if (!all) return [h('p.faint', LEFT_OUT)];
  return [await list(question('receipts', about), all, (it) => quoted(JSON.stringify(it)), 100)];
}
