import { readFileSync } from 'node:fs';
import { addLayer } from '../../ladder/compile.ts';

const shipped = addLayer(undefined, {
  file: 'tiers.yaml',
  text: readFileSync(new URL('../../tiers.yaml', import.meta.url), 'utf8'),
});

/** The shipped table, with one more layer if given. */
export const shippedTable = (text = '') => (text ? addLayer(shipped, { file: 'layer.yaml', text }) : shipped).table;
