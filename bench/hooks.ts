// The installed hook script, run as a client runs it.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { claudeSamples } from '../clients/claude/samples.ts';
import type { Lab, Row } from './lab.ts';

export function hooks(lab: Lab): Row[] {
  const cwd = lab.repository('hooks');
  const sample = claudeSamples(cwd, 'bench');
  const send = (moment: string, payload: object, hook = lab.hook) => {
    const input = JSON.stringify(payload);
    return () => lab.run([hook, 'claude', moment], cwd, input);
  };
  const { node, ...times } = lab.race({
    spawn(round) {
      send('session', sample.session('Stop'))();
      return send('spawn', sample.spawn(`call-${round}`));
    },
    unrelated: (round) => send('shell', sample.shell(`ls-${round}`, 'ls -la test/')),
  });

  // A copy of the script whose Node leaves a mark shows whether Node starts at all.
  const mark = join(lab.root, 'node-started');
  const script = readFileSync(lab.hook, 'utf8').replace(/^node=.*/m, `node=${join(lab.root, 'spy')}`);
  for (const file of [
    lab.write(join(lab.root, 'spy'), `#!/bin/sh\ntouch ${mark}\n`),
    lab.write(join(lab.root, 'hook'), script),
  ])
    lab.run(['chmod', '+x', file]);
  const startsNode = (command: string) => {
    send('shell', sample.shell('call', command), join(lab.root, 'hook'))();
    send('ran', sample.ran('call', command, 0, 'npm test'), join(lab.root, 'hook'))();
    return existsSync(mark);
  };
  if (startsNode('ls -la test/') || !startsNode('npm test'))
    throw new Error('Node must start for a test command, and for no other.');

  return [
    { what: 'spawn hook', ms: times.spawn, ratio: times.spawn / node, target: 1.5 },
    { what: 'unrelated shell command (no Node started)', ms: times.unrelated, ratio: times.unrelated / node },
  ];
}
