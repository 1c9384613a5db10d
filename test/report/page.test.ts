// The page in real Chromium. With SCREENSHOTS set to a folder, it also leaves pictures there.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { get } from 'node:http';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, test } from 'vitest';
import which from 'which';
import { eventful, HOSTILE } from '../support/eventful.ts';
import { makeWorld, RUNGS } from '../support/world.ts';

async function dashboard(world) {
  const child = spawn(process.execPath, [RUNGS, 'dashboard'], { cwd: world.cwd, env: world.env });
  world.defer(() => void child.kill());
  return String((await once(child.stdout, 'data'))[0]).trim();
}

async function browse(world, url) {
  const executablePath = process.env.CHROMIUM ?? which.sync('chromium');
  const browser = await chromium.launch({ executablePath, env: world.env, args: ['--disable-quic', '--disable-gpu'] });
  world.defer(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1440, height: 760 } });
  const [faults, requests] = [[], []];
  page
    .on('pageerror', (error) => faults.push(error.message))
    .on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(url);
  const text = (selector) => expect.poll(() => page.locator(selector).innerText(), { timeout: 30_000 });
  return { page, faults, requests, text };
}

test('a real guard run appears on the open page, as text, and the stream follows only a reader at its end', async () => {
  const world = await eventful();
  const url = await dashboard(world);
  const { page, text, faults, requests } = await browse(world, url);
  await text('#state').toBe('live');
  await page.selectOption('#task', 'totals');
  await text('#panel').toMatch(/adds two numbers[\s\S]*\$0\.60[\s\S]*R0 → R2/);
  await text('#rail [aria-current]').toContain('R2');

  for (const [width, height] of [
    [1440, 760],
    [375, 720],
  ]) {
    for (const colorScheme of ['light', 'dark']) {
      await page.setViewportSize({ width, height });
      await page.emulateMedia({ colorScheme });
      expect(
        await page.evaluate(() => [
          document.documentElement.scrollWidth,
          document.querySelector('header').getBoundingClientRect().top,
        ]),
      ).toEqual([width, 0]);
      if (process.env.SCREENSHOTS)
        await page.screenshot({ path: join(process.env.SCREENSHOTS, `${width}-${colorScheme}.png`) });
    }
  }

  await page.selectOption('#task', '');
  const fromEnd = () =>
    page.locator('#stream').evaluate((it) => Math.round(it.scrollHeight - it.scrollTop - it.clientHeight));
  await world.rungs(['guard', '--label', HOSTILE, '--', 'true']);
  await text('#stream').toMatch(/<img src=x onerror="document.title=1"><\/script>.*: green/);
  expect([await page.locator('img').count(), await page.title(), await fromEnd()]).toEqual([0, 'Rungs · project', 0]);

  await page.locator('#stream').evaluate((it) => it.scrollTo(0, 0));
  await world.rungs(['guard', '--label', 'unseen', '--', 'false']);
  await text('#stream').toContain('unseen: red');
  expect(await page.locator('#stream').evaluate((it) => it.scrollTop)).toBe(0);
  await page.click('#latest');
  expect(await fromEnd()).toBe(0);

  await page.fill('#filter', 'UNSEEN');
  expect(await page.locator('.row').count()).toBe(2);
  expect([faults, requests.filter((it) => !it.startsWith(url))]).toEqual([[], []]);
});

test("layout choices made by keyboard survive a reload, and a table's error shows with the table closed", async () => {
  const world = makeWorld();
  const { page, text } = await browse(world, await dashboard(world));
  const width = async () => (await page.locator('#panel').boundingBox()).width;
  const before = await width();
  world.write({ '~/.rungs/tiers.yaml': 'mood: warn' });
  await text('#errors').toContain('nearest valid key is "mode"');

  for (const key of ['Tab', 'Tab', 'Tab', 'Enter', 'Tab', 'Tab', 'Tab', 'ArrowLeft', 'ArrowLeft'])
    await page.keyboard.press(key);
  const after = await width();
  await page.reload();
  expect([after > before, await width(), await page.locator('#rows').innerText()]).toEqual([
    true,
    after,
    expect.stringContaining('gpt-6.1-terra'),
  ]);
});

test('without the secret, or under another name, the server gives nothing', async () => {
  const url = new URL(await dashboard(makeWorld()));
  const status = async (path, headers) =>
    (await once(get({ host: url.hostname, port: url.port, path, headers }), 'response'))[0].resume().statusCode;
  const asks = [
    [url.pathname],
    ['/'],
    ['/events'],
    [`/${'0'.repeat(32)}/`],
    [url.pathname, { host: `rebound.example:${url.port}` }],
  ];
  expect([url.hostname, ...(await Promise.all(asks.map((ask) => status(...ask))))]).toEqual([
    '127.0.0.1',
    200,
    404,
    404,
    404,
    404,
  ]);
});

test('--html is the same page as one file', async () => {
  const world = makeWorld();
  await world.rungs(['guard', '--label', HOSTILE, '--', 'true']);
  const file = join(world.home, 'report.html');
  await world.rungs(['report', '--html', file]);
  const { page, text, faults, requests } = await browse(world, `file://${file}`);
  await text('#stream').toContain('</script>');
  expect([await page.locator('img').count(), faults, requests]).toEqual([0, [], [`file://${file}`]]);
});
