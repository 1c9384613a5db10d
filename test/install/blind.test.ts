// The command that is offered for the table when the ladder is blind.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { placeOf } from '../../base/repository.ts';
import { recognise } from '../../checks/recognise.ts';
import { commandsIn } from '../../checks/shell/commands.ts';
import { blindLines, blindness } from '../../install/doctor/blind.ts';
import { shippedTable } from '../support/table.ts';
import { makeWorld } from '../support/world.ts';

async function blindAfter(lines, table = shippedTable()) {
  const { root, cwd, env, rungsHome, write } = makeWorld({ git: false });
  const transcript = join(root, 'agent-w.jsonl');
  const content = lines.map((command, at) => ({ type: 'tool_use', id: `t${at}`, name: 'Bash', input: { command } }));
  if (lines.length > 0) write({ [transcript]: { type: 'assistant', cwd, message: { content } } });
  const context = { table, env, home: rungsHome, place: placeOf(cwd), rungs: 'rungs' };
  const writers = [{ agent: 'w', client: 'claude', transcript }];
  return { context, blind: await blindness(context, { unchecked: { ends: 3, writers } }) };
}

test.each([
  ['cd src && CI=1 timeout 60 ../bin/qa src/a.c | tail', '../bin/qa'],
  ['/opt/tools/qa --all', 'qa'],
  ['mytask -j4 qa:all', 'mytask qa:all'],
  ['python3 -u tools/qa.py a', 'python3 tools/qa.py'],
  ['docker compose run --rm web qa', 'docker compose run'],
  ['qa "$FILE" a', 'qa'],
])('%s is offered as %s, which makes it a check', async (line, command) => {
  const { context, blind } = await blindAfter([line, line, 'other']);
  expect(blind).toMatchObject({ command, runs: 2 });
  const table = shippedTable(blind.table_lines);
  expect(recognise({ ...context, table }, commandsIn(line, table))).toHaveLength(1);
});

test('viewers, errands, inline scripts and listed checks are not offered, nor anything without a transcript', async () => {
  const lines = ['git diff | head', 'npm install', 'npm ci', 'python3 - <<E\nprint(1)\nE', '[ -f a ]', '$X', 'pytest'];
  for (const { context, blind } of [await blindAfter(lines), await blindAfter([])]) {
    expect(blind).toMatchObject({ writers_ended: 3, command: null, table_lines: null });
    expect(blindLines(context, blind).join(' ')).toContain('found no command');
  }
});

test('the lines keep what is listed already', async () => {
  const { blind } = await blindAfter(['./b'], shippedTable('checks: { mine: { commands: ["./a *:x"] } }'));
  expect(shippedTable(blind.table_lines).checks.mine.commands).toEqual(['./a *:x', './b']);
});
