// What the days on which someone is stuck have in common.
import { join } from 'node:path';
import { FAILING_TEST, writes, wrong } from '../../support/project.ts';
import { terminal } from '../../support/terminal.ts';
import { claude, claudeHooksOnly } from '../rig/claude.ts';
import { codex } from '../rig/codex.ts';
import { PINNED, say, sh, spawn, tool } from '../rig/script.ts';

export const MODULE = ['Claude Code', claude];
export const HOOKS = ['Claude Code with command hooks alone', claudeHooksOnly];
export const CODEX = ['Codex', codex];

export const TEST = sh('npm test');
export const TOOLS = { allow: ['Bash', 'Read', 'Write', 'Edit'] };
export const BRIEFED = new RegExp(`Rungs briefing[\\s\\S]*(${FAILING_TEST}|sum\\.test\\.js)`);
export const GREEN_FILE = {
  'test/label.test.js': "import test from 'node:test';\ntest('prints a label', () => {});\n",
};

export const R3 = (client) => client.rungs.R2.replace('high', 'xhigh');
export const agentFile = (name, description, more = '') => ({
  [`.claude/agents/${name}.md`]: `---\nname: ${name}\ndescription: ${description}\n${more}\n---\nDo as you are asked.\n`,
});

/** Replaces a file with the client's own editing tool. */
function edit(client, world, text, file = 'sum.js') {
  const file_path = join(world.cwd, file);
  if (client.name === 'claude') return [tool('Read', { file_path }), tool('Write', { file_path, content: text })];
  return [sh(`apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${file}\n+${text.trim()}\n*** End Patch\nEND`)];
}

/** The main agent tries by itself, and runs the tests after each edit. */
export const flails = (client, world, times) =>
  Array.from({ length: times }, (_, at) => [...edit(client, world, wrong(at + 1)), TEST]).flat();

export const fixer = (name, more = {}) =>
  spawn(name, { description: 'Fix the total', prompt: 'The total comes out wrong. Correct sum.js.', ...more });
export const attempt = (n, before = '') => [sh(before + writes(wrong(n))), say('I have corrected it.')];

/** Runs a day, and adds `told`: the lines that Rungs showed to the person. */
export async function watched(client, world, script, options = {}) {
  if (client.name === 'claude') {
    const args = ['--output-format', 'stream-json', '--verbose'];
    const api = await client.run(world, script, { ...TOOLS, ...options, args });
    const events = api.stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const notices = events.filter(({ type, subtype }) => type === 'system' && !/^(init|hook_|task_)/.test(subtype));
    // The client puts the module's name where a hook's message has "Rungs:".
    const told = notices
      .flatMap((it) =>
        it.subtype === 'ui_log' ? `Rungs: ${it.text}`.replace(/^Rungs: (?=Rungs\b)/, '') : Object.values(it),
      )
      .filter((it) => typeof it === 'string' && /\bRungs[: ]/.test(it));
    return { ...api, told };
  }
  // Codex shows a hook's message only in its terminal interface.
  const { model = client.models.mid, effort = 'high', prompt = '' } = options;
  // It also sends the prompt to a thread of its own, for a title in JSON. That one must not act out the day.
  const main = ({ body }) => (body.text?.format ? [] : [...script.main, say('That is all for today.')]);
  const api = await client.mock(world, { ...script, main });
  const flags = ['--no-alt-screen', '--dangerously-bypass-hook-trust', '-c', `model_reasoning_effort="${effort}"`];
  const tty = terminal(world, [join(PINNED, 'codex'), ...flags, '-m', model, `[[main]] ${prompt}`], api.env);
  await tty.shows(/That is all for today/);
  const paragraphs = tty
    .screen()
    .replace(/(?<=\w[-/])\n +/g, '')
    .split(/\n\s*\n/);
  const told = paragraphs.flatMap(
    (it) => it.replace(/\s+/g, ' ').match(/\bRungs( \(warn mode\))?: .*?(?= Rungs:|$)/g) ?? [],
  );
  return { ...api, told };
}
