import { plural } from '../base/text.ts';
import { look } from './here.ts';
import { print } from './output.ts';

export async function exportCommand(): Promise<void> {
  const { context } = await look();
  const { exportOtlp } = await import('../report/otlp.ts');
  print(`Sent ${plural(await exportOtlp(context), 'new receipt')}.`);
}
