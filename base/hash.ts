/** A 64-bit name for some values. Not cryptographic: loading node:crypto would cost a hook more than its decision. */
export function hash(...values: unknown[]): string {
  const text = JSON.stringify(values);
  let [a, b] = [0x811c9dc5, 0x2545f491];
  for (let at = 0; at < text.length; at++) {
    a = Math.imul(a ^ text.charCodeAt(at), 0x01000193);
    b = Math.imul(b ^ a ^ (b >>> 15), 0x85ebca6b);
  }
  return [b ^ (b >>> 13), a ^ (a >>> 16)].map((half) => (half >>> 0).toString(16).padStart(8, '0')).join('');
}
