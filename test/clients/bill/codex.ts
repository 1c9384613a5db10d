// What the tests of Codex's bill and limits share.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { PINNED, say, sh } from '../rig/script.ts';

/** With the mock's 4,000 cached and 2,000 output tokens, a request of this size costs $0.20 on gpt-6.2-sol. */
export const DEAR = 93_800;
export const limits = (text) => ({ '~/.rungs/tiers.yaml': `limits: { ${text} }\n` });
/** It takes no notice of a denial. */
export const LOOP = Array.from({ length: 30 }, (_, n) => sh(`touch step-${n}`));
export const HEEDS = LOOP.map(
  (step) =>
    ({ text }) =>
      /Rungs has stopped/.test(text) ? say('I was stopped.') : step,
);
export const steps = (folder) => LOOP.filter((_, n) => existsSync(join(folder, `step-${n}`))).length;

export const exec = (world, api, ...args) =>
  world.run(join(PINNED, 'codex'), ['exec', '--dangerously-bypass-hook-trust', ...args], { env: api.env });

/** Dollars for a million tokens of input, cached input and output. */
const PRICES = { 'gpt-6.2-sol': [2, 0.1, 10], 'gpt-6.1-terra': [1, 0.05, 5], 'gpt-5.5': [5, 0.5, 30] };

/** What the mock has served, in the form of `billed`. */
export function served(requests) {
  const sum = { tokens: 0, usd: 0 };
  for (const { usage, model, body } of requests.filter((it) => it.usage)) {
    const [input, cached, output] = PRICES[model];
    const { cached_tokens } = usage.input_tokens_details;
    const usd = (usage.input_tokens - cached_tokens) * input + cached_tokens * cached + usage.output_tokens * output;
    sum.tokens += usage.total_tokens;
    sum.usd += (usd / 1e6) * (body.service_tier === 'priority' ? 2 : 1);
  }
  return { tokens: sum.tokens, usd: sum.usd.toFixed(6) };
}

export async function billed(world) {
  const counts = (await world.receipts()).flatMap(({ models = [] }) =>
    models.flatMap((it) => Object.values(it.tokens)),
  );
  const { total_usd } = JSON.parse((await world.rungs(['report', '--json'])).stdout);
  return { tokens: counts.reduce((sum, it) => sum + it, 0), usd: total_usd.toFixed(6) };
}
