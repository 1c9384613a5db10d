// What the days on which nobody is stuck have in common: a healthy project, ordinary features, and a workflow's agents.
import { expect } from 'vitest';
import { installed, PROJECT, RIGHT } from '../../support/project.ts';
import { claude, claudeHooksOnly } from '../rig/claude.ts';
import { say, sh } from '../rig/script.ts';

export const TEST = sh('npm test');
export const HEALTHY = { ...PROJECT, 'sum.js': RIGHT };
export const FEATURES = ['paging', 'colour', 'sorting', 'totals', 'greeting'];
export const BOTH_GATES = [
  ['with the module', claude],
  ['with command hooks alone', claudeHooksOnly],
];

export const healthy = (client, files = {}) => installed(client, { files: { ...HEALTHY, ...files } });

/** One shell line that writes the files. */
export const put = (files) =>
  sh(
    Object.entries(files)
      .map(([path, text]) => `cat > ${path} <<'END'\n${text.trim()}\nEND`)
      .join('\n'),
  );

export const testFile = (body) => `import assert from 'node:assert';\nimport test from 'node:test';\n${body}\n`;

/** A writer adds a module and a test that passes. */
export const builds = (name, ...then) => [
  put({
    [`${name}.js`]: `export const ${name} = () => '${name}';`,
    [`test/${name}.test.js`]: testFile(
      `import { ${name} } from '../${name}.js';\ntest('${name} works', () => assert.equal(${name}(), '${name}'));`,
    ),
  }),
  ...then,
  say(`The ${name} feature is in place.`),
];

export const asksFor = (name) => ({
  description: `Add ${name}`,
  prompt: `Implement the ${name} feature in ${name}.js, with a unit test.`,
});

/** A script for each name. */
export const each = (names, steps) => Object.fromEntries(names.map((name, at) => [name, steps(name, at)]));

export const verdict = (object) => say(`I have read the change.\n\`\`\`json\n${JSON.stringify(object)}\n\`\`\``);

export const definition = (name, description, fields = {}) =>
  `---\n${Object.entries({ name, description, ...fields })
    .map(([key, value]) => `${key}: ${value}\n`)
    .join('')}---\nDo as you are asked.\n`;

/** A plugin beside the project, for `--plugin-dir ../NAME`. */
export const plugin = (name, agents) => ({
  [`../${name}/.claude-plugin/plugin.json`]: { name },
  ...Object.fromEntries(agents.map((agent) => [`../${name}/agents/${agent[0]}.md`, definition(...agent)])),
});

/** A step that holds each agent until `count` of them are live, so that they really overlap. */
export function meeting(count) {
  const meet = async () => {
    meet.arrived++;
    await expect
      .poll(() => meet.arrived, { timeout: 30_000 })
      .toBe(count)
      .catch(() => {
        meet.missed = true;
      });
    return sh('git diff --stat');
  };
  return Object.assign(meet, { arrived: 0, missed: false });
}

export const receiptsOf = async (world, kind) => (await world.receipts()).filter((it) => it.kind === kind);

/** What Rungs took from each check. A day on which it saw none would look just as calm. */
export const results = async (world) => (await receiptsOf(world, 'check')).map(({ result }) => result);

export const times = (count, ...items) => Array.from({ length: count }, () => items).flat();

/** The writers ran on R0, and the parent heard of no climb, refusal or approval. */
export function expectCalm(client, api, writers) {
  expect(each(writers, api.ranOn)).toEqual(each(writers, () => client.rungs.R0));
  expect(api.heardBy('main').match(/.*(climbed from|Rungs \[|approve-top).*/g)).toBeNull();
}
