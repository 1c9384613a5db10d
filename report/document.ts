// The page as one file: its style, its script and, unless a server is there to ask, every answer.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../base/home.ts';
import type { About, Board } from './board/board.ts';
import { question } from './page/question.ts';

/** The jobs whose logs and receipts are put in the file. The page says so of the others. */
const WHOLE_JOBS = 100;

export function documentOf(answers?: Record<string, unknown>): string {
  const [style = '', script = '', body] = ['page.css', 'page.js', 'page.html'].map((name) =>
    readFileSync(join(packageRoot, 'dist', name), 'utf8'),
  );
  const only = (text: string) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  const policy = `default-src 'none'; img-src data:; style-src ${only(style)}; script-src ${only(script)}${answers ? '' : "; connect-src 'self'"}`;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Rungs</title>
<style>${style}</style>
${body}
<script id="data" type="application/json">${JSON.stringify(answers ?? null).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
</html>
`;
}

export async function snapshotOf({ update, answers }: Board): Promise<string> {
  await update();
  const overview = await answers.overview();
  const all: Record<string, unknown> = { [question('overview')]: overview };
  const jobs: (About & { lastAt: string })[] = [];
  for (const { repository, task } of overview.tasks) {
    const found = answers.task({ repository, task });
    all[question('task', { repository, task })] = found;
    for (const { id: job, lastAt } of found?.jobs ?? []) jobs.push({ repository, task, job, lastAt });
  }
  for (const [at, { lastAt, ...about }] of jobs.sort((a, b) => b.lastAt.localeCompare(a.lastAt)).entries()) {
    const moments = answers.job(about) ?? [];
    all[question('job', about)] = at < WHOLE_JOBS ? moments : moments.map(({ trace, ...rest }) => rest);
    if (at >= WHOLE_JOBS) continue;
    all[question('receipts', about)] = await answers.receipts(about);
    for (const { id } of moments) all[question('output', { ...about, id })] = answers.output({ ...about, id });
  }
  return documentOf(all);
}
