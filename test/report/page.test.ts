// The page in real Chromium. With SCREENSHOTS set to a folder, it also leaves pictures there.
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dollars } from '../../base/money.ts';
import { crowd, seedAll, workIn } from '../support/crowd.ts';
import { eventful, HOSTILE } from '../support/eventful.ts';
import { hooksOf } from '../support/hooks.ts';
import { browse, dashboard } from '../support/page.ts';
import { makeWorld } from '../support/world.ts';

const live = async (world, ...args) => browse(world, (await dashboard(world, ...args)).url);

/** At each size and in each scheme, nothing runs off the side, and `selector` is on the first screen. */
async function fits(page, name, selector) {
  for (const [width, height] of [
    [375, 720],
    [1440, 900],
  ]) {
    for (const colorScheme of ['light', 'dark']) {
      await page.setViewportSize({ width, height });
      await page.emulateMedia({ colorScheme });
      await page.evaluate(() => scrollTo(0, 0));
      const box = await page.locator(selector).first().boundingBox();
      expect([await page.evaluate(() => document.documentElement.scrollWidth), box.y + box.height < height]).toEqual([
        width,
        true,
      ]);
      if (process.env.SCREENSHOTS)
        await page.screenshot({
          path: join(process.env.SCREENSHOTS, `${name}-${width}-${colorScheme}.png`),
          fullPage: true,
        });
    }
  }
}

test('it opens on who waits and who is stuck in any repository, and loses no task or climb', async () => {
  const world = makeWorld();
  crowd(world);
  const { page, text, open, faults } = await live(world);
  await text('.card.waiting').toMatch(
    /coupon-codes-1 billing-service.*R5.*approve-top feat\/coupon-codes-1.*Next\s+This is the top/s,
  );
  await text('.card.stuck').toMatch(/applies a coupon.*One more failure on the same finding climbs to R2/s);
  await text('.tiles').toMatch(/Spent today.*claude, five-hour.*62%.*weekly.*18%/s);
  await fits(page, 'overview', '.card.waiting .fact');

  for (const count of [185, 198]) await page.getByRole('button', { name: `Show ${count} more` }).click();
  expect([await page.locator('.tasks a').count(), await page.locator('.note').count()]).toEqual([200, 203]);
  // Typing goes on through a receipt that comes meanwhile.
  await page.fill('#filter', 'SERVICE:time');
  await world.rungs(['guard', '--task', 'new', '--', 'true']);
  await text().toContain('All tasks (201)');
  await page.keyboard.type('zone-199');
  await text('.tasks .name').toBe('fix/timezone-199 billing-service');
  await open('timezone-199');
  await text('.job').toMatch(/Passed.*3 rounds/s);
  await page.goBack();
  await page.locator('.card.waiting a').click();
  await text('.job').toContain('Round 8');
  await fits(page, 'waiting', '.fact');
  expect(faults).toEqual([]);
});

test("a job is a timeline of rounds that open to the failure's own words, its log and its receipts", async () => {
  const world = await eventful();
  const { url } = await dashboard(world);
  const { page, text, open, faults, requests } = await browse(world, url);
  await open('totals');
  await text('.round').toMatch(
    /Round 1 by the writer general-purpose on claude-sonnet-5-6\/medium \(R0\)\s+\$0\.20\s+The tests \(node\) failed on adds two numbers/,
  );
  await text('aside').toMatch(/\$0\.60.*claude-opus-5-6\s+\$0\.40.*claude-sonnet-5-6\s+\$0\.20/s);
  const arrow = (it) => getComputedStyle(it, '::before').borderRightWidth;
  expect(await page.locator('.round > summary').first().evaluate(arrow)).toBe('2px');

  await page.locator('.round > summary', { hasText: 'Round 2' }).press('Enter');
  await text('.round[open]').toMatch(/4 == 42.*What its author said\s+Done\./s);
  await fits(page, 'task', '.fact');
  await page.getByText('Its log').click();
  await text('.round[open]').toMatch(/fail 1/);
  await page.getByText('Receipts', { exact: true }).click();
  await text('.job > .inside > .plain').toMatch(/"kind":"spawn".*"kind":"link".*"kind":"check"/s);

  // What is open stays open as receipts come.
  await world.rungs(['guard', '--task', 'totals', '--label', HOSTILE, '--', 'false']);
  await text('.job').toMatch(/fail 1.*<img src=x onerror="document.title=1"><\/script>/s);
  expect([await page.locator('img').count(), await page.title()]).toEqual([0, 'totals Rungs']);
  expect([faults, requests.filter((it) => !it.startsWith(new URL(url).origin))]).toEqual([[], []]);
});

test("a review's words outlast its finding and its log", async () => {
  const world = makeWorld();
  const s = workIn(world, 'main', 1);
  s.writes(1);
  s.review({ verdict: 'BLOCK', findings: [{ id: 'race', summary: 'Two writers can take the same lock' }] });
  s.writes(1);
  s.accept();
  seedAll(world, [s]);
  const { page, text, open } = await live(world);
  await open('main');
  await page.locator('.round > summary', { hasText: 'Round 1' }).click();
  await text('.job').toMatch(/Passed.*race: Two writers can take the same lock/s);
});

