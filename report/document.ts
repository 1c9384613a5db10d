// The page as one file: its style, its script and its first data.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../base/home.ts';
import type { Board } from './board.ts';

export function documentOf(board: Board, live: boolean): string {
  const [style = '', script = '', body] = ['page.css', 'page.js', 'page.html'].map((name) =>
    readFileSync(join(packageRoot, 'dist', name), 'utf8'),
  );
  const only = (text: string) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  const policy = `default-src 'none'; img-src data:; style-src ${only(style)}; script-src ${only(script)}${live ? "; connect-src 'self'" : ''}`;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Rungs</title>
<style>${style}</style>
${body}
<script id="data" type="application/json">${JSON.stringify({ board, live }).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
</html>
`;
}
