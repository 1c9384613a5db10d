// A person at Codex's terminal, with its shared server, and the main agent on the ladder.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { installed } from '../../support/project.ts';
import { terminal } from '../../support/terminal.ts';
import { codex } from '../rig/codex.ts';
import { PINNED, say } from '../rig/script.ts';

export const { R0, R1 } = codex.rungs;
export const OWN = 'gpt-6.3-astra/high';
export const MID_TURN = '[features]\nstep_model_switching = true';
/** The second model of the list at high effort, for this session only. */
export const PICK = ['/model', 'Enter', '2', 'Down', 'Down', 's'];
export const PICKED = 'gpt-6.2-sol/high';
export const SOON = { timeout: 20_000 };

export async function atCodex({
  mode = 'enforce',
  session = 'ladder',
  own = OWN,
  config = '',
  files = {},
  minded = true,
  trusted = true,
  ...mock
} = {}) {
  const world = await installed(codex, { mode, files, args: ['--session', session] });
  const minders = () =>
    String(execFileSync('ps', ['-eo', 'pid,args']))
      .split('\n')
      .flatMap((line) => (line.includes(world.rungsHome) && line.endsWith(' idle') ? Number.parseInt(line, 10) : []));
  // Once the server has been stopped, whatever Rungs started must end by itself.
  world.defer(() => expect.poll(minders, SOON).toEqual([]));
  const [model, effort] = own.split('/');
  const script = {};
  const size = { tokens: 10_000 };
  const api = await codex.mock(world, script, {
    ...mock,
    config: `model = "${model}"\n${effort ? `model_reasoning_effort = "${effort}"` : ''}\n${config}`,
    tokens: () => size.tokens,
  });
  const open = (...args) => terminal(world, [join(PINNED, 'codex'), ...args, '--no-alt-screen'], api.env);
  let tty = open();
  // With the flag that skips this screen, Codex keeps the thread to itself.
  await tty.shows(/Trust all and continue/);
  await sleep(500);
  await keys(trusted ? '2' : '3', 'Enter');
  await expect.poll(footer, SOON).toMatch(/^gpt/);
  // As if the server had been there before this terminal.
  if (minded) await world.rungs(['mode', 'enforce']);
  if (minded && trusted && session === 'ladder') await expect.poll(async () => (await moves()).length, SOON).toBe(1);

  async function moves() {
    return (await world.receipts()).filter(({ kind }) => kind === 'move');
  }

  async function keys(...all) {
    for (const key of all) {
      tty.press(key);
      // Keys that come faster are taken for a paste.
      await sleep(300);
    }
  }
  function footer() {
    const [, name = '', level] = [...tty.screen().matchAll(/^ *(GPT\S+(?: Terra)?) (\w+) · /gm)].at(-1) ?? [];
    return `${name.toLowerCase().replace(' ', '-')}/${level}`;
  }
  let turns = 0;
  /** Sends a prompt, and returns its name. */
  async function begin(steps) {
    const name = `turn${++turns}`;
    // Codex also sends the first prompt to a thread of its own, for a title in JSON.
    script[name] = ({ body }) => (body.text?.format ? [] : [...steps, say(`That was ${name}.`)]);
    tty.press(`[[${name}]] Go on.`);
    // A terminal that is still loading would read the text and Enter at once, as a paste.
    await tty.shows(new RegExp(`${name}]] Go on`));
    await sleep(300);
    await keys('Enter');
    return name;
  }
  const ranOn = (name) => [
    ...new Set(api.of(name).flatMap(({ body, model, effort }) => (body.text?.format ? [] : `${model}/${effort}`))),
  ];
  return {
    ...{ world, api, script, size, keys, begin, ranOn, moves, minders, footer },
    /** What the turn's requests ran on, in order. */
    async turn(...steps) {
      const name = await begin(steps);
      await tty.shows(new RegExp(`That was ${name}\\.`));
      await expect.poll(() => tty.screen().split(`That was ${name}.`).at(-1), SOON).not.toMatch(/to interrupt|Running/);
      await sleep(400);
      return ranOn(name).join(' then ');
    },
    async reopen(...args) {
      tty = open(...args);
      await expect.poll(footer, SOON).toMatch(/^gpt/);
    },
    shows: (pattern) => tty.shows(pattern),
    said: () =>
      tty
        .screen()
        .replace(/(?<=\w[-/])\n +/g, '')
        .replace(/\s+/g, ' '),
    footerShows: (choice) => expect.poll(footer, SOON).toBe(choice),
    config: () => readFileSync(join(world.home, '.codex/config.toml'), 'utf8'),
  };
}
