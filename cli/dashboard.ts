import { serveDashboard } from '../report/server.ts';
import { here } from './here.ts';
import { note, print } from './output.ts';

/** The address is printed, not opened: a browser's command line can be read by other users. */
export async function dashboard({ port = 0 }: { port?: number }): Promise<void> {
  print(await serveDashboard(await here(), port));
  note('open that address in a browser, and keep it to yourself. Ctrl-C stops the page.');
}
