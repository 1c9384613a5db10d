import { parseDocument } from 'yaml';
import { plainKey } from '../ladder/lenient.ts';
import type { Mode } from '../ladder/table.ts';
import { isMap } from '../ladder/text.ts';
import { readYaml } from '../ladder/yaml.ts';
import { readText, writePrivate } from './files.ts';
import { homeTable } from './tables.ts';

/** Sets `mode` in the home folder's table, and keeps its comments and every other setting. */
export async function setMode(home: string, mode: Mode): Promise<void> {
  const file = homeTable(home);
  const text = readText(file) ?? '';
  const { value } = readYaml({ file, text });
  const document = parseDocument(text.replace(/^\uFEFF/, ''));
  document.set(Object.keys(isMap(value) ? value : {}).find((key) => plainKey(key) === 'mode') ?? 'mode', mode);
  const written = document.toString({ lineWidth: 0 });
  await writePrivate(file, text.includes('\r\n') ? written.replace(/\r?\n/g, '\r\n') : written);
}
