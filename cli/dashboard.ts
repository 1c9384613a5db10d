import { serveDashboard } from '../report/server.ts';
import { here } from './here.ts';
import { note, print } from './output.ts';

/** The address is printed, not opened: a browser's command line can be read by other users. */
export async function dashboard(options: { port?: number; since?: string }): Promise<void> {
  print(await serveDashboard(await here(), options));
  note('open that address in a browser, and keep it to yourself. Ctrl-C stops the page.');
}
