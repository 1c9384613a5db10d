import { guard, type Request } from '../guard/guard.ts';
import { showFindings } from '../ladder/findings.ts';
import { moveLine } from '../ladder/words.ts';
import { here } from './here.ts';
import { note } from './output.ts';

export async function guardCommand(argv: string[], options: Omit<Request, 'argv'>): Promise<void> {
  const { final, effect } = await guard(await here(), { ...options, argv });
  const findings = final.findings?.length ? `: ${showFindings(final.findings)}` : '';
  note(`${final.execution} / ${final.reason}${findings}. Log: ${final.log}`);
  if (effect.move) note(moveLine(final.task, effect.move));
  const verdict = final.result === 'ACCEPT' ? 0 : final.result ? 1 : 3;
  process.exitCode = options.review ? verdict : (final.exit ?? 3);
}
