// Made-up secrets. They are put together here, so that no scanner takes the repository for leaking.
import { createHash } from 'node:crypto';

const noise = (seed) => createHash('sha512').update(seed).digest('base64');

export const madeUp = (seed, length = 32) => noise(seed).replace(/\W/g, '').slice(0, length);

export const githubToken = (seed) => ['ghp', madeUp(`github ${seed}`, 36)].join('_');

export function privateKey(seed) {
  const marker = (side) => `-----${[side, 'PRIVATE', 'KEY'].join(' ')}-----`;
  const lines = [1, 2, 3, 4].map((line) => noise(`${seed} ${line}`).slice(0, 64));
  return [marker('BEGIN'), ...lines, `${madeUp(seed, 14)}==`, marker('END')].join('\n');
}
