// Builds dist/plugin: one folder that is both a marketplace and its only plugin, for either client.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PLUGIN_HOOK } from '../clients/settings.ts';
import { SETTINGS } from '../clients/setup.ts';
import { pluginSection } from '../install/entries.ts';
import { asJson, MODULES, moduleFiles, pluginManifest, writeFiles } from '../install/module.ts';
import { runtimeFiles } from '../install/runtime.ts';
import { pluginHookScript } from '../install/scripts.ts';
import manifest from '../package.json' with { type: 'json' };

export function buildPlugin(): void {
  const { name, description } = manifest;
  const { claude, codex } = SETTINGS;
  const plugin = pluginManifest(name, description);
  const marketplace = { name, description, owner: plugin.author, plugins: [{ name, description, source: './' }] };
  writeFiles('dist/plugin', {
    ...Object.fromEntries(runtimeFiles().map(({ name, bytes }) => [name, bytes])),
    // Not in `bin/`, for which claude.ai refuses a plugin.
    [PLUGIN_HOOK]: pluginHookScript(),
    ...moduleFiles(['sh', `\${ROOT}/${PLUGIN_HOOK}`]),
    [claude.plugin.file]: asJson({ hooks: pluginSection(claude), modules: MODULES }),
    [codex.plugin.file]: asJson({ hooks: pluginSection(codex) }),
    '.claude-plugin/plugin.json': asJson(plugin),
    '.codex-plugin/plugin.json': asJson({ ...plugin, hooks: `./${codex.plugin.file}` }),
    // Codex reads this marketplace too.
    '.claude-plugin/marketplace.json': asJson(marketplace),
    ...Object.fromEntries(['README.md', 'skills/rungs/SKILL.md'].map((it) => [it, readFileSync(join('plugin', it))])),
    LICENSE: readFileSync('LICENSE'),
  });
}
