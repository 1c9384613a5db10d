// The page's script. The address says what is shown, and it is drawn again whenever the facts change.
import { address, ask, get, isLive, linkTo } from './ask.ts';
import { clock, fill, h, link, part } from './dom.ts';
import { overview } from './overview.ts';
import { task } from './task.ts';

const POLL_MS = 1000;
const DOWN = 'The server has stopped. Run `rungs dashboard` again, and this page will go on by itself.';

let drawn: string | undefined;
let serial = 0;

async function draw(): Promise<void> {
  const turn = ++serial;
  const [repository, key] = [address().get('repository'), address().get('task')];
  const all = await ask('overview');
  if (!all) return;
  // Drawing moves the filter, which takes the focus from it.
  const focused = document.activeElement?.id;
  const view = repository && key ? await task({ repository, task: key }) : await overview(all);
  if (turn !== serial) return;

  const waiting = all.tasks.filter(({ state }) => state === 'waiting').length;
  document.title = [waiting > 0 && `(${waiting})`, key, 'Rungs'].filter(Boolean).join(' ');
  const { since } = all.figures;
  fill(part('period'), `${all.mode} mode`, since && ', since ', since && clock(since));
  fill(part('view'), ...all.notices.map((text) => h('p.notice', text)), ...view);
  fill(part('home'), link(`${linkTo()}&home`, 'Rungs'));
  if (focused) part(focused)?.focus({ preventScroll: true });
}

function report(error?: Error): void {
  fill(part('state'), error ? h('span.bad', 'not connected') : isLive ? 'live' : 'a snapshot');
  fill(part('trouble'), error && (error instanceof TypeError ? DOWN : error.message));
}

async function poll(): Promise<void> {
  const version = String(await get('version'));
  // Drawing again would take away what the reader is about to copy.
  if (version === drawn || (drawn && getSelection()?.toString())) return;
  await draw();
  drawn = version;
}

async function keepUp(): Promise<void> {
  await poll().then(() => report(), report);
  setTimeout(keepUp, POLL_MS);
}

/** Where the reader was on each view, for the way back. */
const places = new Map<string, { top: number; focused?: string }>();
history.scrollRestoration = 'manual';
window.onhashchange = async ({ oldURL, newURL }) => {
  places.set(oldURL, { top: scrollY, focused: document.activeElement?.id });
  await draw().catch((error) => {
    drawn = undefined;
    report(error);
  });
  const { top = 0, focused } = places.get(newURL) ?? {};
  scrollTo(0, top);
  if (focused) part(focused)?.focus({ preventScroll: true });
};
if (isLive) void keepUp();
else void draw().then(() => report(), report);
