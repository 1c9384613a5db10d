import { addLayer } from '../../table/compile.ts';
import { shippedText } from '../../table/shipped.ts';

const shipped = addLayer(undefined, {
  file: 'tiers.yaml',
  text: shippedText(),
});

/** The shipped table, with one more layer if given. */
export const shippedTable = (text = '') => (text ? addLayer(shipped, { file: 'layer.yaml', text }) : shipped).table;