test('a task stops waiting when its tests pass', async () => {
  const world = makeWorld({ files: { '~/.rungs/tiers.yaml': 'mode: enforce' } });
  const { spawn, send, sample, fail } = hooksOf(world);
  await fail();
  await spawn({ model: 'fable' });
  const { text } = await live(world);
  await text('.card.waiting').toMatch(/approval for R5.*Next\s+One more failure/s);
  world.write({ 'code.js': 'mended' });
  await send(sample.ran('last', 'pytest -q', 0, '1 passed in 0.01s'));
  await text('.cards').toBe('Nobody waits for you, and nothing is stuck.');
  expect((await world.status()).needs_approval).toBe(false);
});

test.for(['', '--since 20h'])('its figures are those of report, across an idle reset, with "%s"', async (flag) => {
  const since = flag.split(' ').filter(Boolean);
  const world = makeWorld();
  const [old, recent, other] = [workIn(world, 'main', 40), workIn(world, 'main', 14), workIn(world, 'fix', 0.1)];
  for (const [at, s] of [old, recent, other].entries()) {
    s.spends(1.24 + at, 'claude-opus-5-6', { role: 'main' });
    s.writes(0.31 * (at + 1));
    s.failsOn('adds');
  }
  seedAll(world, [old, recent, other]);
  const file = join(world.home, 'report.html');
  const report = JSON.parse((await world.rungs(['report', '--json', '--html', file, ...since])).stdout);
  expect(report.total_by_task).toEqual({ main: since.length > 0 ? 2.86 : 4.41, fix: 4.17 });

  const { page, text, open } = await live(world, ...since);
  for (const url of [page.url(), `file://${file}`]) {
    await page.goto(url);
    await text('.total').toBe(dollars(report.total_usd));
    for (const by of ['model', 'role', 'day']) {
      const rows = Object.entries(report[`total_by_${by}`]).map(([name, usd]) => `${name}\n${dollars(usd)}`);
      await text(`section:has(> h2:text("Spend by ${by}")) .bar`).toBe(rows.join('\n'));
    }
    await text('.tasks .price').toBe(`$4.17\n${dollars(report.total_by_task.main)}`);
    await open('main');
    await text('aside .total').toBe(dollars(report.total_by_task.main));
    const jobs = Object.entries(report.total_by_job).filter(([key]) => key.startsWith('main'));
    await text('.job > summary .price').toBe(jobs.map(([, usd]) => dollars(usd)).join('\n'));
  }
});

test('it works in a tenth tab, goes on by itself after a restart, and shows a fault in the table', async () => {
  const world = makeWorld();
  const first = await dashboard(world);
  const { tabs, text } = await browse(world, first.url);
  for (let count = 2; count <= 10; count++) await (await tabs.newPage()).goto(first.url);
  await text('#view', tabs.pages().at(-1)).toContain('There are no receipts yet');

  await first.stop();
  await text('#trouble').toContain('Run `rungs dashboard` again');
  await world.rungs(['guard', '--', 'true']);
  world.write({ '~/.rungs/tiers.yaml': 'mood: warn' });
  expect((await dashboard(world)).url).toBe(first.url);
  await text().toMatch(/live.*nearest valid key is "mode".*All tasks \(1\)/s);
  rmSync(join(world.rungsHome, 'ledger'), { recursive: true });
  await text().toContain('There are no receipts yet');
});

test('without the key, or under another name, the server gives no fact', async () => {
  const world = makeWorld();
  await world.rungs(['guard', '--task', 'private-work', '--', 'true']);
  const url = new URL((await dashboard(world)).url);
  const status = async (path, headers) =>
    (await once(get({ host: url.hostname, port: url.port, path, headers }), 'response'))[0].resume().statusCode;
  const asks = [
    ['/overview'],
    ['/overview', { authorization: url.hash.slice(5) }],
    ['/overview', { authorization: '0'.repeat(64) }],
    ['/run', { host: `rebound.example:${url.port}` }],
  ];
  expect([url.hostname, ...(await Promise.all(asks.map((ask) => status(...ask))))]).toEqual([
    '127.0.0.1',
    403,
    403,
    403,
    404,
  ]);
  const { page, text } = await browse(world, url.origin);
  await text('#trouble').toContain('lacks its key');
  expect(await page.content()).not.toContain('private-work');
});

test('--html is the same page as one file, logs and all', async () => {
  const world = makeWorld();
  await world.rungs(['guard', '--label', HOSTILE, '--', 'sh', '-c', 'echo "</script> went wrong"; false']);
  const file = join(world.home, 'report.html');
  await world.rungs(['report', '--html', file]);
  const { page, text, open, faults, requests } = await browse(world, `file://${file}`);
  await open('main');
  await page.locator('.round > summary').click();
  await text('.round').toContain('</script> went wrong');
  expect([await page.locator('img').count(), faults, requests]).toEqual([0, [], [`file://${file}`]]);
});
