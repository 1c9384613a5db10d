// The shell as a door: clients launched from a line, and the commands that are a person's.

import type { Command } from '../checks/shell/commands.ts';
import { personsCommand } from '../checks/shell/person.ts';
import type { EventOf, Reply } from '../clients/client.ts';
import { clients } from '../clients/index.ts';
import { tagsIn } from '../ladder/gate/tags.ts';
import type { Context } from '../ledger/context.ts';
import { failed, type Hook } from './hook.ts';
import { gateAll } from './spawn.ts';

export async function gateCommands(hook: Hook, event: EventOf<'shell'>, commands: Command[]): Promise<Reply> {
  const deny = personsOnly(hook, commands);
  if (deny) return { deny };
  const launches = await launchesIn(hook, event.command, commands);
  const voice = { ...hook.voice, tag: (name: string) => `[rung-${name}:REASON] to the prompt` };
  return gateAll({ ...hook, voice }, event, 'shell', launches).catch((error) => failed(error, hook.table.mode));
}

/** Denied in either mode. */
function personsOnly({ rungs }: Context, commands: Command[]): string | undefined {
  const name = commands.map(personsCommand).find(Boolean);
  return (
    name &&
    `Rungs [persons-command]: \`rungs ${name}\` is a person's decision, not an agent's. Ask the person to run \`${rungs} ${name}\` in their own terminal.`
  );
}

async function launchesIn({ place, env, table }: Context, line: string, commands: Command[]) {
  const all = commands.map(async (command) => {
    const client = Object.values(clients).find(({ name }) =>
      table.models[name].programs.includes(command.program ?? ''),
    );
    if (!client) return [];
    const reviews = command.wrappers.includes('rungs guard') && /\s--review\s/.test(line);
    const passages = await client.launches(command, { cwd: place.cwd, env, table });
    return passages.map((passage) => ({
      ...passage,
      client: client.name,
      tags: tagsIn(line),
      type: reviews ? 'reviewer' : passage.type,
    }));
  });
  return (await Promise.all(all)).flat();
}
