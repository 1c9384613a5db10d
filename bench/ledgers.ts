// Long ledgers, made by repeating the receipts that the real hooks write for three attempts: red, red, green.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { placeOf } from '../base/repository.ts';
import { claudeSamples } from '../clients/claude/samples.ts';
import { ledgerFile } from '../ledger/ledger.ts';
import type { Lab } from './lab.ts';

export const RED = 'FAILED tests/test_totals.py::test_tax - assert 0\n1 failed, 40 passed in 0.31s';

/** A sub-agent's transcript, and the fields that point a payload at it. */
export function transcriptFor(lab: Lab, agent: string): { transcript_path: string } {
  const usage = { input_tokens: 1000, output_tokens: 200, cache_read_input_tokens: 20_000 };
  const lines = Array.from({ length: 20 }, (_, n) =>
    JSON.stringify({ type: 'assistant', message: { id: `${agent}-${n}`, model: 'claude-sonnet-5-6', usage } }),
  );
  lab.write(join(lab.root, `session/subagents/agent-${agent}.jsonl`), `${lines.join('\n')}\n`);
  return { transcript_path: join(lab.root, 'session.jsonl') };
}

export function fillLedger(lab: Lab, cwd: string, receipts: number, tasks: number): void {
  const sample = claudeSamples(cwd, 'filler');
  for (const n of [0, 1, 2]) {
    const agent = `agent-${n}`;
    const send = (moment: string, payload: object) =>
      lab.run([lab.hook, 'claude', moment], cwd, JSON.stringify({ ...payload, ...transcriptFor(lab, agent) }));
    send('spawn', sample.spawn(agent, { description: 'Work on the totals' }));
    send('after', sample.spawned(agent, agent));
    send('start', sample.start(agent));
    lab.write(join(cwd, 'code.js'), agent);
    send('stop', sample.stop(agent, 'Done.', { model: 'claude-sonnet-5-6', effort: 'medium' }));
    send('shell', sample.shell(`test-${n}`, 'pytest'));
    send('ran', sample.ran(`test-${n}`, 'pytest', Number(n < 2), n < 2 ? RED : '41 passed in 0.30s'));
  }

  const file = ledgerFile(lab.rungsHome, placeOf(cwd).repo);
  const cycle = readFileSync(file, 'utf8').trim().split('\n');
  writeFileSync(file, '');
  const cycles = Math.ceil(receipts / cycle.length);
  let text = '';
  for (let n = 0; n < cycles; n++) {
    const task = n % tasks === 0 ? 'main' : `task-${n % tasks}`;
    const lines = cycle.slice(0, receipts - n * cycle.length).join('\n');
    text += `${lines
      .replace(/"([0-9a-f]{8})[0-9a-f]{8}"/g, `"$1${n.toString(16).padStart(8, '0')}"`)
      .replace(/"agent-(\d)"/g, `"agent-${n}-$1"`)
      .replaceAll('"task":"main"', `"task":"${task}"`)}\n`;
    if (text.length < 1e7 && n < cycles - 1) continue;
    appendFileSync(file, text);
    text = '';
  }
}
