import { findingsIn } from './findings.ts';
import { linesOf } from './lines.ts';
import type { Verdicts } from './phrases.ts';
import { stancesIn, standing } from './stance.ts';

/** A workflow's own verdict line, in the shape of the JSON verdict. */
export function proseVerdict(report: string, verdicts: Verdicts) {
  const lines = linesOf(report);
  const stances = stancesIn(lines, verdicts);
  const verdict = standing(stances)?.verdict;
  return { verdict, findings: verdict === 'block' ? findingsIn(lines, stances, verdicts) : [] };
}
