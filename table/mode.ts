import { parseDocument } from 'yaml';
import { readText, writePrivate } from '../base/files.ts';
import { isMap } from '../base/json.ts';
import { homeTable } from './layers.ts';
import { plainKey } from './lenient.ts';
import type { Table } from './schema.ts';
import { readYaml } from './yaml.ts';

export type Modes = Partial<Pick<Table, 'mode' | 'session'>>;

/** Sets them in the home folder's table, and keeps its comments and every other setting. */
export async function setModes(home: string, { mode, session }: Modes): Promise<void> {
  if (!mode && !session) return;
  const file = homeTable(home);
  const text = readText(file) ?? '';
  const { value } = readYaml({ file, text });
  const document = parseDocument(text.replace(/^\uFEFF/, ''));
  const keys = Object.keys(isMap(value) ? value : {});
  for (const [name, wanted] of Object.entries({ mode, session }))
    if (wanted) document.set(keys.find((key) => plainKey(key) === name) ?? name, wanted);
  const written = document.toString({ lineWidth: 0 });
  await writePrivate(file, text.includes('\r\n') ? written.replace(/\r?\n/g, '\r\n') : written);
}
