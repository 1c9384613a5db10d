// Every subcommand that the real clients list, as an agent's shell line.
import { expect, test } from 'vitest';
import { hooksOf } from '../support/hooks.ts';
import { makeWorld } from '../support/world.ts';
import { runClient } from './rig/plugin.ts';

test.each([
  ['claude', ['--help'], /^ {2}([a-z][\w|-]*)/gm, ['daemon'], ['ultrareview']],
  [
    'codex',
    ['completion', 'fish'],
    /needs_command" -a "([\w-]+)"/g,
    ['cloud list'],
    ['exec', 'e', 'review', 'resume', 'queue', 'fork'],
  ],
])(
  'of the subcommands of %s, only those that start a model are held',
  async (name, args, listed, unlisted, starting) => {
    const world = makeWorld({ files: { '~/.rungs/tiers.yaml': 'mode: enforce' } });
    const listing = (await runClient(world, name, ...args)).split('\nCommands:').at(-1);
    const all = [...[...listing.matchAll(listed)].flatMap(([, names]) => names.split('|')), ...unlisted];
    const free = all.filter((it) => !starting.includes(it));
    expect([all.length - free.length, free.length > 15]).toEqual([starting.length, true]);

    const { send, sample } = hooksOf(world);
    const denial = async (...verbs) =>
      (await send(sample.shell(verbs.join(), verbs.map((verb) => `${name} ${verb}`).join('; '))))
        .permissionDecisionReason;
    expect(await denial(...free)).toBeUndefined();
    for (const verb of starting) expect(await denial(verb), verb).toMatch(/^Rungs \[/);
  },
);
