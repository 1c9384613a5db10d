import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The licence of each package that one of these source files belongs to. */
export function noticesFor(inputs: string[]): string {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = new Set([...folders].map(noticeOf).sort());
  return ['The bundles in this folder hold code from the packages below.\n', ...notices].join(`\n${'-'.repeat(80)}\n`);
}

function noticeOf(folder: string): string {
  const read = (name: string) => readFileSync(join(folder, name), 'utf8').trim();
  const { name, version, license } = JSON.parse(read('package.json'));
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  return `${[`${name} ${version} (${license})`, ...texts.map(read)].join('\n\n')}\n`;
}
