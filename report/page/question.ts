// How the page names what it asks for, and proves that it may.
import type { About, Answers } from '../board/board.ts';

export const question = (name: keyof Answers, about: About = {}): string =>
  `${name}?${new URLSearchParams(Object.entries(about).sort())}`;

/** The key outlasts the server and is never sent. What is sent holds for one run of it, on one port. */
export async function passFor(key: string, run: string, port: string): Promise<string> {
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(`${key} ${run} ${port}`));
  return [...new Uint8Array(digest)].map((byte) => byte.toString(16).padStart(2, '0')).join('');
}
