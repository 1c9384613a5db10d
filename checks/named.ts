// Failing tests and diagnostics, as findings for the ledger and as a report for the next writer.
import { clip } from '../base/text.ts';
import { has, MAX_FINDINGS } from '../ladder/findings.ts';
import type { Finding } from '../ladder/receipt.ts';
import type { Diagnostic } from './diagnostics/index.ts';
import { howOf } from './how.ts';
import type { Failure } from './reports/index.ts';

const REPORT_CHARS = 8000;

type Named = Failure & { diagnostic?: string };

/** Runners print some paths in full, and a finding must be the same in every worktree. */
export const relativeTo = (worktree: string, text: string): string =>
  text.replaceAll(`file://${worktree}/`, '').replaceAll(`${worktree}/`, '');

export const inWorktree = (worktree: string, { name, file, detail, message = detail, ...rest }: Named): Named => ({
  ...rest,
  name: relativeTo(worktree, name),
  file: file && relativeTo(worktree, file),
  detail: detail && relativeTo(worktree, detail),
  message: message && relativeTo(worktree, message),
});

/** A diagnostic is named by its code, so that it stays the same as lines move and its message changes. */
export const asFailure = ({ file, code, message, detail = message }: Diagnostic, tool: string): Named => ({
  name: code ?? message,
  file: file?.replace(/^\.\//, ''),
  detail,
  message,
  diagnostic: tool,
});

export function findingsOf(failures: Named[]): Finding[] {
  const seen = new Set<string>();
  const all = failures
    .map(({ name, file, message, diagnostic }) => ({
      id: clip(name, 300),
      file: file && clip(file, 300),
      message,
      ...(diagnostic && { diagnostic }),
    }))
    // Runners report in the order of finishing, and the same ones must be kept each time.
    .toSorted((a, b) => Number(a.id > b.id) - Number(a.id < b.id))
    .filter(({ id, file }) => seen.size < seen.add(`${id}\0${file}`).size)
    .slice(0, MAX_FINDINGS)
    .map(({ message, ...finding }) => ({ ...finding, how: howOf(message) }));
  return all.filter((finding, at) => !has(all.slice(0, at), finding));
}

export function describe(failures: Failure[], output: string): string {
  const lines = failures.map(({ name, file, detail = '', message = '' }) => {
    const texts = [detail, detail.includes(message) ? '' : message].filter(Boolean);
    return [`- ${name}${file && file !== name ? ` (${file})` : ''}`, ...texts].join('\n  ');
  });
  return lines.length > 0 ? clip(lines.join('\n'), REPORT_CHARS) : output.slice(-REPORT_CHARS / 4);
}
