// The parts of a receipt that hold someone's words. The rest is ids, paths and numbers, which replay must find unchanged.
import { clip, wordsOf } from '../../base/text.ts';
import { masked as hashed, type TestCheck } from '../../ladder/covers.ts';
import type { Finding, Receipt } from '../../ladder/receipt.ts';
import type { Where } from './find.ts';
import { type Mask, stored } from './mask.ts';

const WORDED: Partial<Record<Receipt['kind'], string[]>> = {
  spawn: ['reason'],
  run: ['label', 'excuse'],
  check: ['label', 'excuse', 'gap', 'skipped', 'findings'],
  move: ['why'],
  waive: ['reason', 'finding'],
};

/** A receipt with no such part never calls `mask`. */
export function maskReceipt<R extends Receipt>(receipt: R, mask: Mask): R {
  const maskPart = (part: string | Finding) => (typeof part === 'string' ? mask(part) : maskFinding(part, mask));
  let masked = receipt;
  for (const key of WORDED[receipt.kind] ?? []) {
    const value = (receipt as Record<string, unknown>)[key] as string | Finding | (string | Finding)[] | undefined;
    if (value) masked = { ...masked, [key]: Array.isArray(value) ? value.map(maskPart) : maskPart(value) };
  }
  return masked;
}

export function maskFinding<F extends Finding>(finding: F, mask: Mask): F {
  const { id, file, summary } = finding;
  const masked = { ...finding, id: mask(id), ...(file && { file: mask(file) }) };
  if (!summary || mask(summary) === summary) return masked;
  // A review's finding may be named after its summary, in a form in which no secret can be recognised.
  const [before, after] = [summary, mask(summary)].map((text) => wordsOf(text).join('-'));
  const at = id.indexOf(before?.slice(0, 20) ?? '');
  return { ...masked, id: at < 0 ? masked.id : clip(mask(id.slice(0, at)) + after, 200), summary: mask(summary) };
}

/** A run that picks a test by a name with a secret in it must pick the masked finding. Plain names cost nothing. */
export function storedCheck(where: Where, check: TestCheck): TestCheck {
  const mask = stored(where);
  return hashed({
    ...check,
    selection: check.selection.map((part) => (part.includes('[') ? mask(part) : part)),
    names: check.names?.map((name) => (/[\d=@]/.test(name) ? mask(name) : name)),
  });
}
