// The page's facts: from the file that it came in, or from the server.
import type { About, Answers } from '../board/board.ts';
import { part } from './dom.ts';
import { passFor, question } from './question.ts';

const held: Record<string, unknown> | null = JSON.parse(part('data').textContent ?? '');
export const isLive = held === null;

export const address = (): URLSearchParams => new URLSearchParams(location.hash.slice(1));

/** A link within the page. It keeps the key, so that it opens in another tab too. */
export function linkTo(about: About = {}): string {
  const key = address().get('key');
  return `#${new URLSearchParams({ ...(key && { key }), ...about })}`;
}

let pass = '';

/** No request stays open, since a browser allows only six to one server. */
export async function get(path: string, isRetry = false): Promise<unknown> {
  const response = pass ? await fetch(path, { headers: { authorization: pass } }) : undefined;
  if (response?.ok) return response.json();
  if (response && response.status !== 403) throw new Error(await response.text());
  if (isRetry) throw new Error('This address lacks its key. Open the whole address that `rungs dashboard` prints.');
  pass = await passFor(address().get('key') ?? '', await (await fetch('run')).json(), location.port);
  return get(path, true);
}

export async function ask<K extends keyof Answers>(name: K, about?: About): Promise<Answers[K] | undefined> {
  const asked = question(name, about);
  return ((held ? held[asked] : await get(asked)) ?? undefined) as Answers[K] | undefined;
}
