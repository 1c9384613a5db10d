import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { placeOf } from '../../base/repository.ts';
import { ledgerFile } from '../../ledger/ledger.ts';
import { installed, writes, wrong } from '../support/project.ts';
import { githubToken, madeUp } from '../support/secrets.ts';
import { claude } from './rig/claude.ts';
import { codex } from './rig/codex.ts';
import { say, sh, spawn } from './rig/script.ts';

const [PASSWORD, TOKEN] = [madeUp('password', 12), githubToken('a')];
const LEAKY = `import assert from 'node:assert';
import { readFileSync } from 'node:fs';
import test from 'node:test';
const [password, token] = readFileSync('.env', 'utf8').match(/(?<==).*/g);
test(\`logs in as \${password}\`, () => assert.fail(\`refused \${token}\`));
`;

test.each([claude, codex])(
  "$name: a test's name, its message and a writer's words are masked in a briefing",
  async (client) => {
    const world = await installed(client, { files: { '.gitignore': '.env\n', 'test/sum.test.js': LEAKY } });
    world.write({ '.env': `DB_PASSWORD=${PASSWORD}\nCI_TOKEN=${TOKEN}\n` });
    const attempt = (n) => [sh(writes(wrong(n))), say(`I tried ${PASSWORD} again.`)];
    // The guard gives the tests their output back inside Codex's sandbox, and writes to the inbox there.
    const run = sh(client.name === 'codex' ? '~/.rungs/bin/rungs guard -- node --test' : 'npm test');
    const main = [spawn('w1'), run, spawn('w2'), run, spawn('w3')];
    const api = await client.run(world, { main, w1: attempt(1), w2: attempt(2), w3: [] });

    expect(api.ranOn('w3')).toBe(client.rungs.R1);
    const briefing = api.of('w3')[0].text.split('Rungs briefing').at(-1);
    const secrets = new RegExp(`${PASSWORD}|${TOKEN}`);
    expect(briefing).not.toMatch(secrets);
    expect(briefing).toMatch(/logs in as \[secret\][\s\S]*refused \[secret\][\s\S]*I tried \[secret\] again/);
    expect(readFileSync(ledgerFile(world.rungsHome, placeOf(world.cwd).repo), 'utf8')).not.toMatch(secrets);
  },
);
