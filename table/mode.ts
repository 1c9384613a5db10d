import { parseDocument } from 'yaml';
import { readText, writePrivate } from '../base/files.ts';
import { isMap } from '../base/json.ts';
import { homeTable } from './layers.ts';
import { plainKey } from './lenient.ts';
import type { Mode } from './names.ts';
import { readYaml } from './yaml.ts';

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
