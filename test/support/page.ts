// The page in real Chromium.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chromium } from 'playwright-core';
import { expect } from 'vitest';
import which from 'which';
import { RUNGS } from './world.ts';

export async function dashboard(world, ...args) {
  const child = spawn(process.execPath, [RUNGS, 'dashboard', ...args], { cwd: world.cwd, env: world.env });
  world.defer(() => void child.kill());
  const url = String((await once(child.stdout, 'data'))[0]).trim();
  return { url, stop: () => child.kill() && once(child, 'exit') };
}

export async function browse(world, url) {
  const executablePath = process.env.CHROMIUM ?? which.sync('chromium');
  const browser = await chromium.launch({ executablePath, env: world.env, args: ['--disable-quic', '--disable-gpu'] });
  world.defer(() => browser.close());
  const tabs = await browser.newContext({ viewport: { width: 1440, height: 900 } });
  const page = await tabs.newPage();
  const [faults, requests] = [[], []];
  page
    .on('pageerror', (error) => faults.push(error.message))
    .on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(url);
  const text = (selector = 'body', tab = page) =>
    expect.poll(async () => (await tab.locator(selector).allInnerTexts()).join('\n'), { timeout: 30_000 });
  const open = (task) => page.locator('.tasks a', { hasText: task }).first().click();
  return { page, tabs, faults, requests, text, open };
}
