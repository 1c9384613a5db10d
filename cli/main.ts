import { Command } from 'commander';
import { messageOf } from '../ladder/refusal.ts';

const program = new Command('rungs');

program.parseAsync().catch((error) => {
  console.error(`rungs: ${messageOf(error)}`);
  process.exitCode = 2;
});
