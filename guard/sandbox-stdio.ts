// Preloaded into a guarded command's Node processes inside a sandbox that forbids socket calls. There Node cannot tell
// what kind of socket its parent gave it for output, and throws the output away, although plain writes would arrive.
import { fstatSync, writeFileSync } from 'node:fs';

for (const [fd, name] of [
  [1, 'stdout'],
  [2, 'stderr'],
] as const) {
  const stream = fstatSync(fd).isSocket() ? process[name] : undefined;
  if (stream?.constructor.name !== 'Writable') continue;
  stream._write = (chunk, _, done) => {
    writeFileSync(fd, chunk);
    done();
  };
}
